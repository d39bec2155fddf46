"""Tunes k and calibrates ranges on whole groups that are held out. Targets are columns, NaN if unmeasured."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.knn import Floats
from models.local_knn import Prediction

FOLDS = 5
PERCENTS = np.arange(1, 100)
LOW, HIGH = 9, 89  # where PERCENTS has the ends of the 80% range
MAX_TUNING_ROWS = 200  # scored in each fold
STANDARD_ERRORS = 3  # of a gain that counts as real

Rows = NDArray[np.intp]
Predictor = Callable[[Rows, Rows, Sequence[int]], list[Prediction]]  # train, test, each k


class Tuning(NamedTuple):
    k: int
    r2_by_k: dict[int, float]  # the mean over the targets
    percentiles: Floats  # of (truth - value) / spread: a row for each of PERCENTS


def folds(groups: ArrayLike) -> Iterator[tuple[Rows, Rows]]:
    """Seeded training and test rows. No group is on both sides."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    fold_of_row = (np.random.default_rng(0).permutation(len(names)) % FOLDS)[codes]
    for fold in np.unique(fold_of_row):
        yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


def at_most(rows: Rows, count: int) -> Rows:
    return np.sort(np.random.default_rng(0).permutation(rows)[:count])


def testable(targets: Floats, groups: ArrayLike, least_groups: int) -> NDArray[np.bool_]:
    """The targets that vary, in enough groups. Those must span 3 folds, to outlast a nested split."""
    names = np.asarray(groups)
    tests = [test for _, test in folds(names)]
    return np.array(
        [
            len(set(names[known])) >= least_groups
            and np.ptp(column[known]) > 0
            and sum(known[test].any() for test in tests) >= 3
            for column, known in zip(targets.T, ~np.isnan(targets.T), strict=True)
        ],
        dtype=np.bool_,
    )


def tune(predict: Predictor, targets: Floats, groups: ArrayLike, rows: Rows, ks: Sequence[int]) -> Tuning:
    """Looks at `rows` alone."""
    values, spreads = np.full((2, len(ks), *targets.shape), np.nan)
    for train, test in folds(np.asarray(groups)[rows]):
        if np.isnan(targets[rows[train]]).all(axis=0).any():
            continue
        scored = at_most(rows[test], MAX_TUNING_ROWS)
        for position, prediction in enumerate(predict(rows[train], scored, ks)):
            values[position, scored], spreads[position, scored] = prediction
    scores = [
        float(np.mean([r2(*pair) or 0 for pair in zip(targets.T, each.T, strict=True)])) for each in values
    ]
    best = int(np.argmax(scores))
    errors = (targets - values[best]) / spreads[best]
    return Tuning(
        ks[best], dict(zip(ks, scores, strict=True)), np.column_stack([*map(_percentiles, errors.T)])
    )


def ranged(prediction: Prediction, percentiles: Floats) -> Floats:
    """The values, and the low and high ends of their 80% ranges, stacked."""
    values, spreads = prediction
    low, high = np.minimum(percentiles[LOW], 0), np.maximum(percentiles[HIGH], 0)
    return np.stack([values, values + spreads * low, values + spreads * high])


def chance_below(limits: Floats, prediction: Prediction, percentiles: Floats) -> Floats:
    """From 0.01 to 0.99: an estimate is never certain."""
    errors = (limits - prediction.values) / prediction.spreads
    return np.asarray(np.maximum((percentiles < errors[:, None]).sum(axis=1), 1) / 100)


def r2(truth: Floats, values: Floats) -> float | None:
    scored = ~np.isnan(truth + values)
    if not scored.any() or not np.ptp(truth[scored]):
        return None
    return float(1 - np.square(truth - values)[scored].mean() / truth[scored].var())


def coverage(truth: Floats, low: Floats, high: Floats) -> float | None:
    scored = ~np.isnan(truth + low)
    return float(((low <= truth) & (truth <= high))[scored].mean()) if scored.any() else None


def clearly_less(losses: Floats, rival_losses: Floats, groups: ArrayLike, margin: float) -> bool:
    """Whether the losses are lower by the share `margin`, and by more than luck with groups explains."""
    scored = ~np.isnan(losses + rival_losses)
    gains = (rival_losses - losses)[scored]
    names, codes = np.unique(np.asarray(groups)[scored], return_inverse=True)
    if len(names) < 2:
        return False
    variance = np.square(np.bincount(codes, gains - gains.mean())).sum() * len(names) / (len(names) - 1)
    return bool(gains.sum() > max(STANDARD_ERRORS * np.sqrt(variance), margin * rival_losses[scored].sum()))


def linear_baseline(features: Floats, target: Floats, train: Rows, test: Rows) -> Floats:
    """Multiple linear regression. A missing feature stands for its mean."""
    train = train[~np.isnan(target[train])]
    centred = np.nan_to_num(features - np.ma.masked_invalid(features[train]).mean(axis=0).filled(np.nan))
    mean = target[train].mean()
    return np.asarray(mean + centred[test] @ np.linalg.lstsq(centred[train], target[train] - mean)[0])


def _percentiles(errors: Floats) -> Floats:
    """Weibull's positions keep the coverage right for few errors. With none, a wide logistic stands in."""
    known = errors[~np.isnan(errors)]
    if not len(known):
        return np.log(PERCENTS / (100 - PERCENTS))
    return np.percentile(known, PERCENTS, method="weibull")
