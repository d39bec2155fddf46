"""Weighted cases, and how a test divides them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


class Cases(NamedTuple):
    """Rows of the data. A weight under 1 is the fraction of a row that came down this branch."""

    rows: Ints
    weights: Floats

    @classmethod
    def whole(cls, count: int) -> "Cases":
        return cls(np.arange(count), np.ones(count))


class Test(NamedTuple):
    feature: int
    threshold: float | None  # None: one branch for each category
    branches: int

    def divide(self, columns: Floats, cases: Cases, shares: Sequence[float] | None = None) -> list[Cases]:
        """`columns[feature]` holds numbers or category codes, and NaN where unknown.

        An unknown goes down every branch, in the given shares or else in those of the known cases.
        """
        rows, weights = cases
        values = columns[self.feature][rows]
        if self.threshold is None:
            masks = [values == code for code in range(self.branches)]
        else:
            masks = [values <= self.threshold, values > self.threshold]
        parts = [Cases(rows[mask], weights[mask]) for mask in masks]
        if sum(len(part.rows) for part in parts) == len(rows):
            return parts
        if shares is None:
            known = [float(part.weights.sum()) for part in parts]
            total = sum(known)
            shares = [weight / total if total else 1 / self.branches for weight in known]
        unknown = np.isnan(values)
        rows, weights = rows[unknown], weights[unknown]
        return [
            Cases(np.append(part.rows, rows), np.append(part.weights, weights * share)) if share else part
            for part, share in zip(parts, shares, strict=True)
        ]
