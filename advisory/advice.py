"""The one advice function. Chat passes one field and a sheet passes thousands."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from advisory.card import Parameter, Rating
from advisory.cultivation import cultivation_of
from advisory.dose import Dose, Npk, dose_for, overridden, soil_test_pct
from advisory.dose_table import DoseRow
from advisory.field import Field, State
from advisory.knowledge import Knowledge
from advisory.plan import Plan, SoilProblem, deficiency_rates, plan_per_hectare, soil_problems
from advisory.risks import Estimate
from advisory.suitability import Suitability

DEFAULT_AREA_ACRE = 1.0


class Advice(Struct, frozen=True, kw_only=True):
    """With no published dose for the field, `dose` and `plan` are None and the KVK must advise."""

    field: Field  # with the assumptions filled in
    assumed: tuple[str, ...]
    ratings: dict[Parameter, Rating]
    soil_problems: tuple[SoilProblem, ...]
    suitability: Suitability
    dose: Dose | None
    plan: Plan | None
    estimates: dict[Parameter, Estimate]
    knowledge_version: str


def advise(fields: Sequence[Field], knowledge: Knowledge) -> list[Advice]:
    """Each field needs a district and a crop. Anything else that is unknown is assumed, and listed."""
    pcts = [soil_test_pct(field.card, knowledge.ratings) for field in fields]
    cultivations = [
        cultivation_of(field, any(pct), knowledge) for field, pct in zip(fields, pcts, strict=True)
    ]
    filled = [
        replace(
            grown.field, card=field.card, area_acre=field.area_acre or DEFAULT_AREA_ACRE, taluka=field.taluka
        )
        for field, grown in zip(fields, cultivations, strict=True)
    ]
    suitabilities = knowledge.land.assess(filled)
    estimates = knowledge.area_profiles.estimate(filled)

    advices = []
    for index, (field, grown) in enumerate(zip(filled, cultivations, strict=True)):
        assert field.district is not None and field.area_acre is not None
        ratings = knowledge.ratings.rate(field.card)
        problems = soil_problems(ratings)
        dose = plan = None
        if grown.row:
            dose = dose_for(grown.row, pcts[index], by_rule=grown.by_rule, rule=grown.rule)
            if field.officer_dose:
                dose = overridden(dose, Npk(*field.officer_dose))
            deficient = tuple(name for name, rating in ratings.items() if rating == "deficient")
            state = knowledge.districts[field.district].state
            plan = _plan(dose.final, grown.row, state, deficient, problems, knowledge).for_plot(
                field.area_acre
            )
        advices.append(
            Advice(
                field=field,
                assumed=(*grown.assumptions, *(() if fields[index].area_acre else ("area_acre",))),
                ratings=ratings,
                soil_problems=problems,
                suitability=suitabilities[index],
                dose=dose,
                plan=plan,
                estimates=estimates[index],
                knowledge_version=knowledge.version,
            )
        )
    return advices


@lru_cache(maxsize=50_000)
def _plan(
    dose: Npk,
    row: DoseRow,
    state: State,
    deficient: tuple[Parameter, ...],
    problems: tuple[SoilProblem, ...],
    knowledge: Knowledge,
) -> Plan:
    rates = deficiency_rates(deficient, state, row.crop, knowledge.deficiency_rates)
    return plan_per_hectare(dose, row, rates, problems, knowledge.products)
