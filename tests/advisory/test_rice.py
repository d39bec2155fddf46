import csv

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisory.rice import ATTRIBUTES, RiceDecision, RiceRule, RiceRules, load_rice_rules
from advisory.tables import read_table

TABLE = [
    (dict(zip(ATTRIBUTES, case, strict=True)), (row.n_kg_ha, row.p2o5_kg_ha, row.k2o_kg_ha))
    for row in read_table("rice_decisions", RiceDecision)
    for case in row.cases()
]
CASES = [case for case, _ in TABLE]


@pytest.fixture(scope="module")
def rules():
    return load_rice_rules()


def dose(rule):
    return rule and (rule.n_kg_ha, rule.p2o5_kg_ha, rule.k2o_kg_ha)


def test_the_rules_reproduce_our_table(rules):
    assert len({tuple(case.values()) for case in CASES}) == len(CASES) == 384
    assert [dose(rule) for rule in rules.predict(CASES)] == [expected for _, expected in TABLE]
    assert set(rules.attributes) == set(ATTRIBUTES)


def test_the_rules_reproduce_the_reference_table(rules, shared):
    with (shared / "facts/rice_decisions.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 384
    expected = [tuple(map(float, row["npk"].split(":"))) for row in rows]
    assert [dose(rule) for rule in rules.predict(rows)] == expected


@given(st.sampled_from(CASES), st.sets(st.sampled_from(ATTRIBUTES), max_size=5))
def test_a_partly_known_field_gets_a_dose_exactly_when_the_rest_cannot_change_it(rules, case, unknown):
    known = {name: value for name, value in case.items() if name not in unknown}
    possible = {expected for other, expected in TABLE if known.items() <= other.items()}
    for asked in (known, known | dict.fromkeys(unknown)):
        assert dose(rules.predict([asked])[0]) == (next(iter(possible)) if len(possible) == 1 else None)


def test_rainfed_rice_in_tamil_nadu_needs_two_facts(rules):
    conditions = {"state": "TN", "water": "rainfed"}
    assert rules.predict([conditions]) == [RiceRule(conditions, 50, 25, 25, support=96)]


def test_conflicting_rules_give_nothing_and_agreeing_ones_give_the_best_supported():
    wet = RiceRule({"season": "wet"}, 100, 35, 50, support=2)
    hybrid = RiceRule({"variety": "hybrid"}, 100, 35, 50, support=9)
    retained = RiceRule({"straw": "retained"}, 100, 35, 25, support=1)
    cases = [
        {"season": "wet", "variety": "hybrid"},
        {"season": "wet", "straw": "retained"},
        {"season": "dry"},
    ]
    assert RiceRules([wet, hybrid, retained]).predict(cases) == [hybrid, None, None]


def test_saved_rules_predict_the_same(rules):
    loaded = RiceRules(msgspec.json.decode(msgspec.json.encode(rules.rules), type=list[RiceRule]))
    assert loaded.predict(CASES) == rules.predict(CASES)
