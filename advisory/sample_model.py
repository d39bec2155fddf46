"""A KVK's own soil samples as a model, which gives untested nutrients a value with a range."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import nan
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct, structs

from advisory.card import MINOR_NUTRIENTS, PARAMETERS, Parameter, Ratings
from advisory.field import Field
from advisory.risks import MAX_CACHED, MAX_TALUKA_CHARS, Estimate
from advisory.talukas import match_taluka
from models.holdout import PERCENTS, chance_below, ranged
from models.knn import Floats
from models.local_knn import LocalKNNRegressor

VALUES = (*PARAMETERS, "ca", "mg", "na")  # a row's first columns; latitude, longitude and talukas follow
COORDINATE_WEIGHT = 4.0
POOLING = 2.0

Row = tuple[float | None, ...]
Percentiles = Annotated[tuple[float, ...], Meta(min_length=len(PERCENTS), max_length=len(PERCENTS))]


class Place(Struct, frozen=True):
    """A taluka, or without one a whole district, as the last columns of a row."""

    district: str | None
    taluka: str | None
    point: Row


class SampleModel(Struct, frozen=True, kw_only=True):
    k: Annotated[int, Meta(ge=1)]
    rows: tuple[Row, ...]
    villages: tuple[str, ...]  # of each row
    places: tuple[Place, ...]
    percentiles: dict[Parameter, Percentiles]  # of the held-out errors of each nutrient that it estimates

    def __post_init__(self) -> None:
        widths = {len(row) for row in self.rows} | {len(VALUES) + len(place.point) for place in self.places}
        if len(widths) != 1 or min(widths) < len(VALUES) + 2 or len(self.villages) != len(self.rows):
            raise ValueError("the model's rows, villages and places do not fit together")


class LogScale:
    """Logarithms of all values but pH, which is one. A zero counts as the least value above it."""

    def __init__(self, rows: Floats) -> None:
        values = rows[:, 1 : len(VALUES)]
        least = np.where(values > 0, values, np.inf).min(axis=0)
        self._floors = np.where(np.isfinite(least), least, 1)

    def __call__(self, rows: Floats) -> Floats:
        scaled = rows.copy()
        scaled[:, 1 : len(VALUES)] = np.log(np.maximum(rows[:, 1 : len(VALUES)], self._floors))
        return scaled


def regressor(scaled_rows: Floats, nutrients: Iterable[str], k: int) -> LocalKNNRegressor:
    weights = np.ones(scaled_rows.shape[1])
    weights[len(VALUES) : len(VALUES) + 2] = COORDINATE_WEIGHT
    targets = scaled_rows[:, [VALUES.index(nutrient) for nutrient in nutrients]]
    return LocalKNNRegressor(k, POOLING, weights).fit(scaled_rows, targets)


def deficiency_limit(nutrient: Parameter, ratings: Ratings) -> float:
    band = ratings.bands[nutrient][0]
    return band.below or band.up_to or nan


class SampleLayer:
    """Answers for the districts that its samples came from, or for all if they name none."""

    def __init__(self, model: SampleModel, nutrients: Collection[str], ratings: Ratings) -> None:
        self.model = model
        self._ratings = ratings
        rows = np.array(model.rows, dtype=np.float64)
        self.nutrients = tuple(
            nutrient
            for nutrient in MINOR_NUTRIENTS
            if nutrient in nutrients
            and nutrient in model.percentiles
            and not np.isnan(rows[:, VALUES.index(nutrient)]).all()
        )
        self._scale = LogScale(rows)
        self._regressor = regressor(self._scale(rows), self.nutrients, model.k) if self.nutrients else None
        self._percentiles = np.array([model.percentiles[nutrient] for nutrient in self.nutrients]).T
        self._limits = np.log([deficiency_limit(nutrient, ratings) for nutrient in self.nutrients])
        self._points = {(place.district, place.taluka): place.point for place in model.places}
        self._districts = {place.district for place in model.places} - {None}
        self._nowhere = (None,) * (rows.shape[1] - len(VALUES))
        self._point = lru_cache(MAX_CACHED)(self._find_point)

    def without(self, villages: Collection[str]) -> Self:
        """As if these villages had not been sampled, so that it can be tested on them."""
        model = self.model
        kept = [pair for pair in zip(model.rows, model.villages, strict=True) if pair[1] not in villages]
        if not kept:
            return type(self)(model, (), self._ratings)
        rows, names = zip(*kept, strict=True)
        return type(self)(structs.replace(model, rows=rows, villages=names), self.nutrients, self._ratings)

    def estimate(self, fields: Sequence[Field]) -> list[dict[Parameter, Estimate]]:
        estimates: list[dict[Parameter, Estimate]] = [{} for _ in fields]
        wanted = {position: found for position, field in enumerate(fields) if (found := self._wanted(field))}
        if self._regressor is None or not wanted:
            return estimates
        rows = np.array([self._row(fields[position]) for position in wanted], dtype=np.float64)
        prediction = self._regressor.predict_with_spread(self._scale(rows))
        risks = chance_below(self._limits, prediction, self._percentiles)
        figures = np.dstack([risks, *np.exp(ranged(prediction, self._percentiles)).round(3)]).tolist()
        for (position, nutrients), row in zip(wanted.items(), figures, strict=True):
            estimates[position] = {
                nutrient: Estimate(*each)
                for nutrient, each in zip(self.nutrients, row, strict=True)
                if nutrient in nutrients
            }
        return estimates

    def _wanted(self, field: Field) -> set[Parameter]:
        if field.district and self._districts and field.district not in self._districts:
            return set()
        return set(self.nutrients).difference(field.card.measured())

    def _row(self, field: Field) -> Row:
        off_card = (None,) * (len(VALUES) - len(PARAMETERS))
        taluka = (field.taluka or "")[:MAX_TALUKA_CHARS]
        return (*structs.astuple(field.card), *off_card, *self._point(field.district, taluka))

    def _find_point(self, district: str | None, text: str) -> Row:
        talukas = tuple(taluka for key, taluka in self._points if key == district and taluka)
        taluka = match_taluka(text, talukas) if text and talukas else None
        return self._points.get((district, taluka), self._nowhere)
