"""The chance that an untested nutrient is deficient, from the soil tests of similar villages nearby."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from math import nan
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from msgspec import Struct, structs

from advisory.card import MINOR_NUTRIENTS, Card, Parameter, Ratings
from advisory.field import Field
from advisory.places import District
from advisory.tables import read_table
from advisory.talukas import match_taluka
from models.knn import Floats, PartialKNNRegressor

Level = Literal["low", "medium", "high"]  # for pH: acidic, neutral, alkaline
LEVELS: tuple[Level, ...] = ("low", "medium", "high")

# Our rule: the dashboard's counts do not state their pH limits.
NEUTRAL_PH = (5.5, 8.5)

# Distances in the model. Longer ones score better within a year and worse in the next: docs/nutrients.md.
PER_DEGREE = 20.0
OTHER_TALUKA = 1.4
PER_LEVEL = (1.0, 0.8, 1.2, 1.0, 0.9)  # pH, OC, N, P, K
SAMPLES_EXPONENT = 0.6  # under 1, because the samples of one village repeat each other

MAX_CACHED = 50_000
MAX_TALUKA_CHARS = 100
MIN_SHOWN_WEIGHT = 0.001


class Estimate(Struct, frozen=True, omit_defaults=True):
    """Only a KVK's own model gives a value, and the range that holds the true one 8 times in 10."""

    deficiency_risk: float
    value_mg_kg: float | None = None
    low_mg_kg: float | None = None
    high_mg_kg: float | None = None


class Layer(Protocol):
    """A model that takes over from the area profiles, for the fields and nutrients that it answers."""

    def estimate(self, fields: Sequence[Field]) -> list[dict[Parameter, Estimate]]: ...


class Cell(Struct, frozen=True):
    """A taluka's villages with the same usual classes. From the Soil Health Card dashboard, 2023-25."""

    district: str
    taluka: str
    ph: Level
    oc: Level
    n: Level
    p: Level
    k: Level
    samples: int
    s_deficient_share: float
    zn_deficient_share: float
    b_deficient_share: float
    fe_deficient_share: float
    mn_deficient_share: float
    cu_deficient_share: float

    def deficient_shares(self) -> dict[Parameter, float]:
        return dict(zip(MINOR_NUTRIENTS, structs.astuple(self)[-len(MINOR_NUTRIENTS) :], strict=True))


class Neighbour(Struct, frozen=True):
    cell: Cell
    weight: float  # its share of the estimate


class _Profile(NamedTuple):
    district: str
    taluka: str | None
    levels: tuple[Level | None, ...]


