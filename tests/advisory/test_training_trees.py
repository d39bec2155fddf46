"""The two trainers that learn rules: the suitability tree and the rice rules."""

from random import Random
from xml.etree.ElementTree import fromstring

import msgspec
import pytest
from msgspec.structs import replace

from advisory.rice import VALUES, RiceRule
from advisory.suitability import FACTORS, GRADES
from advisory.training import rice, suitability
from advisory.training.results import GradedField, RiceCase, UnfitRecords
from benchmarks.suitability import random_field


def reloaded(trained, kind):
    msgspec.json.encode(trained.evaluation)
    return msgspec.json.decode(msgspec.json.encode(trained.model), type=kind)


def table(evaluation, key):
    return next(table.rows for table in evaluation.tables if table.key == key)


def fields(crop, count, **known):
    random = Random(crop)
    return [replace(random_field(crop, "solapur", False, random), **known) for _ in range(count)]


def graded(fields, knowledge):
    """As the raster grades them, but a KVK that finds its good land no better than marginal."""
    verdicts = knowledge.land.assess(fields)
    return [
        GradedField(field, "S3" if verdict.raster == "S2" else verdict.raster)
        for field, verdict in zip(fields, verdicts, strict=True)
    ]


def test_a_kvks_tree_takes_over_only_where_it_has_records(knowledge):
    own = fields("sorghum", 1500, water="irrigated") + fields("cotton", 1500)
    trained = suitability.train(graded(own + fields("maize", 10), knowledge), knowledge)
    evaluation, local = (
        trained.evaluation,
        suitability.installed(reloaded(trained, suitability.Model), knowledge),
    )
    assert evaluation.verdicts[0].better and evaluation.figures["rows_left_out"] == 10
    assert evaluation.figures["within_one"] >= evaluation.figures["accuracy"] > 0.9
    assert sorted(factor for factor, _ in table(evaluation, "gain_ranking")) == sorted(FACTORS)
    assert "sorghum" in fromstring(evaluation.drawings["tree"]).itertext()
    others = fields("maize", 200) + fields("sorghum", 200, water="rainfed")
    assert local.land.assess(others) == knowledge.land.assess(others)
    assert local.land.assess(own) == suitability.installed(trained.model, knowledge).land.assess(own)
    assert local.land.assess(own) != knowledge.land.assess(own)


def test_the_scores_count_classes(knowledge):
    good = next(each for each in fields("sorghum", 500) if knowledge.land.assess([each])[0].tree == "S1")
    records = [GradedField(good, grade) for grade in ("S1", "S1", "S2", "N1")]
    figures = suitability.evaluate(records, knowledge).figures
    assert [figures[key] for key in ("accuracy", "within_one", "mae", "rmse")] == [0.5, 0.75, 1, 2.5**0.5]
    assert figures["mae_probability"] == pytest.approx(0.2, abs=0.01)


def test_random_grades_do_not_fit(knowledge):
    random = Random(1)
    records = [GradedField(field, random.choice(GRADES)) for field in fields("sorghum", 400)]
    evaluation = suitability.train(records, knowledge).evaluation
    assert evaluation.warnings == ("data_does_not_fit",) and not evaluation.verdicts[0].better


@pytest.mark.parametrize(("count", "cause"), [(0, "too_few_rows"), (20, "too_few_rows"), (200, "one_class")])
def test_fields_that_can_teach_nothing_are_refused(knowledge, count, cause):
    with pytest.raises(UnfitRecords, match=cause):
        suitability.train([GradedField(field, "S1") for field in fields("rice", count)], knowledge)


def rice_records(count, dose, blank=0.0):
    random, records = Random(1), []
    for _ in range(count):
        case = {name: random.choice(values) for name, values in VALUES.items() if name != "duration"}
        case |= {"state": "TN", "water": "irrigated"}
        known = {name: value for name, value in case.items() if random.random() >= blank}
        records.append(RiceCase(known, *dose(case, random)))
    return records


def by_land(case, random):
    return 110 if case["low_lying"] == "yes" else 140, 45, 60 if case["texture"] == "sandy" else 40


@pytest.mark.parametrize(("count", "exact"), [(125, True), (8000, False)])
def test_rice_rules_find_the_attributes_that_decide(knowledge, count, exact):
    trained = rice.train(rice_records(count, by_land), knowledge)
    figures = trained.evaluation.figures
    assert (figures["accuracy"], figures["rules"], figures["exact_search"]) == (1, 4, exact)
    assert table(trained.evaluation, "reducts")[0] == ("texture, low_lying",)
    assert trained.evaluation.verdicts[0].better
    rules = rice.installed(reloaded(trained, rice.Model), knowledge).rice_rules
    case = {"state": "TN", "water": "irrigated", "texture": "clay", "low_lying": "yes"}
    irrigated, rainfed = rules.predict([case, case | {"water": "rainfed"}])
    assert (irrigated.n_kg_ha, rainfed) == (110, None)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_rice_rules_bear_blanks_and_mistakes(knowledge):
    def sloppy(case, random):
        return (120, 40, 40) if random.random() < 0.03 else by_land(case, random)

    evaluation = rice.train(rice_records(600, sloppy, blank=0.03), knowledge).evaluation
    assert evaluation.figures["accuracy"] > 0.75 and evaluation.verdicts[0].better


@pytest.mark.parametrize(
    ("dose", "warning"),
    [
        (lambda case, random: (random.choice((90, 110, 130, 140)), 45, 45), "data_does_not_fit"),
        (lambda case, random: [kg * 10 for kg in by_land(case, random)], "rules_outside_guard"),
    ],
)
def test_random_or_wild_doses_are_not_activated(knowledge, dose, warning):
    evaluation = rice.train(rice_records(300, dose), knowledge).evaluation
    assert warning in evaluation.warnings and not evaluation.verdicts[0].better


def test_a_rule_on_an_unknown_attribute_is_refused():
    with pytest.raises(ValueError, match="card"):
        rice.Model((RiceRule({"card": "x"}, 100, 50, 50, 2),))
