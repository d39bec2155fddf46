"""Fertiliser products, and how much of each delivers a need."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from advisory.dose import Npk

_EXACT_KG_HA = 1e-6


class Product(Struct, frozen=True, kw_only=True, cache_hash=True):
    name: str
    n_pct: float = 0
    p2o5_pct: float = 0
    k2o_pct: float = 0
    s_pct: float = 0
    bag_kg: float | None = None
    price_rs: float | None = None  # for one bag
    price_date: date | None = None
    source: str
    price_source: str = ""

    @property
    def npk_pct(self) -> tuple[float, float, float]:
        return self.n_pct, self.p2o5_pct, self.k2o_pct


def mix(need: Npk, products: Sequence[Product]) -> dict[Product, float] | None:
    """Kg/ha of each product, or None where these cannot deliver the need.

    Each is taken in turn, as far as it goes without overshooting any nutrient; so compounds come first.
    """
    left, amounts = list(need), {}
    for product in products:
        kg_ha = min(kg * 100 / pct for kg, pct in zip(left, product.npk_pct, strict=True) if pct)
        if kg_ha > _EXACT_KG_HA:
            amounts[product] = kg_ha
            left = [kg - kg_ha * pct / 100 for kg, pct in zip(left, product.npk_pct, strict=True)]
    return amounts if max(left) < _EXACT_KG_HA else None
