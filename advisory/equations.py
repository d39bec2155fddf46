"""TNAU's target-yield equations. Each holds for one crop, grown one way, on one soil series."""

from math import inf
from typing import Literal

from msgspec import Struct

from advisory.card import Card
from advisory.field import Establishment, Field, PTest, State, Variety, Water

CREDITED_MANURE_T_HA = 12.5

Condition = Literal["water", "variety", "establishment", "sowing_month"]
CONDITIONS: tuple[Condition, ...] = ("water", "variety", "establishment", "sowing_month")


class Equation(Struct, frozen=True, kw_only=True):
    """Each tuple is for N, P2O5 and K2O. An empty condition matches any field."""

    id: str
    state: State
    crop: str
    series: str
    system: str = ""  # such as SRI, which staff must name
    water: tuple[Water, ...]
    variety: tuple[Variety, ...] = ()
    establishment: tuple[Establishment, ...] = ()
    sowing_month: tuple[int, ...] = ()
    p_test: PTest
    lowest_t_ha: float
    highest_t_ha: float
    kg_per_t: tuple[float, ...]
    kg_per_soil_kg: tuple[float, ...]
    manure_credit_kg_ha: tuple[float, ...] = ()
    floor_kg_ha: tuple[float, ...]
    cap_kg_ha: tuple[float, ...] = (inf, inf, inf)
    source: str
    our_rule: str = ""

    @property
    def name(self) -> str:
        return f"{self.series} {self.system}".strip()

    def unmet(self, field: Field) -> Condition | None:
        """The first condition that the field is known to break."""
        for name in CONDITIONS:
            if (allowed := getattr(self, name)) and getattr(field, name) not in (None, *allowed):
                return name
        return None

    def need(self, card: Card, t_ha: float) -> tuple[float, ...]:
        """What the yield takes, less what the soil gives."""
        soil = card.n_kg_ha, card.p_kg_ha, card.k_kg_ha
        terms = zip(self.kg_per_t, self.kg_per_soil_kg, soil, strict=True)
        return tuple(a * t_ha - b * kg_ha for a, b, kg_ha in terms if kg_ha is not None)

    def dose(self, card: Card, t_ha: float, credit_kg_ha: tuple[float, ...]) -> tuple[float, ...]:
        terms = zip(self.need(card, t_ha), credit_kg_ha, self.floor_kg_ha, self.cap_kg_ha, strict=True)
        return tuple(min(max(kg - credit, floor), cap) for kg, credit, floor, cap in terms)
