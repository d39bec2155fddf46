"""Fertiliser products, and how much of each delivers a need."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from math import inf

from msgspec import Struct

from advisory.dose import Npk

_EXACT_KG_HA = 1e-6


class Product(Struct, frozen=True, kw_only=True, cache_hash=True, dict=True):
    name: str
    n_pct: float = 0
    p2o5_pct: float = 0
    k2o_pct: float = 0
    s_pct: float = 0
    bag_kg: float | None = None
    price_rs: float | None = None  # for one bag
    loose_rs_kg: float | None = None  # where the source names no bag
    price_date: date | None = None
    in_stock: bool = True
    source: str
    price_source: str = ""

    @cached_property
    def npk_pct(self) -> tuple[float, float, float]:
        return self.n_pct, self.p2o5_pct, self.k2o_pct

    @cached_property
    def nutrients(self) -> int:
        return sum(map(bool, self.npk_pct))

    @cached_property
    def rs_per_kg(self) -> float | None:
        return self.price_rs / self.bag_kg if self.price_rs and self.bag_kg else self.loose_rs_kg


class Application(Struct, frozen=True):
    """`when` is "basal", a day ("25"), a span of days ("40-45") or a stage with no sourced day."""

    product: str
    kg: float
    when: str


def mix(need: Npk, products: Sequence[Product]) -> dict[Product, float] | None:
    """Kg/ha of each product, or None where these cannot deliver the need.

    Each is taken in turn, as far as it goes without overshooting any nutrient; so compounds come first.
    """
    n, p2o5, k2o = need
    amounts = {}
    for product in products:
        kg_ha = 100 * min(
            n / product.n_pct if product.n_pct else inf,
            p2o5 / product.p2o5_pct if product.p2o5_pct else inf,
            k2o / product.k2o_pct if product.k2o_pct else inf,
        )
        if kg_ha > _EXACT_KG_HA:
            amounts[product] = kg_ha
            n -= kg_ha * product.n_pct / 100
            p2o5 -= kg_ha * product.p2o5_pct / 100
            k2o -= kg_ha * product.k2o_pct / 100
    return amounts if max(n, p2o5, k2o) < _EXACT_KG_HA else None
