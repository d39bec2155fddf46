"""K-nearest-neighbour regression that fits a plane through the neighbours. Any value may be missing."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from models.knn import Floats, equal_rows

QUERIES_AT_ONCE = 64  # bounds the memory of a large batch
ALL = slice(None)
RIDGE = 1.0
SMALLEST_SPREAD = 1e-6


class Prediction(NamedTuple):
    values: Floats
    spreads: Floats  # in proportion to the likely error of each value


class LocalKNNRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Ridge regression on the nearest rows, over the standardised features that a query knows.

    A neighbour's weight falls with its squared distance, to nothing just past the farthest. All the training
    rows join in with the total weight of `pooling` neighbours, which steadies a thin neighbourhood.
    `feature_weights` stretch the features in the distance alone. NaN in a query leaves the feature out, NaN
    in a training row stands for the feature's mean, and NaN in `y` leaves the row out for that target.
    """

    def __init__(
        self, n_neighbors: int = 200, pooling: float = 5.0, feature_weights: ArrayLike | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.pooling = pooling
        self.feature_weights = feature_weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.n_neighbors < 1 or self.pooling <= 0:
            raise ValueError("n_neighbors and pooling must be positive")
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        given = checked_targets(y, rows)
        targets = given.reshape(len(rows), -1)
        measured = ~np.isnan(targets)

        masked = np.ma.masked_invalid(rows)
        self.mean_, self.scale_ = masked.mean(axis=0).filled(0), masked.std(axis=0).filled(0)
        self.varies_ = self.scale_ > 1e-9 * np.abs(self.mean_)
        self.scale_[~self.varies_] = 1
        points = np.nan_to_num((rows - self.mean_) / self.scale_)
        self.bounds_ = points.min(axis=0), points.max(axis=0)
        self.stretch_ = np.square(
            np.ones(len(self.mean_)) if self.feature_weights is None else np.asarray(self.feature_weights)
        )
        # Squared distances are one product with this. A missing value is one variance further, on average.
        self.distance_terms_ = np.vstack([(np.square(points) + np.isnan(rows)).T, -2 * points.T])
        self.design_ = np.column_stack([points, np.ones(len(points))])

        self.target_shape_ = given.shape[1:]
        self.target_mean_ = np.nanmean(targets, axis=0)
        self.target_bounds_ = np.nanmin(targets, axis=0), np.nanmax(targets, axis=0)
        self.targets_ = np.nan_to_num(targets - self.target_mean_)
        self.measured_ = measured.astype(np.float64)
        pooled = self.measured_ / measured.sum(axis=0) * self.pooling
        self.pooled_ = _moments(self.design_, self.targets_, pooled)
        self.pooled_[0][...] += np.diag([RIDGE] * len(self.mean_) + [0])
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return self.predict_with_spread(queries).values.reshape(len(queries), *self.target_shape_)

    def predict_with_spread(self, queries: Floats, targets: slice = ALL) -> Prediction:
        """A column for each of `targets`. Validation costs more than a query, so there is none."""
        points = np.clip((queries - self.mean_) / self.scale_, *self.bounds_)
        values, spreads = np.empty((2, len(points), len(self.target_mean_[targets])))
        for known, group in equal_rows(~np.isnan(points) & self.varies_):
            for start in range(0, len(group), QUERIES_AT_ONCE):
                batch = group[start : start + QUERIES_AT_ONCE]
                values[batch], spreads[batch] = self._fit_planes(points[batch], known.nonzero()[0], targets)
        least, most = self.target_bounds_
        return Prediction(
            np.clip(values + self.target_mean_[targets], least[targets], most[targets]), spreads
        )

    def _neighbours(self, points: Floats, known: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
        factors = np.zeros((len(points), 2, len(self.mean_)))
        stretched = points[:, known] * self.stretch_[known]
        factors[:, 0, known], factors[:, 1, known] = self.stretch_[known], stretched
        squares = factors.reshape(len(points), -1) @ self.distance_terms_
        k = min(self.n_neighbors, len(self.design_))
        rows = squares.argpartition(k - 1, axis=1)[:, :k]
        nearest = np.take_along_axis(squares, rows, axis=1)
        nearest += (stretched * points[:, known]).sum(axis=1, keepdims=True)
        weights = 1 - nearest / (1.01 * nearest.max(axis=1, keepdims=True) + 1e-9)
        # A query that knows nothing has no neighbours, and so gets the mean of all rows.
        return rows, weights * (bool(len(known)) / weights.mean(axis=1, keepdims=True))

    def _fit_planes(self, points: Floats, known: NDArray[np.intp], targets: slice) -> tuple[Floats, Floats]:
        rows, weights = self._neighbours(points, known)
        columns = np.append(known, -1)
        by_target = self.measured_.take(rows, axis=0)[..., targets] * weights[..., None]
        gram, cross, square = _moments(
            self.design_.take(rows, axis=0)[..., columns],
            self.targets_.take(rows, axis=0)[..., targets],
            by_target,
        )
        gram += self.pooled_[0][targets, columns[:, None], columns]
        cross += self.pooled_[1][targets, columns]
        planes = np.linalg.solve(gram, cross[..., None])[..., 0]
        values = (planes[..., :-1] * points[:, None, known]).sum(axis=2) + planes[..., -1]
        unexplained = square + self.pooled_[2][targets] - (planes * cross).sum(axis=2)
        count = by_target.sum(axis=1) + self.pooling
        # Akaike's allowance: a plane lies closer to the rows that it was fitted to than to a new one.
        variances = unexplained / count * (1 + 2 * len(columns) / count)
        return values, np.sqrt(np.maximum(variances, SMALLEST_SPREAD**2))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def checked_targets(y: ArrayLike | None, rows: Floats) -> Floats:
    """Unlike scikit-learn's own check, this lets a target be NaN in some rows."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    targets: Floats = check_array(y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_2d=False)
    check_consistent_length(rows, targets)
    if np.isnan(targets).all(axis=0).any():
        raise ValueError("a target is NaN in every row")
    return targets


def _moments(design: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """X'WX, X'Wy and y'Wy for each target. The last two axes of each argument are rows and columns."""
    across = np.ascontiguousarray(design.swapaxes(-1, -2))[..., None, :, :]
    weighted = across * np.ascontiguousarray(weights.swapaxes(-1, -2))[..., None, :]
    weighted_targets = weights * targets
    return (
        weighted @ design[..., None, :, :],
        weighted_targets.swapaxes(-1, -2) @ design,
        (weighted_targets * targets).sum(axis=-2),
    )
