"""The one advice function. Chat passes one field and a sheet passes thousands."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from advisory.card import Parameter, Rating
from advisory.cultivation import Cultivation, cultivation_of
from advisory.dose import Dose, Npk, dose_for, overridden, soil_test_pct
from advisory.dose_table import DoseRow
from advisory.equations import CREDITED_MANURE_T_HA
from advisory.field import Field, State
from advisory.knowledge import Knowledge
from advisory.mixes import Mix, Unmet, ways_to_buy
from advisory.plan import Plan, SoilProblem, deficiency_rates, plan_per_hectare, soil_problems, sulphur_wanted
from advisory.risks import Estimate
from advisory.suitability import Suitability
from advisory.targets import aimed

DEFAULT_AREA_ACRE = 1.0
_FOR_RICE_RULES = ("yield_t_ha", "straw")


class Advice(Struct, frozen=True, kw_only=True):
    """With no published dose for the field, `dose` and `plan` are None and the KVK must advise."""

    field: Field  # with the assumptions filled in
    assumed: tuple[str, ...]
    ratings: dict[Parameter, Rating]
    soil_problems: tuple[SoilProblem, ...]
    suitability: Suitability
    dose: Dose | None
    plan: Plan | None  # in the cheapest sensible products
    alternative: Plan | None = None
    unmet: Unmet | None = None  # what the plan could not do of the farmer's wishes about products
    estimates: dict[Parameter, Estimate]
    knowledge_version: str


def advise(fields: Sequence[Field], knowledge: Knowledge) -> list[Advice]:
    """Each field needs a district and a crop. Anything else that is unknown is assumed, and listed."""
    pcts = [soil_test_pct(field.card, knowledge.ratings) for field in fields]
    cultivations = [
        cultivation_of(field, any(pct), knowledge) for field, pct in zip(fields, pcts, strict=True)
    ]
    filled = [
        replace(field, area_acre=field.area_acre or DEFAULT_AREA_ACRE, **grown.filled)
        for field, grown in zip(fields, cultivations, strict=True)
    ]
    suitabilities = knowledge.land.assess(filled)
    estimates = knowledge.area_profiles.estimate(filled)

    advices = []
    for index, (field, grown) in enumerate(zip(filled, cultivations, strict=True)):
        ratings = knowledge.ratings.rate(field.card)
        problems = soil_problems(ratings)
        dose = _dose(field, grown, pcts[index], knowledge)
        assumed = grown.assumed if fields[index].area_acre else (*grown.assumed, "area_acre")
        if dose and dose.target:
            assumed = tuple(name for name in assumed if name not in _FOR_RICE_RULES)
        plans, unmet = _plans(field, dose, ratings, problems, knowledge) if dose else ([], None)
        advices.append(
            Advice(
                field=field,
                assumed=assumed,
                ratings=ratings,
                soil_problems=problems,
                suitability=suitabilities[index],
                dose=dose,
                plan=plans[0] if plans else None,
                alternative=plans[1] if plans[1:] else None,
                unmet=unmet,
                estimates=estimates[index],
                knowledge_version=knowledge.version,
            )
        )
    return advices


def _dose(
    field: Field, grown: Cultivation, pcts: tuple[float | None, ...], knowledge: Knowledge
) -> Dose | None:
    if grown.row is None:
        return None
    dose = dose_for(grown.row, pcts, by_rule=grown.by_rule, rule=grown.rule)
    if field.target:
        dose = aimed(dose, field, grown.row, knowledge)
    return overridden(dose, Npk(*field.officer_dose)) if field.officer_dose else dose


def _plans(
    field: Field,
    dose: Dose,
    ratings: dict[Parameter, Rating],
    problems: tuple[SoilProblem, ...],
    knowledge: Knowledge,
) -> tuple[list[Plan], Unmet | None]:
    assert field.district is not None and field.area_acre is not None
    deficient = tuple(name for name, rating in ratings.items() if rating == "deficient")
    state, row = knowledge.districts[field.district].state, knowledge.doses.rows[dose.row_id]
    if dose.target and dose.target.manure_credit:
        row = replace(row, manure_t_ha=CREDITED_MANURE_T_HA)
    plans, unmet = _per_hectare(
        dose.final, row, state, deficient, problems, field.have, field.lacking, knowledge
    )
    if field.other_way:
        plans = plans[::-1]
    return [plan.for_plot(field.area_acre) for plan in plans], unmet


@lru_cache(maxsize=50_000)
def _per_hectare(
    dose: Npk,
    row: DoseRow,
    state: State,
    deficient: tuple[Parameter, ...],
    problems: tuple[SoilProblem, ...],
    have: tuple[str, ...],
    lacking: tuple[str, ...],
    knowledge: Knowledge,
) -> tuple[list[Plan], Unmet | None]:
    rates = deficiency_rates(deficient, state, row.crop, knowledge.deficiency_rates)
    s_kg_ha = sulphur_wanted(row, rates, problems, knowledge.products["gypsum"])
    mixes, unmet = _ways_to_buy(dose, row, have, lacking, s_kg_ha, knowledge)
    return [plan_per_hectare(npk, row, rates, problems, knowledge.products) for npk in mixes], unmet


@lru_cache(maxsize=50_000)
def _ways_to_buy(
    dose: Npk,
    row: DoseRow,
    have: tuple[str, ...],
    lacking: tuple[str, ...],
    s_kg_ha: float,
    knowledge: Knowledge,
) -> tuple[list[Mix], Unmet | None]:
    return ways_to_buy(dose, row, knowledge.products, have, lacking, s_kg_ha)
