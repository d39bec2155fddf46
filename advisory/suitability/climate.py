"""What a district's monthly normals give a crop. Every constant here is our own rule."""

from functools import lru_cache

from msgspec import Struct

from advisory.field import SoilDepth, SoilType
from advisory.suitability.raster import CropRaster

DAYS_A_MONTH = 30
SOWING_DAY = 15  # we know only the month
FALLOW_LOSS_MM = 50  # what bare soil loses in a month
RAINLESS_MM = 10  # in a month with less, stored water lies too deep for a seed


class Soil(Struct, frozen=True, kw_only=True):
    soil_type: SoilType
    shallow_mm: float
    medium_mm: float
    deep_mm: float
    source: str

    def capacity_mm(self, depth: SoilDepth | None) -> float:
        return (
            self.shallow_mm if depth == "shallow" else self.medium_mm if depth == "medium" else self.deep_mm
        )


class Season(Struct, frozen=True):
    """The normals of one sowing."""

    days: int
    rain_mm: float
    first_month_mm: float
    year_mm: float
    stored_mm: float
    ample_mm: float  # the top of the crop's S1 range: stored water never counts as too much rain
    temperature_c: float

    def water_mm(self, rain_mm: float | None, stored_mm: float | None) -> tuple[float, float]:
        """The water for the whole crop, and for its seedbed. Staff's figures replace the normals."""
        stored = self.stored_mm if stored_mm is None else stored_mm
        if rain_mm is None:
            rain, first_month = min(self.rain_mm, self.year_mm), self.first_month_mm
        else:
            rain, first_month = rain_mm, rain_mm * DAYS_A_MONTH / self.days
        usable = near_seed = stored
        if stored_mm is None:
            usable = min(stored, self.year_mm - self.rain_mm)  # cane has had the whole year's rain already
            near_seed *= 0 if first_month < RAINLESS_MM else min(first_month / FALLOW_LOSS_MM, 1)
        return round(max(rain, min(rain + usable, self.ample_mm))), round(first_month + near_seed)


class Climate(Struct, frozen=True, kw_only=True):
    """January first."""

    district: str
    rain_mm: tuple[float, ...]
    mean_c: tuple[float, ...]
    night_c: tuple[float, ...]
    source: str

    def __post_init__(self) -> None:
        if {len(self.rain_mm), len(self.mean_c), len(self.night_c)} != {12}:
            raise ValueError(f"the climate of {self.district} needs twelve months")

    def season(self, month: int, days: int, capacity_mm: float, raster: CropRaster) -> Season:
        def mean(normals: tuple[float, ...]) -> float:
            return _total(normals, month, SOWING_DAY, SOWING_DAY + days) * DAYS_A_MONTH / days

        temperature_c = mean(self.mean_c)
        if raster.above_night_c is not None:
            temperature_c = max(temperature_c, mean(self.night_c) + raster.above_night_c)
        return Season(
            days=days,
            rain_mm=_total(self.rain_mm, month, 0, SOWING_DAY + days),
            first_month_mm=self.rain_mm[month - 1],
            year_mm=sum(self.rain_mm),
            stored_mm=self.stored_mm(month, capacity_mm),
            ample_mm=raster.ample_mm,
            temperature_c=round(temperature_c, 1),
        )

    def stored_mm(self, month: int, capacity_mm: float) -> float:
        """Over the year before sowing, a wet month adds its surplus and a dry one dries the soil fast."""
        stored = 0.0
        for rain in self.rain_mm[month - 1 :] + self.rain_mm[: month - 1]:
            if rain >= FALLOW_LOSS_MM:
                stored = min(stored + rain - FALLOW_LOSS_MM, capacity_mm)
            else:
                stored *= (rain / FALLOW_LOSS_MM) ** 2
        return stored


@lru_cache(maxsize=50_000)  # every soil of a district shares these sums
def _total(normals: tuple[float, ...], month: int, first_day: int, last_day: int) -> float:
    """Each month counts by its share of the days, which run from the start of `month`."""
    return (
        sum(
            normals[(month - 1 + index) % 12] * (min(last_day, start + DAYS_A_MONTH) - max(first_day, start))
            for index, start in enumerate(range(0, last_day, DAYS_A_MONTH))
        )
        / DAYS_A_MONTH
    )
