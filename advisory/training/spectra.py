"""Trains a lab's model on its spectra and lab values, and tests it on soils that it has not seen."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from advisory.emission import FoundLine, find_lines
from advisory.knowledge import Knowledge
from advisory.sample_model import Percentiles, Row
from advisory.training.results import (
    Estimated,
    Evaluation,
    Progress,
    Spectra,
    Table,
    Trained,
    UnfitRecords,
    Value,
    unwatched,
)
from advisory.training.scores import k_plot, rounded, scatter
from models import holdout
from models.holdout import Rows, coverage, r2
from models.knn import Floats
from models.kriging_knn import KrigingKNNRegressor
from models.local_knn import Prediction
from models.spectra import line_heights, slopes, tolerances_nm

KS = (4, 16, 64, 256)
MIN_SOILS = 10
MIN_POINTS = 5
MAX_SPECTRA = 3000  # more are thinned at random, since the model compares each with each
MAX_AXIS_GAP = 2  # steps of the model's axis between a point of it and the nearest of a new spectrum
OFFSET_SHARE = 0.1


class Model(Struct, frozen=True, kw_only=True):
    technique: Literal["infrared", "emission"]
    axis: tuple[float, ...]  # for emission, the peaks that matched a line
    k: Annotated[int, Meta(ge=1)]
    features: tuple[tuple[float, ...], ...]
    soils: tuple[str, ...]
    lab_values: dict[str, Row]
    percentiles: dict[str, Percentiles]  # of the held-out errors

    def __post_init__(self) -> None:
        counts = {len(self.features), len(self.soils), *map(len, self.lab_values.values())}
        widths = {len(row) for row in self.features}
        if len(counts) > 1 or widths != {len(self.axis)} or self.percentiles.keys() != self.lab_values.keys():
            raise ValueError("the model's spectra and lab values do not fit together")


class _LogScale:
    """Logarithms, shifted by a tenth of the usual value so that a zero is no outlier."""

    def __init__(self, values: Floats) -> None:
        self._least = np.nanmin(values, axis=0).clip(max=0)
        self._shifts = OFFSET_SHARE * np.nanmean(np.abs(values), axis=0) - self._least

    def to_logs(self, values: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(values, self._least) + self._shifts))

    def to_values(self, logs: Floats) -> Floats:
        return np.asarray(np.maximum(np.exp(logs) - self._shifts, self._least))


def train(
    records: Spectra, knowledge: Knowledge | None = None, progress: Progress = unwatched
) -> Trained[Model]:
    kept = holdout.at_most(np.arange(len(records.soils)), MAX_SPECTRA)
    soils = np.array(records.soils)[kept]
    if len(set(soils)) < MIN_SOILS:
        raise UnfitRecords("too_few_groups", MIN_SOILS)
    if len(records.axis) < MIN_POINTS:
        raise UnfitRecords("other_axis", MIN_POINTS)
    everything = _columns(records.lab_values, list(records.lab_values), len(records.soils))[kept]
    testable = holdout.testable(everything, soils, MIN_SOILS)
    if not testable.any():
        raise UnfitRecords("no_values")
    names = [name for name, usable in zip(records.lab_values, testable, strict=True) if usable]
    values = everything[:, testable]

    emission = records.technique == "emission"
    lines = find_lines(np.array(records.axis), np.array(records.intensities)) if emission else ()
    if emission and not lines:
        raise UnfitRecords("no_lines")
    axis = tuple(found.peak_nm for found in lines) or records.axis
    features = _features(records, axis)[kept]
    scale = _LogScale(values)
    logs = scale.to_logs(values)
    predict_rows = partial(_predict_rows, features, logs)

    held_out, (linear, leaky) = np.empty((3, *logs.shape)), np.empty((2, *logs.shape))
    for done, (fitted, tested) in enumerate(holdout.folds(soils)):
        progress(done, holdout.FOLDS + 1)
        tuning = holdout.tune(predict_rows, logs, soils, fitted, KS)
        held_out[:, tested] = holdout.ranged(predict_rows(fitted, tested, [tuning.k])[0], tuning.percentiles)
        # Least squares gives the same in the span of the rows, which has far fewer dimensions.
        span = features @ np.linalg.qr(features[fitted].T)[0]
        linear[tested] = np.column_stack(
            [holdout.linear_baseline(span, each, fitted, tested) for each in logs.T]
        )
    progress(holdout.FOLDS, holdout.FOLDS + 1)
    tuning = holdout.tune(predict_rows, logs, soils, np.arange(len(soils)), KS)
    for fitted, tested in holdout.folds(np.arange(len(soils))):
        leaky[tested] = predict_rows(fitted, tested, [tuning.k])[0].values

    model = Model(
        technique=records.technique,
        axis=axis,
        k=tuning.k,
        features=tuple(map(tuple, features.tolist())),
        soils=tuple(soils.tolist()),
        lab_values={name: tuple(records.lab_values[name][row] for row in kept) for name in names},
        percentiles=dict(zip(names, map(tuple, tuning.percentiles.T.tolist()), strict=True)),
    )
    estimates = scale.to_values(held_out)
    others = {"r2_mlr": scale.to_values(linear.clip(max=100)), "r2_random_split": scale.to_values(leaky)}
    scores, median = _scores(names, values, estimates, others)
    evaluation = Evaluation(
        figures={"spectra": len(soils), "soils": len(set(soils)), "k": model.k, "median_r2": median},
        tables=(scores, _lines_table(lines)) if lines else (scores,),
        plots=(k_plot(tuning), *map(scatter, names, values.T, estimates[0].T)),
        warnings=("samples_thinned",) if len(soils) < len(records.soils) else (),
    )
    progress(holdout.FOLDS + 1, holdout.FOLDS + 1)
    return Trained(model, evaluation)


def predict(model: Model, spectra: Spectra) -> list[dict[str, Estimated]]:
    return [
        {
            name: Estimated(*(float(f"{x:.4g}") for x in each))
            for name, each in zip(model.lab_values, row, strict=True)
        }
        for row in _estimates(model, spectra).transpose(1, 2, 0).tolist()
    ]


def evaluate(records: Spectra, model: Model) -> Evaluation:
    names = list(model.lab_values)
    values = _columns(records.lab_values, names, len(records.soils))
    if np.isnan(values).all():
        raise UnfitRecords("no_values")
    scores, median = _scores(names, values, _estimates(model, records), {})
    return Evaluation(
        figures={"spectra": len(records.soils), "soils": len(set(records.soils)), "median_r2": median},
        tables=(scores,),
        warnings=("soils_seen_in_training",) if set(records.soils) & set(model.soils) else (),
    )


def _estimates(model: Model, spectra: Spectra) -> Floats:
    """The values, lows and highs: by spectrum, then lab value."""
    if spectra.technique != model.technique or len(spectra.axis) < MIN_POINTS:
        raise UnfitRecords("other_axis")
    if not spectra.intensities:
        raise UnfitRecords("too_few_rows", 1)
    values = _columns(model.lab_values, list(model.lab_values), len(model.soils))
    scale = _LogScale(values)
    knn = KrigingKNNRegressor(model.k).fit(model.features, scale.to_logs(values))
    percentiles = np.array([model.percentiles[name] for name in model.lab_values]).T
    return scale.to_values(
        holdout.ranged(knn.predict_with_spread(_features(spectra, model.axis)), percentiles)
    )


def _features(spectra: Spectra, model_axis: Sequence[float]) -> Floats:
    axis, wanted, intensities = np.array(spectra.axis), np.array(model_axis), np.array(spectra.intensities)
    after = np.searchsorted(axis, wanted).clip(1, len(axis) - 1)
    gaps = np.minimum(np.abs(axis[after] - wanted), np.abs(axis[after - 1] - wanted))
    emission = spectra.technique == "emission"
    if (
        gaps > (tolerances_nm(axis, wanted) if emission else MAX_AXIS_GAP * np.median(np.diff(wanted)))
    ).any():
        raise UnfitRecords("other_axis")
    if emission:  # the root steadies the noise of counts
        return np.sqrt(line_heights(axis, intensities, wanted))
    return slopes(np.array([np.interp(wanted, axis, row) for row in intensities]))


def _predict_rows(
    features: Floats, logs: Floats, fitted: Rows, tested: Rows, ks: Sequence[int]
) -> list[Prediction]:
    knn = KrigingKNNRegressor().fit(features[fitted], logs[fitted])
    return [knn.set_params(n_neighbors=k).predict_with_spread(features[tested]) for k in ks]


def _columns(lab_values: dict[str, Row], names: Sequence[str], count: int) -> Floats:
    columns = [lab_values.get(name, (None,) * count) for name in names]
    return np.array(columns, dtype=np.float64).reshape(len(names), count).T


def _scores(
    names: Sequence[str], values: Floats, estimates: Floats, others: dict[str, Floats]
) -> tuple[Table, float | None]:
    """R² is in the lab's own units. The second result is its median."""
    rows: list[tuple[Value, ...]] = []
    found = []
    for column, (name, truth) in enumerate(zip(names, values.T, strict=True)):
        scores = [r2(truth, each[:, column]) for each in (estimates[0], *others.values())]
        share = coverage(truth, *estimates[1:, :, column])
        rows.append((name, int(np.count_nonzero(~np.isnan(truth))), *map(rounded, (*scores, share))))
        if scores[0] is not None:
            found.append(scores[0])
    table = Table("spectra_scores", ("nutrient", "spectra", "r2", *others, "coverage"), tuple(rows))
    return table, rounded(float(np.median(found))) if found else None


def _lines_table(lines: Sequence[FoundLine]) -> Table:
    rows = tuple((each.line.element, each.line.wavelength_nm, round(each.peak_nm, 3)) for each in lines)
    return Table("emission_lines", ("nutrient", "line_nm", "peak_nm"), rows)
