import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from models import holdout
from models.kriging_knn import KrigingKNNRegressor
from models.local_knn import QUERIES_AT_ONCE, LocalKNNRegressor


@parametrize_with_checks([LocalKNNRegressor(), KrigingKNNRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_local_planes_follow_a_curve_that_one_plane_cannot():
    X = np.random.default_rng(0).uniform(-3, 3, (1200, 2))
    y = np.abs(X[:, 0]) + X[:, 1] / 4
    assert LocalKNNRegressor(50, pooling=1).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.95
    assert LinearRegression().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) < 0.3


@given(st.integers(0, 1000), st.sets(st.integers(0, 3), min_size=1))
def test_a_partial_query_equals_a_model_of_its_known_features(seed, known):
    random = np.random.default_rng(seed)
    X, y, queries = random.normal(size=(40, 4)), random.random((40, 2)), random.normal(size=(5, 4))
    X[random.random(X.shape) < 0.1] = np.nan
    y[random.random(y.shape) < 0.3] = np.nan
    known = sorted(known)
    partial = np.full_like(queries, np.nan)
    partial[:, known] = queries[:, known]
    expected = LocalKNNRegressor(40).fit(X[:, known], y).predict(queries[:, known])
    assert LocalKNNRegressor(40).fit(X, y).predict(partial) == pytest.approx(expected)


def test_a_mixed_batch_equals_its_queries_one_by_one():
    random = np.random.default_rng(0)
    model = LocalKNNRegressor(9).fit(random.normal(size=(50, 2)), random.random(50))
    queries = random.normal(size=(3 * QUERIES_AT_ONCE, 2))
    queries[random.random(queries.shape) < 0.2] = np.nan
    assert model.predict(queries) == pytest.approx([model.predict([query])[0] for query in queries])


def test_a_query_that_knows_nothing_gets_the_mean_and_a_wild_one_stays_in_range():
    model = LocalKNNRegressor(2).fit([[0], [1], [2], [3]], [0, 1, 5, np.nan])
    unknown, wild = model.predict([[np.nan], [1e9]])
    assert unknown == pytest.approx(2)
    assert 2 < wild <= 5


def test_kriging_with_every_row_is_a_gaussian_process_on_the_measured_rows():
    random = np.random.default_rng(0)
    X, y, queries = random.normal(size=(30, 6)), random.normal(size=(30, 2)), random.normal(size=(4, 6))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y[:5, 1] = np.nan
    process = GaussianProcessRegressor(
        RBF((6 / 2 / 0.15) ** 0.5), alpha=0.03, optimizer=None, normalize_y=True
    )
    expected = process.fit(X[5:], y[5:, 1]).predict(queries)
    assert KrigingKNNRegressor(30).fit(X, y).predict(queries)[:, 1] == pytest.approx(expected)


@given(st.lists(st.integers(0, 12), min_size=1))
def test_folds_test_each_row_once_and_split_no_group(groups):
    groups = np.array(groups)
    splits = list(holdout.folds(groups))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(groups)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)


def test_tuning_never_looks_outside_its_rows():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 2)), random.normal(size=(60, 1))
    seen = set()

    def predict(train, test, ks):
        seen.update(train, test)
        return [LocalKNNRegressor(k).fit(X[train], y[train]).predict_with_spread(X[test]) for k in ks]

    holdout.tune(predict, y, np.arange(60) // 3, np.arange(30), (2, 8))
    assert seen == set(range(30))


def test_the_baseline_is_least_squares():
    random = np.random.default_rng(0)
    X, y, rows = random.normal(size=(30, 3)), random.normal(size=30), np.arange(30)
    expected = LinearRegression().fit(X[:20], y[:20]).predict(X[20:])
    assert holdout.linear_baseline(X, y, rows[:20], rows[20:]) == pytest.approx(expected)


def test_a_gain_in_one_group_alone_is_luck():
    groups, rival = np.arange(200) // 20, np.ones(200)
    assert not holdout.clearly_less(np.where(groups == 0, 0, rival), rival, groups, margin=0.02)
    assert holdout.clearly_less(0.9 * rival, rival, groups, margin=0.02)
    assert not holdout.clearly_less(0.99 * rival, rival, groups, margin=0.02)
