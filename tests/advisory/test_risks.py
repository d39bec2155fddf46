from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisory import risks
from advisory.area_profiles import compute_cells, read_villages
from advisory.card import MINOR_NUTRIENTS, PARAMETERS, Card
from advisory.field import Field
from advisory.risks import load_area_profiles
from benchmarks.risks import brier_scores, held_out_villages, load_tables

DISTRICTS, RATINGS = load_tables()
FIELDS = st.builds(
    Field,
    district=st.sampled_from(sorted(DISTRICTS)),
    taluka=st.none() | st.text() | st.sampled_from(["Haveli", "Karjat", "Papanasam"]),
    card=st.dictionaries(st.sampled_from(PARAMETERS), st.floats(0, 14) | st.floats(0, 900)).map(Card.of),
)


@pytest.fixture(scope="module")
def profiles():
    return load_area_profiles(DISTRICTS, RATINGS)


@pytest.fixture(scope="module")
def villages(shared):
    return read_villages(shared / "data/samples/village_class_counts.csv")


def test_every_district_gets_six_risks_from_its_own_cells_or_the_nearest(profiles):
    borrowed = {}
    for district in DISTRICTS:
        field = Field(district=district)
        assert tuple(profiles.estimate([field])[0]) == MINOR_NUTRIENTS
        sources = {neighbour.cell.district for neighbour in profiles.neighbours(field)}
        if sources != {district}:
            borrowed[district] = sources
    assert len(DISTRICTS) == 74
    assert borrowed == {"chennai": {"tiruvallur"}, "mumbai_city": {"raigad"}, "mumbai_suburban": {"thane"}}


@given(FIELDS)
def test_only_untested_nutrients_are_estimated_and_the_neighbours_explain_them(profiles, field):
    (estimates,) = profiles.estimate([field])
    assert set(estimates) == set(MINOR_NUTRIENTS) - set(field.card.measured())
    neighbours = profiles.neighbours(field)
    unshown = 1 - sum(neighbour.weight for neighbour in neighbours)
    assert unshown < 0.06
    for nutrient, estimate in estimates.items():
        risk = estimate.deficiency_risk
        assert 0 <= risk == round(risk, 2) <= 1
        shown = sum(near.weight * near.cell.deficient_shares()[nutrient] for near in neighbours)
        assert risk == pytest.approx(shown, abs=unshown + 0.0051)


@given(st.lists(FIELDS, max_size=8))
def test_a_batch_equals_its_fields_one_by_one_even_when_the_cache_overflows(profiles, fields):
    with patch.object(risks, "MAX_CACHED", 2):
        assert profiles.estimate(fields) == [profiles.estimate([field])[0] for field in fields]


def test_the_model_predicts_once_a_batch_on_new_inputs_only():
    profiles = load_area_profiles(DISTRICTS, RATINGS)
    fields = [Field(district="pune", card=Card(n_kg_ha=n)) for n in (150, 200, 400, 450)]
    with patch.object(profiles.model, "predict", wraps=profiles.model.predict) as predict:
        assert profiles.estimate(fields) == profiles.estimate(fields)
    assert [len(call.args[0]) for call in predict.call_args_list] == [2]


def test_the_weightiest_neighbour_shares_the_taluka_and_the_classes(profiles):
    card = Card(ph=5.8, oc_pct=0.3, n_kg_ha=200, p_kg_ha=18, k_kg_ha=700)
    cell = profiles.neighbours(Field(district="thanjavur", taluka="kumbakonam", card=card))[0].cell
    assert (cell.taluka, cell.ph, cell.n, cell.p, cell.k) == ("Kumbakonam", "medium", "low", "medium", "high")


def test_an_unknown_taluka_leaves_the_district_alone(profiles):
    alone, unknown, known = profiles.estimate(
        [Field(district="pune", taluka=taluka) for taluka in (None, "Kumbakonam", "Baramati")]
    )
    assert alone == unknown != known


@pytest.mark.parametrize(
    ("district", "text", "taluka"),
    [
        ("thanjavur", " ORATHANADU ", "Orattanadu"),
        ("thanjavur", "Pattukottai taluk", "Pattukkottai"),
        ("thanjavur", "கும்பகோணம்", "Kumbakonam"),
        ("thanjavur", "பட்டுக்கோட்டை வட்டம்", "Pattukkottai"),
        ("pune", "mawal", "Maval"),
        ("pune", "बारामती तालुका", "Baramati"),
        ("ahilyanagar", "संगमनेर", "Sangamner"),
        ("solapur", "north solapur", "Solapur North"),
        ("solapur", "solapur south", "South Solapur"),
        ("coimbatore", "pollachi", None),  # North or South
        ("pune", "don't know", None),
        pytest.param("pune", "x" * 100_000, None, id="long"),
        ("mumbai_city", "Colaba", None),
    ],
)
def test_talukas_are_recognised(profiles, district, text, taluka):
    assert profiles.find_taluka(district, text) == taluka


def test_every_listed_taluka_finds_itself(profiles):
    listed = [(district, taluka) for district in DISTRICTS for taluka in profiles.talukas(district)]
    assert len(listed) > 700
    assert all(profiles.find_taluka(district, taluka.upper()) == taluka for district, taluka in listed)


@pytest.mark.parametrize("district", [None, "mysuru"])
def test_a_district_that_we_do_not_cover_is_refused(profiles, district):
    with pytest.raises(ValueError, match="not covered"):
        profiles.estimate([Field(district=district)])


def test_the_shipped_cells_are_what_the_command_computes(profiles, villages):
    assert tuple(compute_cells(villages)) == profiles.cells


def test_held_out_villages_are_predicted_better_than_by_the_district_average(villages):
    splits = list(held_out_villages(villages[villages["cycle"] == "2024-25"]))
    for split in splits:
        train, test = (set(part["district"] + part["taluka"] + part["village"]) for part in split)
        assert not train & test
    scores = brier_scores(splits)
    assert scores["district, usual classes"] <= 0.96 * scores["district average"]
    assert scores["taluka, usual classes"] <= 0.90 * scores["district average"]
