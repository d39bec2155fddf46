"""A sample and its advice as one record: a line of jsonl, a row of an export, an answer of the API."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import structs

from advisory.advice import Advice, advise
from advisory.card import PARAMETERS
from advisory.field import Target
from advisory.knowledge import Knowledge
from advisory.plan import Plan
from bot.sheets import wording
from bot.sheets.problems import Problem
from bot.sheets.samples import Sample
from bot.wording.language import Voice

BATCH = 2000

Record = dict[str, Any]


def advised(samples: Iterable[Sample], knowledge: Knowledge) -> Iterator[tuple[Sample, Advice | None]]:
    """Each sample in order, with its advice if it was read and has a district and a crop."""
    remaining = iter(samples)
    while batch := list(islice(remaining, BATCH)):
        advices = iter(advise([each.field for each in batch if not (each.errors or each.gaps)], knowledge))
        for sample in batch:
            yield sample, None if sample.errors or sample.gaps else next(advices)


def record(sample: Sample, advice: Advice | None, knowledge: Knowledge, say: Voice) -> Record:
    """Ready for `msgspec.json.encode`. `say` is a voice of the "sheets" catalog."""
    field = advice.field if advice else sample.field
    dose, plan = (advice.dose, advice.plan) if advice else (None, None)
    reasons = sample.errors or sample.gaps or (() if dose else (Problem("no_dose"),))
    return {
        "row": sample.row,
        "tab": sample.tab or None,
        "status": "refused" if sample.errors else "advised" if dose else "no_plan",
        "sample_id": sample.sample_id,
        "name": sample.name,
        "phone": sample.phone,
        "village": sample.village,
        "sample_date": sample.sample_date,
        "district": field.district,
        "crop": field.crop,
        "area_acre": field.area_acre,
        "errors": [_problem(each, say) for each in reasons],
        "flags": [_problem(each, say) for each in sample.flags],
        "soil": dict(zip(PARAMETERS, structs.astuple(field.card), strict=True)),
        "ratings": advice.ratings if advice else knowledge.ratings.rate(field.card),
        "soil_problems": advice.soil_problems if advice else (),
        "suitability": advice.suitability if advice else None,
        "dose_kg_ha": dict(zip(("n", "p2o5", "k2o"), dose.final, strict=True)) if dose else None,
        "dose_source": dose.publisher if dose else None,
        "dose_row": dose.row_id if dose else None,
        "target": _target(dose.target) if dose and dose.target else None,
        "products": plan.applications if plan else (),
        "cost_rs": plan.cost_rs if plan else None,
        "priced_on": plan.priced_on if plan else None,
        "alternative": _mix(advice.alternative) if advice and advice.alternative else None,
        "unmet": advice.unmet if advice else None,
        "days_from": plan.day_basis if plan else None,
        "estimates": advice.estimates if advice else {},
        "assumptions": {name: getattr(field, name) for name in advice.assumed} if advice else {},
        "knowledge_version": knowledge.version,
    }


def _mix(plan: Plan) -> Record:
    return {"products": plan.applications, "cost_rs": plan.cost_rs, "priced_on": plan.priced_on}


def _target(target: Target) -> Record:
    return {"equation": target.equation, "t_ha": target.t_ha, "manure_credit": target.manure_credit}


def _problem(problem: Problem, say: Voice) -> dict[str, str | None]:
    column = problem.column or problem.name or None
    return {"cause": problem.cause, "column": column, "message": wording.cause(say, problem)}
