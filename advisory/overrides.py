"""What one KVK changes in the shipped knowledge: its shop's prices and stock, and its rating scheme."""

import dataclasses
import hashlib
from datetime import date
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from advisory.card import Ratings, load_ratings
from advisory.knowledge import Knowledge
from advisory.products import Product

Scheme = Literal["national", "mpkv_six_tier"]

# Our own rules, against slips of the hand.
SMALLEST_BAG_KG, LARGEST_BAG_KG = 1, 100
LOWEST_PRICE_RS, HIGHEST_PRICE_RS = 1, 50_000
USUAL_PRICE_RATIO = 1.5


class Price(Struct, frozen=True):
    rs: float  # for one bag
    bag_kg: float
    on: date

    def __post_init__(self) -> None:
        if not LOWEST_PRICE_RS <= self.rs <= HIGHEST_PRICE_RS:
            raise ValueError(f"a bag cannot cost Rs {self.rs}")
        if not SMALLEST_BAG_KG <= self.bag_kg <= LARGEST_BAG_KG:
            raise ValueError(f"a bag cannot weigh {self.bag_kg} kg")


class Overrides(Struct, frozen=True, kw_only=True, omit_defaults=True):
    prices: dict[str, Price] = {}
    out_of_stock: frozenset[str] = frozenset()
    scheme: Scheme = "national"


def for_sale(knowledge: Knowledge) -> dict[str, Product]:
    """The products whose price and stock a KVK sets: those that carry N, P or K."""
    return {name: product for name, product in knowledge.products.items() if product.nutrients}


def applied(base: Knowledge, overrides: Overrides) -> Knowledge:
    """The suitability tree and the area profiles keep the national classes that they were built on."""
    if overrides == Overrides():
        return base
    if unknown := {*overrides.prices, *overrides.out_of_stock} - for_sale(base).keys():
        raise ValueError(f"no such products: {', '.join(sorted(unknown))}")
    digest = hashlib.sha256(msgspec.json.encode(overrides, order="deterministic")).hexdigest()
    return dataclasses.replace(
        base,
        version=f"{base.version}+{digest[:8]}",
        products={name: _product(product, overrides) for name, product in base.products.items()},
        ratings=_ratings(base.ratings, overrides.scheme),
    )


def is_unusual(name: str, price: Price, base: Knowledge) -> bool:
    """Far from the shipped price. A product with none is held against the others, by its nutrients."""
    product, rs_per_kg = base.products[name], price.rs / price.bag_kg
    usual = (
        [product.rs_per_kg]
        if product.rs_per_kg
        else [
            each.rs_per_kg * sum(product.npk_pct) / sum(each.npk_pct)
            for each in for_sale(base).values()
            if each.rs_per_kg
        ]
    )
    return not min(usual) / USUAL_PRICE_RATIO <= rs_per_kg <= max(usual) * USUAL_PRICE_RATIO


def _product(product: Product, overrides: Overrides) -> Product:
    if price := overrides.prices.get(product.name):
        product = replace(
            product, price_rs=price.rs, bag_kg=price.bag_kg, price_date=price.on, price_source="The KVK"
        )
    return replace(product, in_stock=product.name not in overrides.out_of_stock)


def _ratings(national: Ratings, scheme: Scheme) -> Ratings:
    return national if scheme == "national" else load_ratings(scheme, national)
