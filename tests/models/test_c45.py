import subprocess
import sys
from xml.etree.ElementTree import fromstring

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks import j48
from models.c45.classifier import C45Classifier
from models.c45.display import draw, rules
from models.c45.grafting import graft, retrain
from models.c45.growth import added_errors
from models.c45.tree import Step, Tree

# Quinlan's golf days, from "C4.5: Programs for Machine Learning".
GOLF = pd.DataFrame(
    {
        "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rain"] * 5,
        "temperature": [75, 80, 85, 72, 69, 72, 83, 64, 81, 71, 65, 75, 68, 70],
        "humidity": [70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96],
        "windy": list("yynnnynynyynnn"),
    }
)
PLAY = np.array(list("ynnnyyyyynnyyy"))


def leaves(tree):
    return [node for node in tree.nodes if not node.children]


def noisy_table(seed, count=150):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(count, 3)).round(1), random.integers(4, size=count)])
    y = (X[:, 0] + X[:, 1] * X[:, 2] + (X[:, 3] == 2) + random.normal(size=count) > 0).astype(int)
    X[random.random(X.shape) < 0.15] = np.nan
    return X, y


@parametrize_with_checks([C45Classifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_golf_gives_quinlans_tree():
    tree = C45Classifier().fit(GOLF, PLAY).tree_
    assert len(tree.nodes) == 8
    assert tree.path(["sunny", 70, 80, "n"]) == (Step("outlook", "=", "sunny"), Step("humidity", ">", 75))
    assert tree.path(["rain", 70, 80, "y"]) == (Step("outlook", "=", "rain"), Step("windy", "=", "y"))
    assert tree.predict(GOLF.to_numpy().tolist()) == PLAY.tolist()


def test_iris_gives_the_known_tree():
    tree = C45Classifier().fit(*load_iris(return_X_y=True)).tree_
    tests = [(node.feature, node.threshold) for node in tree.nodes if node.children]
    assert tests == [(3, 0.6), (3, 1.7), (2, 4.9), (3, 1.5)]


def test_an_unknown_goes_down_every_branch_in_fractions():
    X = [["a"]] * 6 + [["b"]] * 3 + [[None]]
    model = C45Classifier().fit(X, [0] * 6 + [1] * 4)
    assert [leaf.cases for leaf in leaves(model.tree_)] == pytest.approx([6 + 2 / 3, 3 + 1 / 3])
    assert model.predict_proba([[None], ["unseen"]]) == pytest.approx(np.array([[0.6, 0.4]] * 2))
    assert model.tree_.path([None]) == (Step("x0", "unknown", None),)


def test_a_leaf_without_errors_is_charged_as_in_quinlans_book():
    assert [added_errors(cases, 0, 0.25) / cases for cases in (6, 9, 1)] == pytest.approx(
        [0.206, 0.143, 0.75], abs=1e-3
    )


def test_pruning_and_raising_shrink_noisy_trees():
    def size(**options):
        models = (C45Classifier(categorical=[3], **options).fit(*noisy_table(seed)) for seed in range(30))
        return sum(len(model.tree_.nodes) for model in models)

    assert size() < size(subtree_raising=False) < size(prune=False)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(1, 150))
def test_a_saved_tree_predicts_as_the_classifier_does(seed, count):
    X, y = noisy_table(seed, count)
    model = C45Classifier(categorical=[3]).fit(X, y)
    tree = msgspec.json.decode(msgspec.json.encode(model.tree_), type=Tree)
    rows = noisy_table(seed + 1)[0]
    probabilities = model.predict_proba(rows)
    assert np.allclose([tree.shares(row) for row in rows.tolist()], probabilities)
    clear = np.abs(probabilities[:, 0] - 0.5) > 1e-9
    assert tree.predict(rows[clear].tolist()) == model.predict(rows)[clear].tolist()
    assert sum(leaf.cases for leaf in leaves(tree)) == pytest.approx(count)


def test_a_tree_with_a_loop_is_refused():
    saved = msgspec.to_builtins(C45Classifier().fit(GOLF, PLAY).tree_)
    saved["nodes"] = [[14, [0.5, 0.5], 1, 70, [0, 0]]]
    with pytest.raises(msgspec.ValidationError, match="node 0"):
        msgspec.convert(saved, Tree)


def test_a_categorical_column_must_exist():
    with pytest.raises(ValueError, match="wind"):
        C45Classifier(categorical=["wind"]).fit(GOLF, PLAY)


def test_advice_needs_no_learner():
    code = "import sys, advisory.suitability; assert not {'sklearn', 'numpy'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["weather.nominal", "weather.numeric"])
def test_the_weather_tree_is_j48s(program, name):
    program("weka")
    ours, theirs = j48.leaves_of_both(name)
    assert ours == theirs and len(ours) == 5


@pytest.mark.parametrize("name", ["labor", "vote"])
def test_as_accurate_as_j48_on_its_folds(program, name, tmp_path):
    program("weka")
    ours, theirs = j48.cross_validate(name, tmp_path)
    assert ours == pytest.approx(theirs, abs=1)


def test_the_gains_are_quinlans():
    gains = C45Classifier().fit(GOLF, PLAY).gains_
    assert gains[[0, 3]] == pytest.approx([0.246, 0.048], abs=1e-3)


def test_a_rule_keeps_only_its_tightest_bounds():
    iris = load_iris(as_frame=True)
    found = rules(C45Classifier().fit(iris.data.set_axis(list("abcd"), axis=1), iris.target).tree_)
    assert [(rule.premise, rule.label, rule.cases) for rule in found[:3]] == [
        ("d <= 0.6", 0, 50),
        ("d > 0.6 and d <= 1.7 and c <= 4.9", 1, 48),
        ("d > 1.7", 2, 46),
    ]


def test_a_drawing_stops_at_its_depth_and_keeps_text_as_text():
    tree = C45Classifier().fit(GOLF.rename(columns={"outlook": "<b>&\x00"}), PLAY).tree_
    assert {"<b>&", "humidity", "<= 75", "n (3)"} <= set(fromstring(draw(tree)).itertext())
    shallow = set(fromstring(draw(tree, max_depth=1)).itertext())
    assert "n (5) …" in shallow and "humidity" not in shallow


def test_a_scion_may_lack_classes_and_categories():
    host = C45Classifier().fit([["a"], ["b"], ["c"]] * 3, list("xyz") * 3).tree_
    scion = C45Classifier().fit([["b"]] * 3 + [["c"]] * 2, list("zzzyy")).tree_
    assert graft(host, {0: scion}).predict([["a"], ["b"], ["c"]]) == list("zzy")
    assert graft(host, {}) == host


@pytest.mark.parametrize(("label", "replaced"), [(3, 1), (2, 0)])
def test_only_a_branch_that_misses_by_over_one_class_is_retrained(label, replaced):
    def fit(examples):
        return C45Classifier().fit(*zip(*examples, strict=True)).tree_

    training = [([x], grade) for x, grade in [(0, 0), (10, 1), (30, 2), (40, 3)] for _ in range(5)]
    tree, count = retrain(fit(training), training, [([5], label)] * 4, fit)
    assert count == replaced
    assert tree.predict([[0], [5], [10], [30], [40]]) == [0, 3 if replaced else 1, 1, 2, 3]
