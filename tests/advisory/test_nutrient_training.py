import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import MINOR_NUTRIENTS, PARAMETERS, Card
from advisory.field import Field
from advisory.training import nutrients
from advisory.training.results import SoilSample, UnfitRecords
from benchmarks.nutrients import noise_scores, read_samples

TALUKAS = ("Kumbakonam", "Papanasam", "Orathanadu")


def made_up(villages=30, each=10, seed=0, missing=0.0):
    """Zinc follows pH, sulphur follows the taluka, and boron is the village's own noise."""
    random = np.random.default_rng(seed)
    samples = []
    for village in range(villages):
        boron, oc = random.normal(), random.uniform(0.2, 1)
        for _ in range(each):
            ph, noise = random.uniform(5, 9), np.exp(random.normal(scale=0.2, size=3)).tolist()
            values = {
                "ph": ph,
                "oc": oc,
                "zn": 0.6 * 2 ** (7 - ph) * noise[0],
                "s": (4, 10, 30)[village % 3] * noise[1],
                "b": 0.5 * 2**boron * noise[2],
            }
            card = Card.of({name: value for name, value in values.items() if random.random() >= missing})
            field = Field(district="thanjavur", taluka=TALUKAS[village % 3], card=card)
            samples.append(SoilSample(field, f"village {village}"))
    return samples


def winners(trained):
    return {verdict.part for verdict in trained.evaluation.verdicts if verdict.better}


def column(evaluation, name):
    (table,) = (table for table in evaluation.tables if name in table.columns)
    return {row[0]: row[table.columns.index(name)] for row in table.rows}


@pytest.fixture(scope="module")
def trained(knowledge):
    return nutrients.train(made_up(), knowledge)


@pytest.fixture(scope="module")
def own(trained, knowledge):
    return nutrients.installed(trained.model, knowledge, winners(trained))


def test_each_nutrient_is_judged_alone_and_a_random_split_flatters_noise(trained):
    assert winners(trained) == {"zn", "s"}
    assert column(trained.evaluation, "r2")["b"] < 0.1 < column(trained.evaluation, "r2_random_split")["b"]


def test_an_active_model_takes_over_its_nutrients_and_buys_nothing(knowledge, own):
    field = Field(district="thanjavur", taluka="kumbakonam", crop="rice", card=Card(ph=8.4))
    (before,), (after,) = advise([field], knowledge), advise([field], own)
    zinc, sulphur = after.estimates["zn"], after.estimates["s"]
    assert zinc.low_mg_kg < 0.6 * 2**-1.4 < zinc.high_mg_kg
    assert zinc.deficiency_risk > 0.9
    assert sulphur.low_mg_kg < 4 < sulphur.high_mg_kg
    assert after.estimates["b"] == before.estimates["b"]
    assert replace(after, estimates=before.estimates) == before


def test_a_model_keeps_to_the_districts_of_its_samples(knowledge, own):
    fields = [Field(district="pune", card=Card(ph=8))]
    assert own.area_profiles.estimate(fields) == knowledge.area_profiles.estimate(fields)


def test_area_cells_are_not_shown_for_estimates_that_they_did_not_give(own):
    card = Card(b_mg_kg=1, fe_mg_kg=9, mn_mg_kg=9, cu_mg_kg=1)
    assert own.area_profiles.neighbours(Field(district="thanjavur", card=card)) == []
    assert own.area_profiles.neighbours(Field(district="thanjavur"))


@given(
    st.dictionaries(st.sampled_from(PARAMETERS), st.floats(0, 6000)), st.sampled_from([None, "x", *TALUKAS])
)
def test_any_card_gets_ordered_ranges_for_what_it_lacks(own, values, taluka):
    (found,) = own.area_profiles.estimate([Field(district="thanjavur", taluka=taluka, card=Card.of(values))])
    assert found.keys() == set(MINOR_NUTRIENTS) - values.keys()
    for estimate in (found[name] for name in ("zn", "s") if name in found):
        assert 0 < estimate.low_mg_kg <= estimate.value_mg_kg <= estimate.high_mg_kg < 1000
        assert 0 < estimate.deficiency_risk < 1


def test_a_saved_model_predicts_the_same_and_a_damaged_one_is_refused(trained, knowledge, own):
    loaded = msgspec.json.decode(msgspec.json.encode(trained.model), type=nutrients.Model)
    fields = [Field(district="thanjavur", card=Card(ph=ph)) for ph in (5.5, 7, None)]
    again = nutrients.installed(loaded, knowledge, winners(trained))
    assert again.area_profiles.estimate(fields) == own.area_profiles.estimate(fields)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(msgspec.to_builtins(loaded) | {"villages": []}, nutrients.Model)


def test_the_same_records_do_not_beat_their_own_model(own):
    assert winners(nutrients.train(made_up(), own)) == set()


def test_an_earlier_model_gains_nothing_from_having_seen_the_villages(trained, knowledge):
    noisy = nutrients.installed(trained.model, knowledge, ["b", "zn"])
    scores = column(nutrients.evaluate(made_up(), noisy), "r2")
    assert scores["b"] < 0.1
    assert scores["zn"] > 0.9
    assert scores["s"] is None


@settings(max_examples=6)
@given(st.integers(0, 1000), st.floats(0, 0.7))
def test_small_files_with_holes_train_to_plain_data(knowledge, seed, missing):
    trained = nutrients.train(made_up(villages=14, each=5, seed=seed, missing=missing), knowledge)
    assert msgspec.json.decode(msgspec.json.encode(trained), type=type(trained)[nutrients.Model]) == trained
    assert "b" not in winners(trained)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [([], "too_few_rows"), (made_up(villages=9), "too_few_groups"), (made_up(missing=1), "no_values")],
)
def test_unfit_records_are_refused(knowledge, samples, cause):
    with pytest.raises(UnfitRecords) as refusal:
        nutrients.train(samples, knowledge)
    assert refusal.value.cause == cause


def test_repeats_split_at_random_score_perfectly_on_pure_noise():
    leaky, honest = noise_scores()
    assert leaky > 0.99
    assert honest < 0


def test_andhra_pradesh_with_villages_held_out(shared, knowledge):
    evaluation = nutrients.train(
        read_samples(shared / "data/samples/andhra_pradesh.csv"), knowledge
    ).evaluation
    for name, least in {"s": 0.85, "zn": 0.52, "fe": 0.69, "b": 0.80}.items():
        assert column(evaluation, "r2")[name] >= least
    for kind in ("coverage", "coverage_from_taluka", "coverage_from_all_values"):
        assert all(0.75 <= share <= 0.85 for share in column(evaluation, kind).values())


@pytest.mark.parametrize("district", [None, "jalgaon"])
def test_nothing_is_activated_on_gujarat(shared, knowledge, district):
    samples = read_samples(shared / "data/samples/gujarat.csv")
    placed = [replace(sample, field=replace(sample.field, district=district)) for sample in samples]
    trained = nutrients.train(placed, knowledge)
    assert len(trained.evaluation.verdicts) == 3
    assert winners(trained) == set()
