"""The leaf colour chart: a way to time rice's urea by the crop's own colour."""

from collections.abc import Iterable

from msgspec import Struct

from advisory.field import ACRES_PER_HECTARE, Field, Variety
from advisory.plan import Plan, round_kg
from advisory.products import Product


class LeafColourRow(Struct, frozen=True, kw_only=True):
    variety: Variety | None = None
    season: str | None = None
    panel: int
    n_kg_ha: float
    transplanted_from_day: int
    seeded_from_day: int
    source: str


class LeafColourRule(Struct, frozen=True):
    """It replaces the plan's later urea, and never adds to it."""

    from_day: int
    panel: int
    urea_kg: float
    most_urea_kg: float


def leaf_colour_rule(
    field: Field, season: str | None, plan: Plan, urea: Product, rows: Iterable[LeafColourRow]
) -> LeafColourRule | None:
    later_kg = sum(
        each.kg for each in plan.applications if each.product == urea.name and each.when != "basal"
    )
    if field.crop != "rice" or not field.area_acre or not later_kg:
        return None
    row = next(row for row in rows if row.variety in (None, field.variety) and row.season in (None, season))
    urea_kg = row.n_kg_ha * 100 / urea.n_pct * field.area_acre / ACRES_PER_HECTARE
    from_day = row.transplanted_from_day if field.establishment == "transplanted" else row.seeded_from_day
    return LeafColourRule(from_day, row.panel, round_kg(min(urea_kg, later_kg)), round_kg(later_kg))
