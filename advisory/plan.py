"""From a dose to what the farmer buys, and when each part goes on."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cache
from typing import Literal

from msgspec import Struct

from advisory.card import Parameter, Rating
from advisory.dose_table import DayBasis, DoseRow, shares
from advisory.field import ACRES_PER_HECTARE, State
from advisory.mixes import Mix
from advisory.products import Application, Product

SoilProblem = Literal["acid", "sodic", "saline"]

TOLERANCE = 0.05
_PROBLEMS: dict[Rating, SoilProblem] = {
    "acid": "acid",
    "tending_alkaline": "sodic",
    "alkaline": "sodic",
    "slightly_saline": "saline",
    "saline": "saline",
}


class DeficiencyRate(Struct, frozen=True, kw_only=True):
    """`kg_ha` is of the product; for sulphur, which has none, it is of S."""

    nutrient: Parameter
    state: State
    crops: tuple[str, ...] = ()
    product: str | None = None
    kg_ha: float
    source: str


class Plan(Struct, frozen=True):
    applications: tuple[Application, ...]
    day_basis: DayBasis
    cost_rs: float | None = None  # of the NPK products, if all of them have a price
    priced_on: date | None = None  # the date of the oldest of those prices

    def for_plot(self, area_acre: float) -> "Plan":
        hectares = area_acre / ACRES_PER_HECTARE
        scaled = [Application(a.product, round_kg(a.kg * hectares), a.when) for a in self.applications]
        return Plan(
            tuple(scaled), self.day_basis, self.cost_rs and round(self.cost_rs * hectares), self.priced_on
        )

    def totals(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for application in self.applications:
            totals[application.product] = round(totals.get(application.product, 0) + application.kg, 4)
        return totals


def by_stage(applications: Iterable[Application]) -> dict[str, list[Application]]:
    stages: dict[str, list[Application]] = {}
    for application in applications:
        stages.setdefault(application.when, []).append(application)
    return stages


def round_kg(kg: float) -> float:
    """Whole kilos from 10 up, else two figures: 0.2 kg of borax rounded to 1 would poison a small plot."""
    return round(kg) if kg >= 10 else float(f"{kg:.2g}")


@cache
def first_day(when: str) -> int | None:
    start = when.partition("-")[0]
    return 0 if when == "basal" else int(start) if start.isdigit() else None


def soil_problems(ratings: Mapping[Parameter, Rating]) -> tuple[SoilProblem, ...]:
    return tuple([_PROBLEMS[rating] for rating in ratings.values() if rating in _PROBLEMS])


def deficiency_rates(
    deficient: Iterable[Parameter], state: State, crop: str, table: Iterable[DeficiencyRate]
) -> list[DeficiencyRate]:
    """The crop's own rate for each nutrient, or else the state's general one."""
    fitting = [rate for rate in table if rate.state == state and (crop in rate.crops or not rate.crops)]
    best = {rate.nutrient: rate for rate in sorted(fitting, key=lambda rate: bool(rate.crops))}
    return [best[nutrient] for nutrient in deficient]


def sulphur_wanted(
    row: DoseRow, rates: Iterable[DeficiencyRate], problems: Iterable[SoilProblem], gypsum: Product
) -> float:
    """The kg/ha of S that the crop needs beyond its routine gypsum."""
    routine_kg_ha = row.gypsum_kg_ha if _takes_gypsum(problems) else 0
    return max(_sulphur_need(row, rates) - routine_kg_ha * gypsum.s_pct / 100, 0)


def plan_per_hectare(
    npk: Mix,
    row: DoseRow,
    rates: Sequence[DeficiencyRate],
    problems: Iterable[SoilProblem],
    products: Mapping[str, Product],
) -> Plan:
    applications = [
        *npk.applications,
        *_sulphur(_sulphur_need(row, rates), npk, row, problems, products),
        *(Application(rate.product, rate.kg_ha, "basal") for rate in rates if rate.product),
    ]
    if row.manure_t_ha:
        applications.append(Application("FYM", row.manure_t_ha * 1000, "basal"))
    priced_on = min((each.price_date for each in npk.products if each.price_date), default=None)
    return Plan(tuple(sorted(applications, key=_in_time)), row.day_basis, npk.cost_rs, priced_on)


def _sulphur_need(row: DoseRow, rates: Iterable[DeficiencyRate]) -> float:
    return max([row.s_kg_ha, *(rate.kg_ha for rate in rates if rate.product is None)])


def _takes_gypsum(problems: Iterable[SoilProblem]) -> bool:
    """On sodic or saline soil a gypsum figure would be taken for a reclamation rate, which needs a lab."""
    return {"sodic", "saline"}.isdisjoint(problems)


def _sulphur(
    need_kg_ha: float,
    npk: Mix,
    row: DoseRow,
    problems: Iterable[SoilProblem],
    products: Mapping[str, Product],
) -> list[Application]:
    """The crop's routine gypsum, raised to the sulphur that the other products leave wanting."""
    short_kg_ha = need_kg_ha - npk.s_kg_ha
    if short_kg_ha <= need_kg_ha * TOLERANCE:
        short_kg_ha = 0
    if _takes_gypsum(problems):
        carrier, routine_kg_ha, split = products["gypsum"], row.gypsum_kg_ha, shares(row.gypsum_split)
    else:
        carrier, routine_kg_ha, split = products["sulphur 90%"], 0.0, {"basal": 1.0}
    kg_ha = max(routine_kg_ha, short_kg_ha * 100 / carrier.s_pct)
    return [Application(carrier.name, kg_ha * share, when) for when, share in split.items() if kg_ha]


def _in_time(application: Application) -> float:
    """A stage known only by name comes after every dated split of its crop."""
    day = first_day(application.when)
    return math.inf if day is None else day
