import msgspec
import pytest

from bot.sheets.headers import NAMES, OXIDE_OF, Column, read_header, restated
from bot.sheets.layout import Layout, units_of


def columns(**values):
    lines = [values, *zip(*values.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Avail-P", "p", None),
        ("OC(gkg-1)", "oc", "g_kg"),
        ("Org. C %", "oc", "pct"),
        ("N (kg/acre)", "n", "kg_acre"),
        ("Available Nitrogen (N) kg ha-1", "n", "kg_ha"),
        ("EC (1:2.5) dSm⁻¹", "ec", "ds_m"),
        ("Ec (D S/M)", "ec", "ds_m"),
        ("DTPA-Zn (mg kg-1)", "zn", "mg_kg"),
        ("K₂O_kg_ha", "k", "kg_ha"),
        ("உபரி", "", None),
        ("उपलब्ध स्फुरद (किलो/एकर)", "p", "kg_acre"),
        ("கார அமில நிலை", "ph", None),
        ("S.No", "sample_id", None),
        ("Ph. No.", "phone", None),
        ("Name / नाव", "name", None),
        ("Area (ha)", "area_acre", "hectare"),
        ("क्षेत्र (हे.)", "area_acre", "hectare"),
        ("Crop (previous)", "", None),
        ("N dose", "", None),
        ("Magnesium", "", None),
        ("S.F. No", "", None),
    ],
)
def test_headers(header, name, unit):
    column = read_header(header)
    assert (column.name, column.unit, column.role) == (name, unit, "value" if name else "unknown")


@pytest.mark.parametrize(
    "sheet",
    [
        "Id,pH,N,K\n,,(kg/acre),(kg/acre)\n1,7,100,100",
        "All nutrients in kg/acre\n\nId,pH,N,K\n1,7,100,100",
        "Id,pH,Available nutrients (kg/acre),\n,,N,K\n1,7,100,100",
        "Id,pH,EC,Available nutrients (kg/acre),\n,,,N,K\n1,7,,100,100",
        "Id,pH,N (kg/acre),,K (kg/acre),\n,,Value,Rating,Value,Rating\n1,7,100,Low,100,Medium",
        "Id,pH,N,K\n1,7,100 kg/acre,100 kg/acre (M)",
        "Id,pH,N (kg/acre),K (kg/acre)\n1,2,3,4\n1,7,100,100\nAverage,7,100,100\nChecked by the lab",
    ],
)
def test_a_unit_is_found_wherever_the_lab_put_it(read, sheet):
    [sample] = read(sheet)
    assert (sample.sample_id, sample.field.card.measured()) == ("1", {"ph": 7, "n": 247.1, "k": 247.1})


def test_a_first_row_of_words_is_not_taken_for_a_header(read):
    [sample] = read("district,crop,water,ph,n\nPune,cotton,irrigated,NA,--")
    assert (sample.field.water, [flag.cause for flag in sample.flags]) == ("irrigated", ["no_values"])


def test_a_later_header_repeats_the_table_or_starts_another(read):
    samples = read("pH,N\n7,200\n7,210\npH,N\n7,220\n\nN,pH\n230,7")
    assert [(each.row, each.field.card.n_kg_ha) for each in samples] == [
        (2, 200),
        (3, 210),
        (5, 220),
        (8, 230),
    ]


def test_a_column_that_does_not_fit_its_assumed_unit_is_queried(queries, read):
    sheet = columns(N=[70, 84, 91, 66, 102], P=[5, 6, 7, 8, 9], EC=[120, 340, 80, 95, 400])
    assert queries(sheet) == {"n": "unit_doubt", "p": "unit_unstated", "ec": "unit_doubt"}
    first, *_ = read(sheet, units=[("n", "kg/acre"), ("p", "kg_acre"), ("ec", "us_cm")])
    assert first.field.card.measured() == {"ec": 0.12, "n": 172.97, "p": 12.355}


def test_one_low_nitrogen_is_only_flagged(read):
    samples = read(columns(N=[70, 284, 191, 266, 202], pH=[7.1] * 5))
    assert [[flag.cause for flag in each.flags] for each in samples] == [["unit_unclear"], [], [], [], []]


def test_ratings_and_codes_are_never_values(read, queries):
    samples = read(columns(pH_level=[7.1, 8.2], N=["Low", "M"], K_status=[1, 3]))
    assert [each.field.card.measured() for each in samples] == [{"ph": 7.1}, {"ph": 8.2}]
    codes = columns(pH=[7.1] * 5, Zn=[1, 2, 1, 3, 2])
    assert queries(codes) == {"zn": "codes"}
    assert read(codes, names={"zn": "zn"})[0].field.card.zn_mg_kg == 1
    assert read(codes, names={"#2": "ignore"})[0].field.card.zn_mg_kg is None


@pytest.mark.parametrize(("ratings", "p_kg_ha"), [("LMMH", 34.919), ("MHHH", 80)])
def test_ratings_settle_oxide_for_the_whole_column(read, ratings, p_kg_ha):
    *_, last = read(columns(P=[15, 30, 45, 80], Rating=ratings, K=[300] * 4))
    assert (last.field.card.p_kg_ha, last.field.card.k_kg_ha < 300) == (p_kg_ha, p_kg_ha < 80)


@pytest.mark.parametrize(
    ("sheet", "asked"),
    [
        ("pH,P,P2O5\n7,10,23", {"p": "duplicate"}),
        ("pH,K (meq/100g)\n7,0.4", {"k": "header_unclear"}),
        ("pH,N (%)\n7,0.04", {"n": "unit_impossible"}),
        ("pH,N,Area (bigha)\n7,200,2", {"area_acre": "header_unclear"}),
        ("pH,N (kg/acre),K\n7,80,100", {"k": "unit_unstated"}),
        (columns(P=[15, 30, 45, 16, 31, 46], Rating="LMMMHH"), {"p": "oxide_doubt"}),
    ],
)
def test_what_would_be_a_guess_is_asked(queries, sheet, asked):
    assert queries(sheet) == asked


def test_a_layout_is_plain_data_known_by_its_headers(opened):
    one, same, other = (opened(s).tables[0].layout for s in ("pH,N\n7,200", "PH;n\n8;300", "N,pH\n200,7"))
    assert one.fingerprint == same.fingerprint != other.fingerprint
    assert msgspec.json.decode(msgspec.json.encode(one), type=Layout) == one


def test_a_sample_whose_cells_look_like_headers_is_kept(read):
    samples = read("name,pH,Rating,Zn,Rating\nA,7,N,0.9,S\nB,7.1,N,0.8,S\nமணி,7.2,N,1.1,S")
    assert [(each.name, each.field.card.ph) for each in samples] == [("A", 7), ("B", 7.1), ("மணி", 7.2)]


@pytest.mark.parametrize("name", NAMES)
def test_a_restated_header_is_read_as_its_column_was(name):
    for unit in (None, *units_of(name)):
        for oxide in {False, name in OXIDE_OF}:
            again = read_header(restated(Column("X1", name, "value", unit, oxide)))
            assert (again.role, again.name, again.unit, again.oxide) == ("value", name, unit, oxide)
