"""What we know of one field and the crop planned on it."""

from datetime import date
from typing import Literal

from msgspec import Struct

from advisory.card import Card

ACRES_PER_HECTARE = 2.471
ACRES_PER_UNIT = {
    "acre": 1,
    "hectare": ACRES_PER_HECTARE,
    "are": ACRES_PER_HECTARE / 100,
    "guntha": 1 / 40,
    "cent": 1 / 100,
}
SMALLEST_PLOT_ACRE, LARGEST_PLOT_ACRE = 0.01, 2000

State = Literal["TN", "MH"]
Water = Literal["irrigated", "rainfed"]
SoilType = Literal["black", "red", "alluvial", "laterite", "clay", "loam", "sandy"]
Slope = Literal["plain", "gentle", "steep"]
SoilDepth = Literal["shallow", "medium", "deep"]
Variety = Literal["inbred", "hybrid", "white_ponni", "desi", "small", "big"]
Duration = Literal["short", "medium", "long"]
DurationDays = Literal["90-99", "100-109", "110-119", "120-129"]  # from transplanting to harvest
Texture = Literal["clay", "sandy"]
Establishment = Literal["transplanted", "wet_seeded", "dry_seeded"]
YieldBand = Literal["4-5", "5-6", "6-7", "7-9"]
Straw = Literal["retained", "removed"]
PTest = Literal["olsen", "bray"]


class Target(Struct, frozen=True):
    """A yield that staff aim at with one of the equations. It holds for this card alone."""

    equation: str
    t_ha: float
    manure_credit: bool
    card: Card


class Field(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None means unknown. `district` and `crop` are keys of our tables, such as "thanjavur" and "rice"."""

    district: str | None = None
    taluka: str | None = None
    crop: str | None = None
    season: str | None = None  # a name such as "samba"; it stands in for an unknown sowing month
    sowing_month: int | None = None
    water: Water | None = None
    soil_type: SoilType | None = None
    slope: Slope | None = None
    area_acre: float | None = None
    soil_depth: SoilDepth | None = None
    variety: Variety | None = None
    duration: Duration | None = None
    establishment: Establishment | None = None
    ratoon: bool | None = None
    yield_t_ha: YieldBand | None = None
    straw: Straw | None = None
    # Only a KVK's own rice rules use these four.
    duration_days: DurationDays | None = None
    texture: Texture | None = None  # where the soil type does not tell it
    manure: bool | None = None
    low_lying: bool | None = None
    card: Card = Card()
    sampled_on: date | None = None
    planted_on: date | None = None
    stage_dates: tuple[tuple[str, date], ...] = ()  # the farmer's own day for a stage with no sourced one
    have: tuple[str, ...] = ()  # products that the plan should use
    lacking: tuple[str, ...] = ()  # products that the shop does not have
    other_way: bool = False  # buy by the second mix of products, not the cheapest
    officer_dose: tuple[float, float, float] | None = None  # N, P2O5 and K2O in kg/ha, in place of ours
    target: Target | None = None
    # Staff may override the district's normals.
    rain_mm: float | None = None
    temperature_c: float | None = None
    stored_moisture_mm: float | None = None


def yield_band(t_ha: float) -> YieldBand:
    """A yield under 4 t/ha counts as 4-5."""
    return "4-5" if t_ha < 5 else "5-6" if t_ha < 6 else "6-7" if t_ha < 7 else "7-9"
