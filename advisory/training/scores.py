"""What the reports on nutrients and on spectra share."""

import numpy as np

from advisory.training.results import Plot, Series
from models.holdout import Tuning, at_most
from models.knn import Floats

MAX_PLOTTED = 400


def rounded(score: float | None) -> float | None:
    return None if score is None or not np.isfinite(score) else round(float(score), 4)


def k_plot(tuning: Tuning) -> Plot:
    scores = tuple(round(score, 4) for score in tuning.r2_by_k.values())
    return Plot("k_tuning", "bars", "k", "r2", (Series("knn", tuple(map(str, tuning.r2_by_k)), scores),))


def scatter(subject: str, measured: Floats, predicted: Floats) -> Plot:
    shown = at_most(np.flatnonzero((measured > 0) & (predicted > 0)), MAX_PLOTTED)
    series = Series("knn", tuple(measured[shown].tolist()), tuple(predicted[shown].tolist()))
    return Plot(
        "predicted_against_measured", "scatter", "measured", "predicted", (series,), subject, log=True
    )
