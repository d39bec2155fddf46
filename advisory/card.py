"""The soil card: twelve values in our inside units, and their ratings."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from math import inf, nextafter
from typing import Literal, Self, get_args

from msgspec import Struct, structs

from advisory.tables import read_table

Parameter = Literal["ph", "ec", "oc", "n", "p", "k", "s", "zn", "b", "fe", "mn", "cu"]
Rating = Literal[
    "very_low", "low", "medium", "moderately_high", "high", "very_high",
    "deficient", "sufficient",
    "acid", "normal", "tending_alkaline", "alkaline",
    "slightly_saline", "saline",
]  # fmt: skip

PARAMETERS: tuple[Parameter, ...] = get_args(Parameter)
NPK: tuple[Parameter, ...] = ("n", "p", "k")
MINOR_NUTRIENTS: tuple[Parameter, ...] = ("s", "zn", "b", "fe", "mn", "cu")


class Card(Struct, frozen=True, omit_defaults=True):
    """Measured values in the card's own order. N, P and K are elements, never oxides."""

    ph: float | None = None
    ec_ds_m: float | None = None
    oc_pct: float | None = None
    n_kg_ha: float | None = None
    p_kg_ha: float | None = None
    k_kg_ha: float | None = None
    s_mg_kg: float | None = None
    zn_mg_kg: float | None = None
    b_mg_kg: float | None = None
    fe_mg_kg: float | None = None
    mn_mg_kg: float | None = None
    cu_mg_kg: float | None = None

    @classmethod
    def of(cls, values: Mapping[Parameter, float]) -> Self:
        return cls(*map(values.get, PARAMETERS))

    def measured(self) -> dict[Parameter, float]:
        pairs = zip(PARAMETERS, structs.astuple(self), strict=True)
        return {parameter: value for parameter, value in pairs if value is not None}


class Band(Struct, frozen=True, kw_only=True):
    """One class of a rating scheme. It starts where the class before it ends."""

    scheme: str
    parameter: Parameter
    rating: Rating
    below: float | None = None
    up_to: float | None = None
    dose_pct: float = 100
    source: str

    @property
    def end(self) -> float:
        """The least value that lies above this class."""
        if self.below is not None:
            return self.below
        return inf if self.up_to is None else nextafter(self.up_to, inf)


class Ratings:
    """The classes of one scheme, lowest first. What it does not rate keeps the `national` classes."""

    def __init__(self, bands: Iterable[Band], national: "Ratings | None" = None) -> None:
        self.national: Ratings = national or self
        self.bands: dict[Parameter, list[Band]] = {}
        for band in bands:
            self.bands.setdefault(band.parameter, []).append(band)
        self.bands = self.national.bands | self.bands
        self._ends = {parameter: [band.end for band in own] for parameter, own in self.bands.items()}
        for parameter, ends in self._ends.items():
            if ends != sorted(ends) or ends[-1] != inf:
                raise ValueError(f"the ratings of {parameter} must rise to an open top class")

    def band(self, parameter: Parameter, value: float) -> Band:
        return self.bands[parameter][bisect(self._ends[parameter], value)]

    def rate(self, card: Card) -> dict[Parameter, Rating]:
        pairs = zip(PARAMETERS, structs.astuple(card), strict=True)
        return {name: self.band(name, value).rating for name, value in pairs if value is not None}


def load_ratings(scheme: str = "national", national: Ratings | None = None) -> Ratings:
    return Ratings((band for band in read_table("ratings", Band) if band.scheme == scheme), national)
