"""Trains a KVK's nutrient model on its soil samples, and tests it on villages that it has not seen."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from advisory.card import MINOR_NUTRIENTS, Card
from advisory.knowledge import Knowledge
from advisory.risks import Estimate
from advisory.sample_model import VALUES, LogScale, SampleLayer, SampleModel, deficiency_limit, regressor
from advisory.training.results import (
    Evaluation,
    Progress,
    SoilSample,
    Table,
    Trained,
    UnfitRecords,
    Verdict,
    unwatched,
)
from advisory.training.samples import lay_out, plain_rows
from advisory.training.scores import k_plot, rounded, scatter
from models import holdout
from models.holdout import Rows, coverage, r2
from models.knn import Floats
from models.local_knn import LocalKNNRegressor, Prediction

Model = SampleModel

NUTRIENTS = ("n", "p", "k", "ca", "mg", "s", "zn", "mn", "fe", "cu", "b", "na")
BEYOND_BASIC_CARD = slice(VALUES.index("s"), len(VALUES))
KS = (4, 32, 128, 256)
MIN_SAMPLES, MIN_VILLAGES = 50, 10
MAX_SAMPLES = 10_000  # more are thinned at random, since a prediction looks at each

# Our rules: the shares by which the errors must fall.
RISK_MARGIN, VALUE_MARGIN = 0.02, 0.1


def train(
    records: Sequence[SoilSample], knowledge: Knowledge, progress: Progress = unwatched
) -> Trained[Model]:
    if len(records) < MIN_SAMPLES:
        raise UnfitRecords("too_few_rows", MIN_SAMPLES)
    samples = [records[row] for row in holdout.at_most(np.arange(len(records)), MAX_SAMPLES)]
    study = _Study(samples, knowledge)
    for done, (fitted, tested) in enumerate(holdout.folds(study.villages)):
        progress(done, holdout.FOLDS + 1)
        study.hold_out(fitted, tested)
    progress(holdout.FOLDS, holdout.FOLDS + 1)
    tuning = study.tune(np.arange(len(samples)))
    percentiles = dict(zip(study.nutrients, map(tuple, tuning.percentiles.T.tolist()), strict=True))
    model = Model(
        k=tuning.k,
        rows=plain_rows(study.layout.rows),
        villages=tuple(sample.village for sample in samples),
        places=study.layout.places,
        percentiles={name: percentiles[name] for name in MINOR_NUTRIENTS if name in percentiles},
    )
    measured, predicted = np.exp(study.truth.T), np.exp(study.held_out["card"][0].T)
    evaluation = Evaluation(
        figures={"samples": len(samples), "villages": len(set(model.villages)), "k": model.k},
        tables=study.tables(tuning.k),
        plots=(k_plot(tuning), *map(scatter, study.nutrients, measured, predicted)),
        warnings=("samples_thinned",) if len(samples) < len(records) else (),
        verdicts=study.verdicts(_in_use(samples, knowledge)[0]),
    )
    progress(holdout.FOLDS + 1, holdout.FOLDS + 1)
    return Trained(model, evaluation)


def evaluate(records: Sequence[SoilSample], knowledge: Knowledge) -> Evaluation:
    cards = [sample.field.card.measured() for sample in records]
    truth = np.array([[card.get(name) for name in MINOR_NUTRIENTS] for card in cards], dtype=np.float64)
    if np.isnan(truth).all():
        raise UnfitRecords("no_values")
    rows = []
    for name, values, (risks, estimates, low, high) in zip(
        MINOR_NUTRIENTS, truth.T, _in_use(records, knowledge).transpose(2, 0, 1), strict=True
    ):
        if (known := ~np.isnan(values)).any():
            deficient = values[known] < deficiency_limit(name, knowledge.ratings)
            logs = np.log(np.where([values > 0, estimates > 0], [values, estimates], np.nan))
            brier = np.square(risks[known] - deficient).mean()
            scores = (deficient.mean(), brier, deficient.var(), r2(*logs), coverage(values, low, high))
            rows.append((name, int(known.sum()), *map(rounded, scores)))
    columns = ("nutrient", "samples", "deficient_share", "brier", "brier_base_rate", "r2", "coverage")
    return Evaluation(
        figures={"samples": len(records), "villages": len({sample.village for sample in records})},
        tables=(Table("nutrients_in_use", columns, tuple(rows)),),
    )


def installed(model: Model, knowledge: Knowledge, nutrients: Collection[str]) -> Knowledge:
    profiles = knowledge.area_profiles
    layers = (*profiles.layers, SampleLayer(model, nutrients, knowledge.ratings))
    return replace(knowledge, area_profiles=profiles.under(layers))


def _in_use(samples: Sequence[SoilSample], knowledge: Knowledge) -> Floats:
    """The risks, values, lows and highs that the advice gives from basic cards: by sample, then nutrient.

    Where it gives no risk, the rate of the other folds stands in. A KVK's earlier model is tested without
    the samples that it has of the same village.
    """
    layers = [layer for layer in knowledge.area_profiles.layers if isinstance(layer, SampleLayer)]
    profiles = knowledge.area_profiles.under(())
    cards = np.array([structs.astuple(sample.field.card) for sample in samples], dtype=np.float64)
    minor = cards[:, -len(MINOR_NUTRIENTS) :]
    limits = [deficiency_limit(name, knowledge.ratings) for name in MINOR_NUTRIENTS]
    figures = np.empty((*minor.shape, len(Estimate.__struct_fields__)))
    for fitted, tested in holdout.folds([sample.village for sample in samples]):
        known = np.count_nonzero(~np.isnan(minor[fitted]), axis=0)
        rates = ((minor[fitted] < limits).sum(axis=0) + 0.5) / (known + 1)
        base = dict(zip(MINOR_NUTRIENTS, map(Estimate, rates), strict=True))
        fields = [samples[row].field for row in tested]
        basic = [
            structs.replace(f, card=Card(*structs.astuple(f.card)[: BEYOND_BASIC_CARD.start])) for f in fields
        ]
        covered = iter(profiles.estimate([field for field in basic if field.district]))
        estimates = [next(covered) if field.district else base for field in basic]
        for layer in layers:
            above = layer.without({samples[row].village for row in tested}).estimate(basic)
            estimates = [below | own for below, own in zip(estimates, above, strict=True)]
        figures[tested] = np.array(
            [[structs.astuple(each[name]) for name in MINOR_NUTRIENTS] for each in estimates],
            dtype=np.float64,
        )
    return figures.transpose(2, 0, 1)


class _Study:
    """Predictions for held-out villages, on the log scale, from three kinds of input.

    "advice" is what a farmer gives: pH, EC, OC, N, P, K and the taluka. "card" has the sample's coordinates
    for the taluka, and "all" has every value of the sample. A nutrient is never among its own inputs.
    """

    def __init__(self, samples: Sequence[SoilSample], knowledge: Knowledge) -> None:
        self.villages = np.unique([sample.village for sample in samples], return_inverse=True)[1]
        if self.villages.max() + 1 < MIN_VILLAGES:
            raise UnfitRecords("too_few_groups", MIN_VILLAGES)
        self.layout = lay_out(samples, knowledge.districts)
        self.rows = LogScale(self.layout.rows)(self.layout.rows)
        values = self.rows[:, [VALUES.index(name) for name in NUTRIENTS]]
        testable = holdout.testable(values, self.villages, MIN_VILLAGES)
        if not testable.any():
            raise UnfitRecords("no_values")
        self.nutrients = [name for name, kept in zip(NUTRIENTS, testable, strict=True) if kept]
        self.truth = values[:, testable]
        limits = {str(name): deficiency_limit(name, knowledge.ratings) for name in MINOR_NUTRIENTS}
        self.limits = np.log([limits.get(name, np.nan) for name in self.nutrients])

        card = self.rows.copy()
        card[:, BEYOND_BASIC_CARD] = np.nan
        advice = np.hstack([card[:, : len(VALUES)], self.layout.place_points])
        self.inputs = {"advice": advice, "card": card, "all": self.rows}
        self.held_out = {kind: np.empty((3, *self.truth.shape)) for kind in self.inputs}
        self.risks, self.linear, self.means = np.empty((3, *self.truth.shape))

    def tune(self, rows: Rows) -> holdout.Tuning:
        return holdout.tune(partial(self._predict, "advice"), self.truth, self.villages, rows, KS)

    def hold_out(self, fitted: Rows, tested: Rows) -> None:
        tuning = self.tune(fitted)
        for kind, found in self.held_out.items():
            (prediction,) = self._predict(kind, fitted, tested, [tuning.k])
            found[:, tested] = holdout.ranged(prediction, tuning.percentiles)
            if kind == "advice":
                self.risks[tested] = holdout.chance_below(self.limits, prediction, tuning.percentiles)
        self.means[tested] = np.nanmean(self.truth[fitted], axis=0)
        for target, name in enumerate(self.nutrients):
            others = np.delete(self.inputs["card"], VALUES.index(name), axis=1)
            self.linear[tested, target] = holdout.linear_baseline(
                others, self.truth[:, target], fitted, tested
            )

    def tables(self, k: int) -> tuple[Table, ...]:
        leaky = np.full_like(self.truth, np.nan)
        for fitted, tested in holdout.folds(np.arange(len(self.rows))):
            leaky[tested] = self._predict("card", fitted, tested, [k])[0].values
        advice, card, everything = self.held_out.values()
        scores, ranges = [], []
        for target, (name, truth) in enumerate(zip(self.nutrients, self.truth.T, strict=True)):
            predictions = (card[0], self.linear, leaky, advice[0], everything[0])
            count = int(np.count_nonzero(~np.isnan(truth)))
            scores.append((name, count, *(rounded(r2(truth, each[:, target])) for each in predictions)))
            shares = (coverage(truth, *each[1:, :, target]) for each in (card, advice, everything))
            ranges.append((name, *map(rounded, shares)))
        r2_columns = ("r2", "r2_mlr", "r2_random_split", "r2_from_taluka", "r2_from_all_values")
        range_columns = ("coverage", "coverage_from_taluka", "coverage_from_all_values")
        return (
            Table("nutrient_scores", ("nutrient", "samples", *r2_columns), tuple(scores)),
            Table("nutrient_ranges", ("nutrient", *range_columns), tuple(ranges)),
        )

    def verdicts(self, risks_in_use: Floats) -> tuple[Verdict, ...]:
        """The risks must beat those in use, and the values the samples' mean, or the range says nothing."""
        verdicts = []
        for name, in_use in zip(MINOR_NUTRIENTS, risks_in_use.T, strict=True):
            if name not in self.nutrients:
                continue
            target = self.nutrients.index(name)
            truth = self.truth[:, target]
            deficient = np.where(np.isnan(truth), np.nan, truth < self.limits[target])
            ours, theirs = np.square([self.risks[:, target], in_use] - deficient)
            errors, spread = np.square([self.held_out["advice"][0, :, target], self.means[:, target]] - truth)
            better = holdout.clearly_less(ours, theirs, self.villages, RISK_MARGIN)
            informative = holdout.clearly_less(errors, spread, self.villages, VALUE_MARGIN)
            scores = rounded(np.nanmean(ours)), rounded(np.nanmean(theirs))
            verdicts.append(Verdict(name, "brier", *scores, better and informative))
        return tuple(verdicts)

    def _predict(self, kind: str, fitted: Rows, tested: Rows, ks: Sequence[int]) -> list[Prediction]:
        knn = regressor(self.rows[fitted], self.nutrients, ks[0])
        return [self._from_others(knn.set_params(n_neighbors=k), self.inputs[kind][tested]) for k in ks]

    def _from_others(self, knn: LocalKNNRegressor, queries: Floats) -> Prediction:
        columns = [VALUES.index(name) for name in self.nutrients]
        given = ~np.isnan(queries[:, columns]).all(axis=0)
        found = (
            np.empty((2, len(queries), len(columns)))
            if given.all()
            else np.array(knn.predict_with_spread(queries))
        )
        for target in np.flatnonzero(given):
            others, alone = queries.copy(), slice(target, target + 1)
            others[:, columns[target]] = np.nan
            found[..., alone] = knn.predict_with_spread(others, alone)
        return Prediction(*found)
