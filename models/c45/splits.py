"""Chooses the test for a node by gain ratio, scoring every feature in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.c45.cases import Cases, Floats, Ints, Test

TINY = 1e-6  # J48's tolerance in comparing weights and gains
MIN_GAP = 1e-5  # numbers closer than this are not told apart
GAIN_SLACK = 1e-3  # a test may fall this far short of the average gain
MAX_MIN_CASES = 25
MANY_VALUES_SHARE = 0.3  # a feature with this many categories a row is left out of the average gain


def xlog2x(weights: Floats) -> Floats:
    return weights * np.log2(np.maximum(weights, 1e-300))


def bits(counts: Floats) -> Floats:
    """Entropy times weight, for each column of a classes-by-groups table."""
    total: Floats = xlog2x(counts.sum(axis=0)) - xlog2x(counts).sum(axis=0)
    return total


def _run_starts(ordered: Ints) -> NDArray[np.bool_]:
    starts = np.empty(len(ordered), dtype=bool)
    starts[0], starts[1:] = True, ordered[1:] != ordered[:-1]
    return starts


class Scores(NamedTuple):
    """The best test of each feature that has one. A numeric test cuts after `bins[cut]`."""

    features: Ints
    gain: Floats
    split_info: Floats
    cut: Ints
    bins: Ints


class Splitter:
    """Each distinct value of each feature is a bin, so a node needs one histogram and no sort a feature."""

    def __init__(self, columns: Floats, labels: Ints, categories: Sequence[int | None], min_cases: float):
        self.labels = labels
        self.class_count = int(labels.max()) + 1
        self.categories = categories
        self.min_cases = min_cases
        self.numeric = np.array([count is None for count in categories])
        few = np.array([count is None or count < MANY_VALUES_SHARE * len(labels) for count in categories])
        self.averaged = few if few.any() else ~few
        distinct = [np.unique(column, return_inverse=True) for column in columns]
        sizes = [len(values) for values, _ in distinct]
        self.bin_value = np.concatenate([values for values, _ in distinct])
        self.bin_feature = np.repeat(np.arange(len(columns)), sizes)
        self.bins = np.column_stack([codes for _, codes in distinct]) + np.cumsum([0, *sizes[:-1]])
        self._place = np.empty(len(self.bin_value), dtype=np.intp)  # of each bin among those of a node

    def gains(self, cases: Cases) -> Floats:
        """Each feature's information gain in bits; 0 where it offers no test."""
        gains = np.zeros(len(self.categories))
        if scores := self._score(cases):
            gains[scores.features] = np.maximum(scores.gain, 0)
        return gains

    def best(self, cases: Cases) -> Test | None:
        """The highest gain ratio among the tests of at least average gain."""
        if not (scores := self._score(cases)):
            return None
        features, gain, split_info, cut, bins = scores
        averaged = gain[self.averaged[features]]
        if not len(averaged):
            return None
        worthy = (gain >= averaged.sum() / len(averaged) - GAIN_SLACK) & (split_info > 0)
        ratio = np.divide(gain, split_info, out=np.zeros_like(gain), where=worthy)
        if ratio.max() <= TINY:
            return None
        winner = int(np.argmax(ratio > ratio.max() - TINY))
        feature = int(features[winner])
        if count := self.categories[feature]:
            return Test(feature, None, count)
        return Test(feature, self._threshold(*bins[cut[winner] : cut[winner] + 2]), 2)

    def _score(self, cases: Cases) -> Scores | None:
        bins, counts = self._histogram(cases)
        if not len(bins):
            return None
        total = float(cases.weights.sum())
        owner = self.bin_feature[bins]
        first = _run_starts(owner)
        starts, segment = first.nonzero()[0], first.cumsum() - 1
        features = owner[starts]
        known = np.add.reduceat(counts, starts, axis=1)
        known_weight, bin_weight = known.sum(axis=0), counts.sum(axis=0)

        # One branch for each bin: the score of a categorical feature.
        numeric = self.numeric[features]
        valid = ~numeric & (np.add.reduceat(bin_weight > self.min_cases - TINY, starts) >= 2)
        after, spread = np.zeros((2, len(features)))
        if valid.any():
            after = np.add.reduceat(bits(counts), starts)
            spread = np.add.reduceat(xlog2x(bin_weight), starts)

        # A cut after a bin: the score of a numeric one.
        below = counts.cumsum(axis=1)
        below -= (known.cumsum(axis=1) - known).take(segment, axis=1)
        low = below.sum(axis=0)
        high = known_weight[segment] - low
        least = 0.1 * known_weight / self.class_count
        least = np.where(least <= self.min_cases, self.min_cases, np.minimum(least, MAX_MIN_CASES))
        values = self.bin_value[bins]
        allowed = numeric[segment] & (np.minimum(low, high) > least[segment] - TINY)
        cuts = (allowed[:-1] & (values[:-1] + MIN_GAP < values[1:])).nonzero()[0]
        left = below.take(cuts, axis=1)
        cost = np.full(len(bins), np.inf)
        cost[cuts] = bits(left) + bits(known.take(segment[cuts], axis=1) - left)
        lowest = np.minimum.reduceat(cost, starts)
        ties = (cost <= lowest[segment] + TINY).nonzero()[0]
        cut = ties[ties.searchsorted(starts)]
        # Release 8's correction: naming one cut out of many costs bits too.
        choices = np.bincount(segment[cuts], minlength=len(features))
        after = np.where(numeric, lowest + np.log2(np.maximum(choices, 1)), after)
        spread = np.where(numeric, xlog2x(low[cut]) + xlog2x(high[cut]), spread)

        gain = (bits(known) - after) / total
        valid |= numeric & (gain > TINY)
        split_info = np.log2(total) - (spread + xlog2x(total - known_weight)) / total
        return Scores(features[valid], gain[valid], split_info[valid], cut[valid], bins)

    def _histogram(self, cases: Cases) -> tuple[Ints, Floats]:
        """The bins of the cases' known values, in order, and each class's weight in them."""
        cells = self.bins.take(cases.rows, axis=0)
        if cells.size * 16 < len(self.bin_value):  # sorting a few cells beats scanning every bin
            bins = np.sort(cells, axis=None)
            bins = bins[_run_starts(bins)]
        else:
            present = np.zeros(len(self.bin_value), dtype=bool)
            present[cells] = True
            bins = present.nonzero()[0]
        self._place[bins] = np.arange(len(bins))
        cells = self._place.take(cells)
        cells += (self.labels[cases.rows] * len(bins))[:, None]
        weights = cases.weights.repeat(cells.shape[1])
        counts = np.bincount(cells.ravel(), weights, self.class_count * len(bins)).reshape(-1, len(bins))
        known = ~np.isnan(self.bin_value[bins])
        return bins[known], counts[counts.any(axis=1)].compress(known, axis=1).astype(np.float64, copy=False)

    def _threshold(self, low_bin: int, high_bin: int) -> float:
        """The largest value in all the data up to the midpoint, so that rules quote real values."""
        between = self.bin_value[low_bin:high_bin]
        midpoint = between[0] / 2 + self.bin_value[high_bin] / 2
        return float(between[np.searchsorted(between, midpoint + TINY, side="right") - 1])
