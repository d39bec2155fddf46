import subprocess
import sys

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

from models.c45.classifier import C45Classifier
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
    assert tree.predict(rows[clear].tolist()) == model.predict(rows[clear]).tolist()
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
