import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.sheets.problems import SheetError
from bot.training.files import read_records
from bot.training.rows import Answers, Unanswered
from bot.training.spectra import read_spectra

AXIS = ",".join(str(point) for point in range(1200, 1190, -1))
SCAN = ",".join(str(value) for value in range(10))


@pytest.fixture(scope="module")
def read(knowledge):
    def read(kind, text, **answers):
        refused = []
        records = read_records(kind, text.encode(), "x.csv", Answers(**answers), knowledge, refused)
        return records, [(each.row, each.cause) for each in refused]

    return read


def test_fields_keep_their_class_and_each_bad_row_has_its_cause(read):
    fields, refused = read(
        "suitability",
        "district,crop,pH,K,Class,Rainfall (mm)\nThanjavur,paddy,7,300,s-2,900\nThanjavur,rice,7,300,good,\n"
        "Thanjavur,rice,77,300,S1,\nGuntur,rice,7,300,S1,\nThanjavur,rice,7,300,,\n",
    )
    assert [(each.grade, each.field.rain_mm, each.field.water) for each in fields] == [
        ("S2", 900, "irrigated")
    ]
    assert refused == [(3, "unknown_word"), (4, "impossible"), (5, "outside"), (6, "empty")]


def test_villages_of_one_name_stay_apart_and_a_doubtful_unit_is_asked(read):
    rows = "".join(
        f"{place},Palem,14,78,7,{40 + at},900\n" for at, place in enumerate(["Guntur", "Kadapa"] * 3)
    )
    sheet = "district,village,Latitude,lon,pH,K,Ca\n" + rows
    with pytest.raises(Unanswered):
        read("nutrients", sheet)
    samples, _ = read("nutrients", sheet, units=[("k", "mg_kg")])
    assert len({each.village for each in samples}) == 2
    assert (samples[0].lat, samples[0].extra) == (14, {"ca": 900})
    assert samples[0].field.card.k_kg_ha > 2 * 39


def test_a_misspelt_district_is_not_taken_for_one_outside(read):
    samples, refused = read(
        "nutrients", "district,village,pH,Zn\nPune,a,7.1,1.1\nPune,b,7.2,1.2\nPnue,c,7.3,1.3"
    )
    assert (len(samples), refused) == (2, [(4, "outside")])


def test_spectra_may_have_exponents_and_a_total(read):
    axis = ",".join(f"{point:e}" for point in range(400, 410))
    spectra, _ = read("spectra", f"soil_id,{axis}\na,{SCAN}\nTotal,{SCAN}")
    assert (spectra.axis[0], spectra.soils, spectra.technique) == (400, ("a",), "emission")


def test_real_emission_spectra_are_read(shared):
    data, refused = (shared / "data/spectra/emission_unlabelled.csv").read_bytes(), []
    spectra = read_spectra(data, "x.csv", refused, labelled=False)
    assert (len(spectra.soils), spectra.technique, refused) == (30, "emission", [])


def test_rice_takes_staffs_words_and_the_papers_attributes(read):
    (case,), refused = read(
        "rice",
        "Trials\ndistrict,season,days,texture,FYM,yield,npk\nThanjavur,samba,105,clayey,yes,5.5,150:50:50\n"
        "Thanjavur,samba,105,clay,yes,5.5,1500:50:50\n",
        fill={"water": "irrigated"},
    )
    assert case.attributes == {
        "water": "irrigated", "state": "TN", "season": "wet", "yield_t_ha": "5-6", "duration_days": "100-109",
        "texture": "clay", "manure": "yes",
    }  # fmt: skip
    assert (case.n_kg_ha, refused) == (150, [(4, "impossible")])


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("rice", "water,N (kg/acre),P2O5,K2O\nirrigated,60,20,20", "needs_column"),
        ("rice", "water,N,P,K\nirrigated,150,22,42", "needs_column"),
        ("suitability", "district,crop,pH,EC\nPune,rice,7,1", "needs_column"),
        ("spectra", f"C,{AXIS}\n1,{SCAN}", "needs_column"),
        ("spectra", "soil_id,C\na,1", "no_spectra"),
        ("rice", '{"kind": "rice"}', "not_a_model"),
        ("rice", '{"records":' + "[" * 100_000, "not_a_model"),
    ],
    ids=range(7),
)
def test_a_file_that_would_mislead_is_refused(read, kind, text, cause):
    with pytest.raises(SheetError, match=cause):
        read(kind, text)


def test_spectra_are_put_in_rising_order_and_words_are_no_lab_values(read):
    spectra, refused = read("spectra", f"soil_id,site,C,{AXIS}\na,hill,1.5,{SCAN}\nb,hill,2,{SCAN[:-2]}")
    assert (spectra.axis[0], spectra.intensities[0][0], spectra.lab_values) == (1191, 9, {"C": (1.5,)})
    assert refused == [(3, "empty")]


@pytest.mark.parametrize(
    ("kind", "record"),
    [
        ("rice", {"attributes": {"water": "lots"}, "n_kg_ha": 1, "p2o5_kg_ha": 1, "k2o_kg_ha": 1}),
        ("rice", {"attributes": {}, "n_kg_ha": -5, "p2o5_kg_ha": 1, "k2o_kg_ha": 1}),
        ("suitability", {"field": {"district": "atlantis"}, "grade": "S1"}),
        ("nutrients", {"field": {"card": {"ph": 99}}, "village": "a"}),
    ],
)
def test_a_model_files_records_are_checked(read, kind, record):
    file = {"format": "bhumitra-model-1", "kind": kind, "evaluation": {}, "model": {}, "records": [record]}
    with pytest.raises(SheetError, match="not_a_model"):
        read(kind, msgspec.json.encode(file).decode())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("0123456789.-:eS wetdry½१", max_size=8), min_size=6, max_size=6))
def test_any_row_is_read_or_refused(read, cells):
    cases, refused = read("rice", "state,season,days,yield,manure,npk\n" + ",".join(cells))
    assert len(cases) + len(refused) <= 1
    assert all(0 <= case.n_kg_ha <= 500 for case in cases)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("rice", "water,npk,npk\nirrigated,150:50:50,150:50:50\n"),
        ("suitability", "district,crop,pH,class,class\nThanjavur,rice,7,S1,S2\n"),
        ("spectra", f"soil_id,C,C,{AXIS}\na,1,2,{SCAN}\n"),
    ],
)
def test_a_doubled_column_is_refused(read, kind, text):
    with pytest.raises(SheetError) as error:
        read(kind, text)
    assert error.value.problem.cause == "duplicate"