class AreaProfiles:
    def __init__(self, cells: Iterable[Cell], districts: Mapping[str, District], ratings: Ratings) -> None:
        self.cells = tuple(cells)
        self.layers: tuple[Layer, ...] = ()
        self._districts = districts
        self._ratings = ratings
        names: dict[str, set[str]] = {}
        for cell in self.cells:
            names.setdefault(cell.district, set()).add(cell.taluka)
        self._talukas = {district: tuple(sorted(talukas)) for district, talukas in names.items()}
        self._taluka_axes = max(map(len, self._talukas.values()))
        self._match_taluka = lru_cache(MAX_CACHED)(match_taluka)
        self._estimates = tuple(Estimate(percent / 100) for percent in range(101))
        self._cache: dict[_Profile, tuple[Estimate, ...]] = {}

        profiles = [_Profile(c.district, c.taluka, (c.ph, c.oc, c.n, c.p, c.k)) for c in self.cells]
        # With nothing but the district known, all its cells are equally near, so k must reach them all.
        most_cells = np.unique([cell.district for cell in self.cells], return_counts=True)[1].max()
        self.model = PartialKNNRegressor(n_neighbors=int(most_cells)).fit(
            self._points(profiles),
            [list(cell.deficient_shares().values()) for cell in self.cells],
            sample_weight=[cell.samples**SAMPLES_EXPONENT for cell in self.cells],
        )

    def under(self, layers: Iterable[Layer]) -> Self:
        """The same profiles under these layers alone. The last is on top."""
        layered = copy(self)
        layered.layers = tuple(layers)
        return layered

    def estimate(self, fields: Sequence[Field]) -> list[dict[Parameter, Estimate]]:
        """For each field, the risk of each of S, Zn, B, Fe, Mn and Cu that its card lacks."""
        estimates = self._from_cells(fields)
        for layer in self.layers:
            for below, above in zip(estimates, layer.estimate(fields), strict=True):
                below.update(above)
        return estimates

    def _from_cells(self, fields: Sequence[Field]) -> list[dict[Parameter, Estimate]]:
        if strange := {field.district for field in fields} - self._districts.keys():
            raise ValueError(f"the district {strange.pop()!r} is not covered")
        untested = [_untested(field.card) for field in fields]
        profiles = {at: self._profile(fields[at]) for at, nutrients in enumerate(untested) if nutrients}
        risks = self._risks(profiles.values())
        return [
            {nutrient: risks[profiles[at]][column] for column, nutrient in nutrients}
            for at, nutrients in enumerate(untested)
        ]

    def _risks(self, profiles: Iterable[_Profile]) -> dict[_Profile, tuple[Estimate, ...]]:
        """In the order of MINOR_NUTRIENTS. The model sees only the new profiles, all in one call."""
        found = {profile: self._cache.get(profile, ()) for profile in profiles}
        if new := [profile for profile, estimates in found.items() if not estimates]:
            risks = self.model.predict(self._points(new), check_input=False)
            for profile, percents in zip(new, np.rint(risks * 100).astype(int).tolist(), strict=True):
                if len(self._cache) >= MAX_CACHED:
                    self._cache.clear()
                found[profile] = self._cache[profile] = tuple([self._estimates[each] for each in percents])
        return found

    def neighbours(self, field: Field) -> list[Neighbour]:
        """The cells behind a field's estimates, weightiest first. None if layers give every estimate."""
        estimates = self.estimate([field])[0].values()
        if estimates and all(estimate.value_mg_kg is not None for estimate in estimates):
            return []
        (found,) = self.model.neighbourhoods(self._points([self._profile(field)]))
        pairs = sorted(zip(found.weights[0].tolist(), found.rows[0].tolist(), strict=True), reverse=True)
        return [Neighbour(self.cells[row], weight) for weight, row in pairs if weight >= MIN_SHOWN_WEIGHT]

    def talukas(self, district: str) -> tuple[str, ...]:
        return self._talukas.get(district, ())

    def find_taluka(self, district: str, text: str) -> str | None:
        return self._match_taluka(text[:MAX_TALUKA_CHARS], self.talukas(district))

    def _profile(self, field: Field) -> _Profile:
        assert field.district is not None
        card, level = field.card, self._level
        return _Profile(
            field.district,
            self.find_taluka(field.district, field.taluka) if field.taluka else None,
            (
                _ph_level(card.ph),
                level("oc", card.oc_pct),
                level("n", card.n_kg_ha),
                level("p", card.p_kg_ha),
                level("k", card.k_kg_ha),
            ),
        )

    def _level(self, parameter: Parameter, value: float | None) -> Level | None:
        if value is None:
            return None
        rating = self._ratings.band(parameter, value).rating
        return "medium" if rating == "medium" else "low" if rating in ("low", "very_low") else "high"

    def _points(self, profiles: Sequence[_Profile]) -> Floats:
        """Latitude, longitude, the five levels, then an axis for each taluka of the district."""
        first_taluka = 2 + len(PER_LEVEL)
        points = np.zeros((len(profiles), first_taluka + self._taluka_axes))
        for point, (key, taluka, levels) in zip(points, profiles, strict=True):
            district = self._districts[key]
            point[:first_taluka] = [district.lat * PER_DEGREE, district.lon * PER_DEGREE] + [
                nan if level is None else LEVELS.index(level) * step
                for level, step in zip(levels, PER_LEVEL, strict=True)
            ]
            if taluka is None:
                point[first_taluka:] = nan
            else:
                point[first_taluka + self._talukas[key].index(taluka)] = OTHER_TALUKA / 2**0.5
        return points


def load_area_profiles(districts: Mapping[str, District], ratings: Ratings) -> AreaProfiles:
    return AreaProfiles(read_table("area_profiles", Cell), districts, ratings)


def _ph_level(ph: float | None) -> Level | None:
    if ph is None:
        return None
    return "low" if ph < NEUTRAL_PH[0] else "medium" if ph <= NEUTRAL_PH[1] else "high"


def _untested(card: Card) -> list[tuple[int, Parameter]]:
    """The minor nutrients that the card lacks, each with its place in MINOR_NUTRIENTS."""
    values = (card.s_mg_kg, card.zn_mg_kg, card.b_mg_kg, card.fe_mg_kg, card.mn_mg_kg, card.cu_mg_kg)
    return [(at, nutrient) for at, nutrient in enumerate(MINOR_NUTRIENTS) if values[at] is None]
