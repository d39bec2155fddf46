"""The raster: each crop's ranges for the ten factors. The worst factor decides."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import Any, get_args

from msgspec import Struct

from advisory.card import Ratings
from advisory.field import Slope, SoilType
from advisory.suitability.grades import FACTORS, RANK, Factor, Grade, Limit, Side

Values = Sequence[Any]  # one for each of FACTORS; None where unknown

WATER_FACTORS = ("rainfall", "moisture")
KINDS = {"soil_type": SoilType, "slope": Slope}


class Range(Struct, frozen=True, kw_only=True, dict=True):
    """Nested ranges, their limits included. A class with no limit on a side is open on that side."""

    crop: str | None = None  # None: every crop without a row of its own
    factor: Factor
    s3_low: float = -inf
    s2_low: float = -inf
    s1_low: float = -inf
    s1_high: float = inf
    s2_high: float = inf
    s3_high: float = inf
    above_night_c: float | None = None  # for a crop that needs cool nights
    source: str
    departure: str = ""

    def __post_init__(self) -> None:
        if self.factor in KINDS:
            raise ValueError(f"{self.factor} has kinds, not a range")
        if list(self.edges) != sorted(self.edges):
            raise ValueError(f"the {self.factor} limits of {self.crop or 'any crop'} are out of order")

    @property
    def edges(self) -> tuple[float, ...]:
        return self.s3_low, self.s2_low, self.s1_low, self.s1_high, self.s2_high, self.s3_high

    @cached_property
    def expected(self) -> tuple[float | None, float | None, tuple[str, ...]]:
        return None if self.s1_low == -inf else self.s1_low, None if self.s1_high == inf else self.s1_high, ()

    @property
    def ideal(self) -> float:
        low = max(self.s1_low, 0)
        return 2 * low if self.s1_high == inf else (low + self.s1_high) / 2

    def limit(self, value: float, irrigated: bool) -> Limit | None:
        side: Side
        if value < self.s1_low:
            if irrigated and self.factor in WATER_FACTORS:
                return None
            side, in_s2, in_s3 = "low", value >= self.s2_low, value >= self.s3_low
            changeable = self.factor != "temperature"
        elif value > self.s1_high:
            side, in_s2, in_s3 = "high", value <= self.s2_high, value <= self.s3_high
            changeable = self.factor not in ("temperature", "rainfall")
        else:
            return None
        grade: Grade = "S2" if in_s2 else "S3" if in_s3 else "N1" if changeable else "N2"
        return Limit(self.factor, grade, value, side, *self.expected, changeable)


class Kinds(Struct, frozen=True, kw_only=True):
    """The class of each soil type or slope."""

    crop: str | None = None
    factor: Factor
    s1: tuple[str, ...]
    s2: tuple[str, ...] = ()
    s3: tuple[str, ...] = ()
    n2: tuple[str, ...] = ()
    source: str
    departure: str = ""

    def __post_init__(self) -> None:
        if self.factor not in KINDS or sorted(self.kinds) != sorted(get_args(KINDS[self.factor])):
            raise ValueError(f"{self.crop or 'any crop'} must class each {self.factor} once")

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.s1 + self.s2 + self.s3 + self.n2

    @property
    def expected(self) -> tuple[float | None, float | None, tuple[str, ...]]:
        return None, None, self.s1

    @property
    def ideal(self) -> str:
        return self.s1[0]

    def limit(self, value: str, irrigated: bool) -> Limit | None:
        if value in self.s1:
            return None
        grade: Grade = "S2" if value in self.s2 else "S3" if value in self.s3 else "N2"
        return Limit(self.factor, grade, value, "kind", *self.expected)


def nutrient_ranges(ratings: Ratings) -> list[Range]:
    """N, P or K that the card rates under medium is S2, and never worse."""
    ranges = []
    for nutrient in ("n", "p", "k"):
        *_, low = (band for band in ratings.bands[nutrient] if band.rating in ("very_low", "low"))
        ranges.append(Range(factor=nutrient, s1_low=low.end, source=low.source))
    return ranges


class CropRaster:
    """One crop's row of the raster: a rule for each of FACTORS."""

    def __init__(self, crop: str, rules: Iterable[Range | Kinds]) -> None:
        keyed = {(rule.crop, rule.factor): rule for rule in rules}
        if lacking := [name for name in FACTORS if (crop, name) not in keyed and (None, name) not in keyed]:
            raise ValueError(f"{crop} has no limits for {', '.join(lacking)}")
        self.crop = crop
        self.rules = tuple(keyed.get((crop, name)) or keyed[None, name] for name in FACTORS)
        self.ideals = tuple(rule.ideal for rule in self.rules)
        ranges = {rule.factor: rule for rule in self.rules if isinstance(rule, Range)}
        self.ample_mm = ranges["rainfall"].s1_high
        self.above_night_c = ranges["temperature"].above_night_c

    def limits(self, values: Values, irrigated: bool) -> list[Limit]:
        """Worst first."""
        limits = [
            limit
            for rule, value in zip(self.rules, values, strict=True)
            if value is not None and (limit := rule.limit(value, irrigated))
        ]
        limits.sort(key=lambda limit: -RANK[limit.grade])
        return limits

    def grade(self, values: Values, irrigated: bool) -> Grade:
        return next((limit.grade for limit in self.limits(values, irrigated)), "S1")
