"""Asking for a target yield in a sheet."""

from bot.sheets.records import advised, record
from bot.sheets.samples import SampleReader
from bot.sheets.tables import open_sheet
from bot.wording.language import voice

SHEET = b"""sowing month,N,P,K,Soil series,Target yield (t/ha),P test
6,220,20,350,river alluvium (Noyyal series),7,
6,220,20,350,Noyyal,70,
6,220,20,350,,7,
6,220,20,350,Noyyal,7,Mehlich
3,220,20,350,Noyyal,7,
6,220,20,350,Noyyal,,
"""


def test_each_row_gets_its_equation_or_the_reason(knowledge):
    (table,) = open_sheet(SHEET, "lab.csv", knowledge).tables
    reader = SampleReader(
        table.layout, knowledge, {"district": "thanjavur", "crop": "rice", "manure_credit": "no"}
    )
    samples = advised(map(reader.read, table.rows), knowledge)
    aimed, *refused, plain = (record(*each, knowledge, voice("en", "sheets")) for each in samples)
    assert aimed["target"] == {"equation": "TN-rice-01", "t_ha": 7, "manure_credit": False}
    assert aimed["dose_kg_ha"]["n"] == 192.9
    causes = [each["errors"][0]["cause"] for each in refused]
    assert causes == ["target_range", "target_incomplete", "unknown_word", "grown_otherwise"]
    assert not any(each["dose_kg_ha"] for each in refused)
    assert (plain["target"], plain["flags"][0]["cause"]) == (None, "target_incomplete")
