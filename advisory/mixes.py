"""Which of the shop's products to buy a dose in: the cheapest sensible mix, and one other."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from math import inf
from typing import Literal

from msgspec import Struct

from advisory.dose import Npk
from advisory.dose_table import DoseRow, shares
from advisory.products import Application, Product, mix

# "have": a product that the farmer has is not used. "shop": the plan needs one that the shop lacks.
Unmet = Literal["have", "shop"]

MAX_PRODUCTS = 4
USUAL = frozenset({"urea", "DAP", "MOP"})
# Our own rules for "sensible": one more product must save 3% of the cost, and bring 10% of the P.
SAVING_PER_PRODUCT = 0.03
SMALLEST_SHARE_OF_P = 0.1


class Mix(Struct, frozen=True, dict=True):
    """For one hectare."""

    applications: tuple[Application, ...]
    products: frozenset[Product]
    cost_rs: float | None

    @cached_property
    def names(self) -> set[str]:
        return {product.name for product in self.products}

    @property
    def p_carriers(self) -> set[str]:
        return {product.name for product in self.products if product.p2o5_pct}


def ways_to_buy(
    dose: Npk,
    row: DoseRow,
    products: Mapping[str, Product],
    have: Collection[str] = (),
    lacking: Collection[str] = (),
    wants_sulphur: bool = False,
) -> tuple[list[Mix], Unmet | None]:
    """Every mix delivers each split exactly. Where the shop's products cannot, we say what could."""
    every = [product for product in products.values() if product.nutrients]
    on_hand = [each for each in every if each.name in have or (each.in_stock and each.name not in lacking)]
    wanted = {product.name for product in every if product.name in have}
    mixes = list(_mixes(dose, row, on_hand, wanted))
    if not mixes:
        return [_cheapest(list(_mixes(dose, row, every, ())))], "shop"
    most_used = max(len(each.names & wanted) for each in mixes)
    best = _cheapest([each for each in mixes if len(each.names & wanted) == most_used])
    # The other way helps most if it does without the same P product, and brings any sulphur needed.
    others = [each for each in mixes if each.names != best.names]
    others = [each for each in others if not each.p_carriers & best.p_carriers] or others
    if wants_sulphur:
        others = [each for each in others if any(product.s_pct for product in each.products)] or others
    return [best, *([_cheapest(others)] if others else [])], "have" if most_used < len(wanted) else None


def _cheapest(mixes: Sequence[Mix]) -> Mix:
    usual_rs = min((each.cost_rs or inf for each in mixes if each.names <= USUAL), default=inf)

    def burden(each: Mix) -> tuple[float, int]:
        return (each.cost_rs or inf) * (1 + SAVING_PER_PRODUCT) ** len(each.products), len(each.products)

    return min((each for each in mixes if (each.cost_rs or inf) <= usual_rs), key=burden)


def _mixes(dose: Npk, row: DoseRow, products: Sequence[Product], wanted: Collection[str]) -> Iterator[Mix]:
    """Up to two compounds, then one straight product for each nutrient. Unpriced ones only fill a gap."""
    products = sorted(
        products, key=lambda each: (each.name not in wanted, -each.nutrients, each.rs_per_kg or inf)
    )
    compounds = [each for each in products if each.nutrients > 1 and (each.rs_per_kg or each.name in wanted)]
    straights = [
        product
        for nutrient in range(3)
        if (
            product := next(
                (each for each in products if each.nutrients == 1 and each.npk_pct[nutrient]), None
            )
        )
    ]
    splits = [shares(split) for split in (row.n_split, row.p_split, row.k_split)]
    needs = {
        when: Npk(*(kg * split.get(when, 0) for kg, split in zip(dose, splits, strict=True)))
        for when in dict.fromkeys(when for split in splits for when in split)
    }
    for count in range(3):
        for chosen in combinations(compounds, count):
            if found := _mix(needs, [*chosen, *straights], dose.p2o5_kg_ha, wanted):
                yield found


def _mix(
    needs: Mapping[str, Npk], products: Sequence[Product], p2o5_kg_ha: float, wanted: Collection[str]
) -> Mix | None:
    applications = []
    totals: dict[Product, float] = {}
    for when, need in needs.items():
        amounts = mix(need, products)
        if amounts is None:
            return None
        for product, kg_ha in amounts.items():
            applications.append(Application(product.name, kg_ha, when))
            totals[product] = totals.get(product, 0) + kg_ha
    smallest = p2o5_kg_ha * SMALLEST_SHARE_OF_P
    if len(totals) > MAX_PRODUCTS or any(
        0 < kg_ha * product.p2o5_pct / 100 < smallest and product.name not in wanted
        for product, kg_ha in totals.items()
    ):
        return None
    cost_rs = sum(kg_ha * (product.rs_per_kg or inf) for product, kg_ha in totals.items())
    return Mix(tuple(applications), frozenset(totals), cost_rs if cost_rs < inf else None)
