"""The dose per hectare: a base, adjusted by the soil test, held inside the guard."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from advisory.card import Card, Parameter, Ratings
from advisory.dose_table import DoseRow
from advisory.field import Target
from advisory.rice import RiceRule

GUARD_LOW, GUARD_HIGH = 0.5, 1.5  # of the general dose

# "no_rule" and "rule_out_of_band" say why a learned rule gave way to the general dose.
Basis = Literal["general", "rice_rule", "no_rule", "rule_out_of_band", "target_yield", "officer"]


class Npk(NamedTuple):
    n_kg_ha: float
    p2o5_kg_ha: float
    k2o_kg_ha: float


def npk_of(source: DoseRow | RiceRule) -> Npk:
    return Npk(source.n_kg_ha, source.p2o5_kg_ha, source.k2o_kg_ha)


class Dose(Struct, frozen=True, kw_only=True):
    final: Npk
    base: Npk
    general: Npk
    basis: Basis
    soil_test_pct: tuple[float | None, ...]  # for N, P and K; None where the card has no value
    rule: RiceRule | None = None
    target: Target | None = None  # the field's, while it holds
    row_id: str
    publisher: str

    @property
    def from_soil_test(self) -> bool:
        return any(pct is not None for pct in self.soil_test_pct)


def soil_test_pct(card: Card, ratings: Ratings) -> tuple[float | None, ...]:
    """The share of the base that N, P and K each need. Organic carbon stands in for an untested N."""

    def pct(parameter: Parameter, value: float | None) -> float | None:
        return None if value is None else ratings.band(parameter, value).dose_pct

    nitrogen = pct("oc", card.oc_pct) if card.n_kg_ha is None else pct("n", card.n_kg_ha)
    return nitrogen, pct("p", card.p_kg_ha), pct("k", card.k_kg_ha)


def dose_for(row: DoseRow, pcts: tuple[float | None, ...], *, by_rule: bool, rule: RiceRule | None) -> Dose:
    general = npk_of(row)
    base, basis = _base(general, rule) if by_rule else (general, "general")
    adjusted = Npk(*(kg if pct is None else kg * pct / 100 for kg, pct in zip(base, pcts, strict=True)))
    return Dose(
        final=guard(adjusted, row),
        base=base,
        general=general,
        basis=basis,
        soil_test_pct=pcts,
        rule=rule,
        row_id=row.id,
        publisher=row.publisher,
    )


def officer_ceiling(general: Npk) -> Npk:
    """Our rule: an officer may leave the guard, but a figure past this is taken for a slip of the hand."""
    return Npk(*(max(2 * kg, 60) for kg in general))


def within_ceiling(officer_dose: tuple[float, float, float], general: Npk) -> bool:
    return all(0 <= kg <= most for kg, most in zip(officer_dose, officer_ceiling(general), strict=True))


def overridden(dose: Dose, officer_dose: Npk) -> Dose:
    """An override that was set for another crop's dose may be far too much for this one, and is then void."""
    if within_ceiling(officer_dose, dose.general):
        return replace(dose, final=officer_dose, basis="officer", target=None)
    return dose


def guard(dose: Npk, row: DoseRow) -> Npk:
    held = _in_band(dose, npk_of(row))
    return held._replace(n_kg_ha=min(held.n_kg_ha, row.n_max_kg_ha)) if row.n_max_kg_ha else held


def _in_band(dose: Npk, general: Npk) -> Npk:
    pairs = zip(dose, general, strict=True)
    return Npk(*[min(max(kg, usual * GUARD_LOW), usual * GUARD_HIGH) for kg, usual in pairs])


def _base(general: Npk, rule: RiceRule | None) -> tuple[Npk, Basis]:
    if rule is None:
        return general, "no_rule"
    learned = npk_of(rule)
    return (learned, "rice_rule") if _in_band(learned, general) == learned else (general, "rule_out_of_band")
