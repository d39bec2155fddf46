from itertools import combinations

import msgspec
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from models.roughset import RoughSetClassifier, Rule, RuleSet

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


@parametrize_with_checks([RoughSetClassifier()])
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
