from itertools import combinations

import msgspec
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from models.roughset import DecisionTable, RoughSetClassifier, Rule, RuleSet
from models.roughset.search import eliminate

pytestmark = pytest.mark.filterwarnings("ignore:The number of unique classes")

WIDTH = 4
SUBSETS = [subset for size in range(WIDTH + 1) for subset in combinations(range(WIDTH), size)]


def tables(values):
    row = st.tuples(st.tuples(*[st.sampled_from(values)] * WIDTH), st.integers(0, 2))
    return st.lists(row, min_size=1, max_size=16)


def fit(rows, **parameters):
    return RoughSetClassifier(**parameters).fit([case for case, _ in rows], [label for _, label in rows])


def possible_labels(rows, conditions):
    return {label for case, label in rows if all(case[i] in (value, None) for i, value in conditions.items())}


@parametrize_with_checks([RoughSetClassifier(), RoughSetClassifier(min_certainty=0.75)])
def test_estimator_checks(estimator, check):
    check(estimator)


@given(tables("abc"))
def test_reducts_agree_with_brute_force(rows):
    def certain(subset):
        return [len(possible_labels(rows, {i: case[i] for i in subset})) == 1 for case, _ in rows]

    enough = [subset for subset in SUBSETS if certain(subset) == certain(range(WIDTH))]
    minimal = [subset for subset in enough if not any(set(other) < set(subset) for other in enough)]
    assert list(fit(rows).reducts_) == minimal


@given(tables(["a", "b", "c", None]))
def test_the_rules_are_all_the_minimal_certain_ones_within_the_reduct(rows):
    model = fit(rows)
    certain = {
        frozenset((i, case[i]) for i in subset)
        for case, _ in rows
        for subset in SUBSETS
        if all(i in model.reducts_[0] and case[i] is not None for i in subset)
        and len(possible_labels(rows, {i: case[i] for i in subset})) == 1
    }
    minimal = {rule for rule in certain if not any(other < rule for other in certain)}
    assert {frozenset(rule.conditions.items()) for rule in model.rules_} == minimal
    for rule in model.rules_:
        assert possible_labels(rows, rule.conditions) == {model.classes_[rule.decision]}
        assert rule.support == sum(rule.conditions.items() <= set(enumerate(case)) for case, _ in rows)


@given(tables(["a", "1", 1, 2.5, None]))
def test_saved_rules_decide_the_same(rows):
    model = fit(rows)
    loaded = RuleSet(msgspec.json.decode(msgspec.json.encode(model.rules_), type=list[Rule]))
    positions = [loaded.match(case) for case, _ in rows]
    assert [None if at is None else loaded.rules[at] for at in positions] == model.match(
        [case for case, _ in rows]
    )


def test_contradicting_rows_yield_no_rule_and_predict_takes_their_majority():
    model = fit([(("a",), label) for label in "xyy"] + [(("c",), "z")] * 3)
    assert model.quality_ == 0.5
    assert model.match([["a"], ["c"], ["never seen"], [None]]) == [None, Rule({0: "c"}, 2, 3), None, None]
    assert model.predict([["a"], ["c"], ["never seen"]]).tolist() == ["y", "z", "z"]


def test_rules_under_the_minimum_support_are_dropped():
    model = fit([(("a",), 0), (("a",), 0), (("b",), 1)], min_support=2)
    assert model.rules_ == (Rule({0: "a"}, 0, 2),)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_blank_in_a_data_frame_is_unknown(dtype):
    frame = pd.DataFrame({"first": ["a", "b", None], "second": ["p", "q", "q"]}).astype(dtype)
    model = RoughSetClassifier().fit(frame, [0, 1, 1])
    assert model.reducts_ == ((1,),)


@given(tables(["a", "b", "c", None]))
def test_reducts_core_and_heuristic_agree_with_brute_force_despite_unknowns(rows):
    def certain(subset):
        known = [{i: case[i] for i in subset if case[i] is not None} for case, _ in rows]
        return {row for row, conditions in enumerate(known) if len(possible_labels(rows, conditions)) == 1}

    enough = [subset for subset in SUBSETS if certain(subset) == certain(range(WIDTH))]
    minimal = [subset for subset in enough if not any(set(other) < set(subset) for other in enough)]
    model, table = fit(rows), DecisionTable(*zip(*rows, strict=True))
    assert list(model.reducts_) == minimal
    assert set(model.core_) == set.intersection(*map(set, minimal))
    [reduct], rules = eliminate(table)
    assert reduct in minimal
    covered = {row for row, (case, _) in enumerate(rows) if RuleSet(rules).match(case) is not None}
    assert covered == certain(reduct) == table.positive_region()
    for rule in rules:
        assert possible_labels(rows, rule.conditions) == {rule.decision}
        for dropped in rule.conditions:
            fewer = {i: value for i, value in rule.conditions.items() if i != dropped}
            assert len(possible_labels(rows, fewer)) > 1


def test_a_wide_table_takes_the_heuristic():
    cases = [[row >> (column % 6) & 1 for column in range(40)] for row in range(64)]
    labels = [case[0] ^ case[1] for case in cases]
    model = RoughSetClassifier().fit(cases, labels)
    assert not model.exact_ and len(model.reducts_[0]) == 2 and len(model.rules_) == 4
    assert model.predict(cases).tolist() == labels


def test_rules_are_validated_on_held_out_rows():
    model = fit([(("a",), "x"), (("b",), "y"), (("c",), "z")])
    checks = model.validate([["a"], ["a"], ["b"], [None]], ["x", "new", "y", "x"])
    by_value = {rule.conditions[0]: check for rule, check in zip(model.rules_, checks, strict=True)}
    assert [by_value[value].accuracy for value in "abc"] == [0.5, 1, None]
    assert [by_value[value].passes(0.6) for value in "abc"] == [False, True, True]
