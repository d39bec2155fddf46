import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from models.knn import QUERIES_AT_ONCE, PartialKNNRegressor


@parametrize_with_checks([PartialKNNRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


@given(st.integers(0, 1000), st.integers(1, 30), st.sets(st.integers(0, 3), min_size=1))
def test_a_partial_query_equals_plain_knn_on_its_known_features(seed, k, known):
    random = np.random.default_rng(seed)
    X, y, queries = random.normal(size=(30, 4)), random.random((30, 2)), random.normal(size=(5, 4))
    known = sorted(known)
    partial = np.full_like(queries, np.nan)
    partial[:, known] = queries[:, known]
    plain = KNeighborsRegressor(k, weights=lambda distances: np.exp(-((distances / 2) ** 2)))
    expected = plain.fit(X[:, known], y).predict(queries[:, known])
    assert PartialKNNRegressor(k, bandwidth=2).fit(X, y).predict(partial) == pytest.approx(expected)


def test_a_large_mixed_batch_equals_its_queries_one_by_one():
    random = np.random.default_rng(0)
    model = PartialKNNRegressor(5).fit(random.normal(size=(50, 2)), random.random(50))
    queries = random.normal(size=(2 * QUERIES_AT_ONCE, 2))
    queries[random.random(queries.shape) < 0.2] = np.nan
    singly = [model.predict(query[None], check_input=False)[0] for query in queries]
    assert model.predict(queries) == pytest.approx(singly)


def test_a_query_that_knows_nothing_gets_the_weighted_mean():
    model = PartialKNNRegressor(1).fit([[0], [1]], [0, 1], sample_weight=[1, 3])
    assert model.predict([[np.nan]]) == pytest.approx([0.75])


def test_a_far_query_takes_the_nearest_row():
    assert PartialKNNRegressor().fit([[0], [1]], [5, 7]).predict([[1e4]]) == pytest.approx([7])


def test_neighbourhoods_name_training_rows_even_when_some_weigh_nothing():
    model = PartialKNNRegressor(1).fit([[0], [1], [5]], [0, 1, 5], sample_weight=[0, 1, 1])
    (found,) = model.neighbourhoods([[0], [4]])
    assert found.rows.tolist() == [[1], [2]]


@pytest.mark.parametrize("parameters", [{"n_neighbors": 0}, {"bandwidth": 0}])
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(ValueError, match="positive"):
        PartialKNNRegressor(**parameters).fit([[0]], [0])
