"""K-nearest-neighbour regression for many features and few rows, as spectra have."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from models.knn import Floats, equal_rows
from models.local_knn import SMALLEST_SPREAD, Prediction, checked_targets


class KrigingKNNRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A weighted sum of the nearest rows' targets, with the weights of kriging.

    Neighbours that repeat each other, such as scans of one soil, share their weight. Two rows are as alike as
    `exp(-decay * d²)`, where d² is the mean squared difference of their standardised features. `noise` is the
    variance that a row shares with no other. NaN in `y` leaves the row out for that target.
    """

    def __init__(self, n_neighbors: int = 256, decay: float = 0.15, noise: float = 0.03) -> None:
        self.n_neighbors = n_neighbors
        self.decay = decay
        self.noise = noise

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.n_neighbors < 1 or self.decay <= 0 or self.noise <= 0:
            raise ValueError("n_neighbors, decay and noise must be positive")
        rows = validate_data(self, X, dtype=np.float64)
        given = checked_targets(y, rows)
        self.target_shape_ = given.shape[1:]
        self.targets_ = given.reshape(len(rows), -1).copy()
        self.mean_, spread = rows.mean(axis=0), rows.std(axis=0)
        self.scale_ = np.where(spread > 1e-9 * np.abs(self.mean_), spread, np.inf) * np.sqrt(rows.shape[1])
        self.points_ = (rows - self.mean_) / self.scale_
        self.likeness_ = self._likeness(self.points_) + self.noise * np.eye(len(rows))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        return self.predict_with_spread(queries).values.reshape(len(queries), *self.target_shape_)

    def predict_with_spread(self, queries: Floats) -> Prediction:
        """A column for each target. A spread is in proportion to the error, and grows far from every row."""
        likeness = self._likeness((queries - self.mean_) / self.scale_)
        values, spreads = np.empty((2, len(queries), self.targets_.shape[1]))
        for measured, targets in equal_rows(~np.isnan(self.targets_.T)):
            rows = np.flatnonzero(measured)
            k = min(self.n_neighbors, len(rows))
            nearest = np.sort(rows[np.argpartition(-likeness[:, rows], k - 1, axis=1)[:, :k]], axis=1)
            mean = self.targets_[np.ix_(rows, targets)].mean(axis=0)
            for near, batch in equal_rows(nearest):
                alike = likeness[np.ix_(batch, near)]
                factor = cho_factor(self.likeness_[np.ix_(near, near)], check_finite=False)
                weights = cho_solve(factor, alike.T, check_finite=False).T
                cells = np.ix_(batch, targets)
                values[cells] = mean + weights @ (self.targets_[np.ix_(near, targets)] - mean)
                variances = 1 + self.noise - (weights * alike).sum(axis=1, keepdims=True)
                spreads[cells] = np.sqrt(np.maximum(variances, SMALLEST_SPREAD**2))
        return Prediction(values, spreads)

    def _likeness(self, points: Floats) -> Floats:
        squares = np.square(points).sum(axis=1, keepdims=True) + np.square(self.points_).sum(axis=1)
        return np.asarray(np.exp(-self.decay * (squares - 2 * points @ self.points_.T)))
