"""Aiming one report at a yield, by one of TNAU's equations for its crop."""

from fastapi import APIRouter, Request, Response

from advisory.equations import Equation
from advisory.targets import equations_for
from bot.desk.officer import Officer, RowId, SignedIn, audit
from bot.desk.pages.common import refusal, show, typed
from bot.desk.pages.reports import PATH
from bot.desk.rendering import redirect
from bot.reports.views import Refused
from bot.sheets.headers import TARGET
from bot.wording import field
from bot.wording.language import N_, Voice, voice

router = APIRouter(prefix=PATH + "/target")


@router.get("")
async def form(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    return await _page(request, officer, report_id, {}, "")


@router.post("")
async def aim(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    values = await typed(request)
    asked = None if "restore" in values else {name: values.get(name, "") for name in TARGET}
    try:
        target = await officer.service.reports.revisions.aim(officer.kvk_id, report_id, asked, officer.name)
    except Refused as error:
        return await _page(request, officer, report_id, values, refusal(officer.say, error))
    if target:
        await audit(
            officer, N_("Set a target yield"), f"#{report_id}: {target.equation} {target.t_ha:g} t/ha"
        )
    else:
        await audit(officer, N_("Restored the computed dose"), f"#{report_id}")
    notice = officer.say("Saved. The farmer will get the new advice.")
    return redirect(PATH.format(report_id=report_id), notice)


async def _page(
    request: Request, officer: Officer, report_id: int, values: dict[str, str], error: str
) -> Response:
    detail = await officer.service.reports.deliveries.get(officer.kvk_id, report_id)
    if not (detail.advice and detail.advice.dose):
        raise Refused("no_dose")
    grown, words = detail.advice.field, voice(officer.language)
    if not values and (target := grown.target):
        values = {
            "soil_series": target.equation,
            "target_yield_t_ha": f"{target.t_ha:g}",
            "manure_credit": "yes" if target.manure_credit else "no",
        }
    equations = sorted(equations_for(grown, officer.knowledge), key=lambda each: bool(each.unmet(grown)))
    return show(
        request,
        "target",
        422 if error else 200,
        detail=detail,
        equations=[(each, _holds_for(words, each), not each.unmet(grown)) for each in equations],
        values=values,
        error=error,
    )


def _holds_for(words: Voice, equation: Equation) -> str:
    facts = [
        field.fact(words, name, value)
        for name in ("water", "variety", "establishment")
        for value in getattr(equation, name)
    ]
    if months := equation.sowing_month:
        facts.append("-".join(words.name("sowing_month", month) for month in (months[0], months[-1])))
    return ", ".join(facts)
