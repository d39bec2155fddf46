"""K-nearest-neighbour regression for queries that know only some of their features."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

MAX_TREES = 64
LEAF_ROWS = 64
QUERIES_AT_ONCE = 512  # bounds the memory of a large batch

Floats = NDArray[np.float64]


class Neighbourhoods(NamedTuple):
    """For each of `queries`, its nearest training rows and their weights, which add up to one."""

    queries: NDArray[np.intp]
    rows: NDArray[np.intp]
    weights: Floats


class PartialKNNRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """The weighted mean of the nearest rows, by Euclidean distance over the features that a query knows.

    A neighbour weighs `sample_weight * exp(-(distance / bandwidth) ** 2)`. NaN in a query leaves that feature
    out of the distance; NaN in a training row stands for the feature's mean.
    """

    def __init__(self, n_neighbors: int = 100, bandwidth: float = 1.0) -> None:
        self.n_neighbors = n_neighbors
        self.bandwidth = bandwidth

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if self.n_neighbors < 1 or self.bandwidth <= 0:
            raise ValueError("n_neighbors and bandwidth must be positive")
        points, targets = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", multi_output=True, y_numeric=True
        )
        weights = _check_sample_weight(sample_weight, points, dtype=np.float64, ensure_non_negative=True)
        counted = weights > 0
        if not counted.any():
            raise ValueError("sample weights must not all be zero")
        means = np.ma.masked_invalid(points[counted]).mean(axis=0).filled(0)
        self.rows_ = np.flatnonzero(counted)
        self.points_ = np.where(np.isnan(points), means, points)[counted]
        self.targets_ = np.array(targets, dtype=np.float64)
        self.weights_ = weights.copy()
        self._trees: dict[bytes, KDTree] = {}
        return self

    def predict(self, X: ArrayLike, check_input: bool = True) -> Floats:
        """`check_input=False` skips validation, which costs more than one query; X must be a float matrix."""
        queries = self._checked(X) if check_input else np.asarray(X)
        predictions = np.empty((len(queries), *self.targets_.shape[1:]))
        for found in self._search(queries):
            targets = self.targets_.take(found.rows, axis=0)
            predictions[found.queries] = np.einsum("qk,qk...->q...", found.weights, targets)
        return predictions

    def neighbourhoods(self, X: ArrayLike) -> Iterator[Neighbourhoods]:
        """What `predict` averages, in groups of queries that know the same features."""
        return self._search(self._checked(X))

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(
            validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        )

    def _search(self, queries: Floats) -> Iterator[Neighbourhoods]:
        for pattern, group in equal_rows(~np.isnan(queries)):
            for start in range(0, len(group), QUERIES_AT_ONCE):
                batch = group[start : start + QUERIES_AT_ONCE]
                distances, nearest = self._nearest(queries[batch], pattern)
                squares = np.square(distances / self.bandwidth)
                rows = self.rows_[nearest]
                # Counting from the nearest keeps a far query's weights from all rounding to zero.
                weights = np.exp(squares[:, :1] - squares) * self.weights_[rows]
                yield Neighbourhoods(batch, rows, weights / weights.sum(axis=1, keepdims=True))

    def _nearest(self, queries: Floats, known: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.intp]]:
        """Nearest first. The tree is SciPy's, as scikit-learn's spends most of a query on checking it."""
        size = len(self.points_)
        if not known.any():  # every row is as near as any other
            return np.zeros((len(queries), size)), np.tile(np.arange(size), (len(queries), 1))
        tree = self._trees.get(known.tobytes())
        if tree is None:
            if len(self._trees) >= MAX_TREES:
                self._trees.clear()
            tree = self._trees[known.tobytes()] = KDTree(self.points_[:, known], LEAF_ROWS)
        distances, nearest = tree.query(queries[:, known], k=min(self.n_neighbors, size))
        return distances.reshape(len(queries), -1), nearest.reshape(len(queries), -1)  # k=1 drops an axis

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def equal_rows(matrix: NDArray[Any]) -> list[tuple[NDArray[Any], NDArray[np.intp]]]:
    """Each distinct row, with the positions where it stands."""
    positions: dict[bytes, list[int]] = {}
    for position, row in enumerate(matrix):
        positions.setdefault(row.tobytes(), []).append(position)
    return [(matrix[group[0]], np.array(group)) for group in positions.values()]
