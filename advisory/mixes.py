"""Which of the shop's products to buy a dose in: the cheapest sensible mix, and one other."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, partial
from itertools import combinations
from math import inf
from operator import mul
from typing import Literal

from msgspec import Struct

from advisory.dose import Npk
from advisory.dose_table import DoseRow
from advisory.products import Application, Product, mix

# "have": a product that the farmer has is not used. "shop": the plan needs one that the shop lacks.
Unmet = Literal["have", "shop"]

MAX_PRODUCTS = 4
USUAL = frozenset({"urea", "DAP", "MOP"})
# Our own rules for "sensible": one more product must save 3% of the cost, and bring 10% of the P.
SAVING_PER_PRODUCT = 0.03
SMALLEST_SHARE_OF_P = 0.1


class Mix(Struct, frozen=True):
    """For one hectare."""

    applications: tuple[Application, ...]
    products: frozenset[Product]
    cost_rs: float | None
    s_kg_ha: float


def ways_to_buy(
    dose: Npk,
    row: DoseRow,
    products: Mapping[str, Product],
    have: Collection[str] = (),
    lacking: Collection[str] = (),
    s_kg_ha: float = 0,
) -> tuple[list[Mix], Unmet | None]:
    """Every mix delivers each split exactly. Where the shop's products cannot, we say what could."""
    cheapest = partial(_cheapest, s_kg_ha=s_kg_ha, gypsum=products["gypsum"])
    every = tuple(product for product in products.values() if product.nutrients)
    on_hand = tuple(
        each for each in every if each.name in have or (each.in_stock and each.name not in lacking)
    )
    wanted = frozenset(product for product in every if product.name in have)
    mixes = _mixes(dose, row, on_hand, wanted)
    if not mixes:
        return [cheapest(_mixes(dose, row, every, frozenset()))], "shop"
    used = [len(each.products & wanted) for each in mixes]
    best = cheapest([each for each, count in zip(mixes, used, strict=True) if count == max(used)])
    # The other way helps most if it does without the same P product.
    others = [each for each in mixes if each.products != best.products]
    p_carriers = {product for product in best.products if product.p2o5_pct}
    others = [each for each in others if not each.products & p_carriers] or others
    if s_kg_ha and not best.s_kg_ha:  # for a shop with no gypsum
        others = [each for each in others if each.s_kg_ha] or others
    ways = [best, cheapest(others)] if others else [best]
    return ways, "have" if max(used) < len(wanted) else None


def _cheapest(mixes: Sequence[Mix], s_kg_ha: float, gypsum: Product) -> Mix:
    """The sulphur that a mix leaves wanting is one more product to buy, and counts at gypsum's price."""
    rs_per_kg_s = (gypsum.rs_per_kg or 0) * 100 / gypsum.s_pct

    def outlay_rs(each: Mix) -> float:
        return (each.cost_rs or inf) + max(s_kg_ha - each.s_kg_ha, 0) * rs_per_kg_s

    def burden(each: Mix) -> tuple[float, int]:
        count = len(each.products) + (each.s_kg_ha < s_kg_ha)
        return outlay_rs(each) * (1 + SAVING_PER_PRODUCT) ** count, count

    usual_rs = min((outlay_rs(each) for each in mixes if _is_usual(each.products)), default=inf)
    return min((each for each in mixes if outlay_rs(each) <= usual_rs), key=burden)


def _is_usual(products: Collection[Product]) -> bool:
    return USUAL.issuperset([product.name for product in products])


def _mixes(dose: Npk, row: DoseRow, products: tuple[Product, ...], wanted: frozenset[Product]) -> list[Mix]:
    needs = {when: Npk(*map(mul, dose, parts)) for when, parts in row.npk_shares.items()}
    tried = (_mix(needs, line_up, dose.p2o5_kg_ha, wanted) for line_up in _line_ups(products, wanted))
    return [each for each in tried if each]


@lru_cache(maxsize=1000)
def _line_ups(products: tuple[Product, ...], wanted: frozenset[Product]) -> list[tuple[Product, ...]]:
    """Up to two compounds, then one straight product for each nutrient. Unpriced ones only fill a gap."""
    ranked = sorted(products, key=lambda each: (each not in wanted, -each.nutrients, each.rs_per_kg or inf))
    compounds = [each for each in ranked if each.nutrients > 1 and (each.rs_per_kg or each in wanted)]
    straights = [each for each in ranked if each.nutrients == 1]
    firsts = [next((each for each in straights if each.npk_pct[at]), None) for at in range(3)]
    # The first compound goes on until a nutrient is met, so a second is of use only if it lacks one of them.
    pairs = [
        (first, second)
        for first, second in combinations(compounds, 2)
        if any(has and not also for has, also in zip(first.npk_pct, second.npk_pct, strict=True))
    ]
    return [(*chosen, *filter(None, firsts)) for chosen in [(), *combinations(compounds, 1), *pairs]]


def _mix(
    needs: Mapping[str, Npk], products: Sequence[Product], p2o5_kg_ha: float, wanted: Collection[Product]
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
    if len(totals) > MAX_PRODUCTS:
        return None
    cost_rs = s_kg_ha = 0.0
    for product, kg_ha in totals.items():
        if 0 < kg_ha * product.p2o5_pct / 100 < p2o5_kg_ha * SMALLEST_SHARE_OF_P and product not in wanted:
            return None
        cost_rs += kg_ha * (product.rs_per_kg or inf)
        s_kg_ha += kg_ha * product.s_pct / 100
    return Mix(tuple(applications), frozenset(totals), cost_rs if cost_rs < inf else None, s_kg_ha)
