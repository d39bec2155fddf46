"""From a dose to what the farmer buys, and when each part goes on."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from advisory.card import Parameter, Rating
from advisory.dose import Npk
from advisory.dose_table import DayBasis, DoseRow, shares
from advisory.field import ACRES_PER_HECTARE, State
from advisory.products import Product, mix

SoilProblem = Literal["acid", "sodic", "saline"]

WITH_DAP = ("DAP", "urea", "MOP")
WITH_SSP = ("SSP", "urea", "MOP")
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


class Application(Struct, frozen=True):
    """`when` is "basal", a day ("25"), a span of days ("40-45") or a stage with no sourced day."""

    product: str
    kg: float
    when: str


class Plan(Struct, frozen=True):
    applications: tuple[Application, ...]
    day_basis: DayBasis

    def for_plot(self, area_acre: float) -> "Plan":
        hectares = area_acre / ACRES_PER_HECTARE
        scaled = (Application(a.product, round_kg(a.kg * hectares), a.when) for a in self.applications)
        return Plan(tuple(scaled), self.day_basis)

    def totals(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for application in self.applications:
            totals[application.product] = round(totals.get(application.product, 0) + application.kg, 4)
        return totals


def round_kg(kg: float) -> float:
    """Whole kilos from 10 up, else two figures: 0.2 kg of borax rounded to 1 would poison a small plot."""
    return round(kg) if kg >= 10 else float(f"{kg:.2g}")


def first_day(when: str) -> int | None:
    start = when.partition("-")[0]
    return 0 if when == "basal" else int(start) if start.isdigit() else None


def soil_problems(ratings: Mapping[Parameter, Rating]) -> tuple[SoilProblem, ...]:
    return tuple(_PROBLEMS[rating] for rating in ratings.values() if rating in _PROBLEMS)


def deficiency_rates(
    deficient: Iterable[Parameter], state: State, crop: str, table: Iterable[DeficiencyRate]
) -> list[DeficiencyRate]:
    """The crop's own rate for each nutrient, or else the state's general one."""
    fitting = [rate for rate in table if rate.state == state and (crop in rate.crops or not rate.crops)]
    best = {rate.nutrient: rate for rate in sorted(fitting, key=lambda rate: bool(rate.crops))}
    return [best[nutrient] for nutrient in deficient]


def plan_per_hectare(
    dose: Npk,
    row: DoseRow,
    rates: Sequence[DeficiencyRate],
    problems: Iterable[SoilProblem],
    products: Mapping[str, Product],
) -> Plan:
    sulphur_kg_ha = max([row.s_kg_ha, *(rate.kg_ha for rate in rates if rate.product is None)])
    # SSP brings sulphur with its P; it also serves where the N in DAP would overshoot a split.
    choices = (WITH_SSP,) if sulphur_kg_ha and not row.gypsum_kg_ha else (WITH_DAP, WITH_SSP)
    npk = next(filter(None, (split_mix(dose, row, [products[name] for name in names]) for names in choices)))
    applications = [
        *npk,
        *_sulphur(sulphur_kg_ha, npk, row, problems, products),
        *(Application(rate.product, rate.kg_ha, "basal") for rate in rates if rate.product),
    ]
    if row.manure_t_ha:
        applications.append(Application("FYM", row.manure_t_ha * 1000, "basal"))
    return Plan(tuple(sorted(applications, key=_in_time)), row.day_basis)


def split_mix(dose: Npk, row: DoseRow, products: Sequence[Product]) -> list[Application] | None:
    """Each split of the dose in these products, or None where they cannot deliver one of them."""
    splits = [shares(split) for split in (row.n_split, row.p_split, row.k_split)]
    applications = []
    for when in dict.fromkeys(when for split in splits for when in split):
        need = Npk(*(kg * split.get(when, 0) for kg, split in zip(dose, splits, strict=True)))
        amounts = mix(need, products)
        if amounts is None:
            return None
        applications += [Application(product.name, kg, when) for product, kg in amounts.items()]
    return applications


def _sulphur(
    need_kg_ha: float,
    npk: Iterable[Application],
    row: DoseRow,
    problems: Iterable[SoilProblem],
    products: Mapping[str, Product],
) -> list[Application]:
    """The crop's routine gypsum, raised to the sulphur that the other products leave wanting."""
    short_kg_ha = need_kg_ha - sum(a.kg * products[a.product].s_pct / 100 for a in npk)
    if short_kg_ha <= need_kg_ha * TOLERANCE:
        short_kg_ha = 0
    # On sodic or saline soil a gypsum figure would be taken for a reclamation rate, which needs a lab.
    if {"sodic", "saline"} & set(problems):
        carrier, routine_kg_ha, split = products["sulphur 90%"], 0.0, {"basal": 1.0}
    else:
        carrier, routine_kg_ha, split = products["gypsum"], row.gypsum_kg_ha, shares(row.gypsum_split)
    kg_ha = max(routine_kg_ha, short_kg_ha * 100 / carrier.s_pct)
    return [Application(carrier.name, kg_ha * share, when) for when, share in split.items() if kg_ha]


def _in_time(application: Application) -> float:
    """A stage known only by name comes after every dated split of its crop."""
    day = first_day(application.when)
    return math.inf if day is None else day
