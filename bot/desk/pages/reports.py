"""One sample's report: its reasoning and delivery, a correction, an override and a link to the chat."""

import segno
from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from advisory.dose import officer_ceiling
from advisory.targets import equations_for
from bot.desk.officer import Officer, RowId, SignedIn, audit
from bot.desk.pages import labels
from bot.desk.pages.common import refusal, show, typed
from bot.desk.pages.reasoning import explain
from bot.desk.rendering import redirect
from bot.reports.views import Refused, ReportDetail
from bot.wording.language import N_

PATH = "/desk/farmers/reports/{report_id}"
DOSES = {"n": "N", "p2o5": "P₂O₅", "k2o": "K₂O"}

router = APIRouter(prefix=PATH)


async def _detail(officer: Officer, report_id: int) -> ReportDetail:
    return await officer.service.reports.deliveries.get(officer.kvk_id, report_id)


def _back(report_id: int, notice: str) -> Response:
    return redirect(PATH.format(report_id=report_id), notice)


@router.get("")
async def report(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    detail = await _detail(officer, report_id)
    advice = detail.advice
    reasoning = explain(officer.say, advice, officer.knowledge) if advice else None
    can_aim = advice and advice.dose and equations_for(advice.field, officer.knowledge)
    return show(request, "report", detail=detail, advice=advice, reasoning=reasoning, can_aim=can_aim)


@router.post("/retry")
async def retry(officer: SignedIn, report_id: RowId) -> Response:
    count = await officer.service.reports.deliveries.retry(officer.kvk_id, report_id=report_id)
    return _back(report_id, officer.say("Messages queued again: {count}", count=count))


@router.post("/cancel")
async def cancel(officer: SignedIn, report_id: RowId) -> Response:
    if count := await officer.service.reports.deliveries.cancel(officer.kvk_id, report_id=report_id):
        await audit(officer, N_("Cancelled a report"), f"#{report_id}")
    return _back(report_id, officer.say("Messages cancelled: {count}", count=count))


@router.get("/correct")
async def correction_form(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    detail = await _detail(officer, report_id)
    return show(request, "correct", detail=detail, values=labels.as_typed(detail.delivery.sample), error="")


@router.post("/correct")
async def correct(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    detail, values, say = await _detail(officer, report_id), await typed(request), officer.say
    shown = labels.as_typed(detail.delivery.sample)
    changed = {name: value for name, value in values.items() if value != shown.get(name, value)}
    if "sowing_month" in changed:
        changed["season"] = ""
    try:
        await officer.service.reports.revisions.correct(
            officer.kvk_id, report_id, changed, values.get("reason", ""), officer.name
        )
    except Refused as error:
        named = tuple(replace(each, column=labels.column(say, each.name)) for each in error.problems)
        words = refusal(say, Refused(error.cause, named))
        return show(request, "correct", 422, detail=detail, values=values, error=words)
    await audit(officer, N_("Corrected a report"), f"#{report_id}: {', '.join(changed)}")
    return _back(report_id, say("Saved. The farmer will get the new advice."))


@router.get("/override")
async def override_form(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    return _override_page(request, await _detail(officer, report_id), {}, "")


@router.post("/override")
async def override(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    detail, values = await _detail(officer, report_id), await typed(request)
    try:
        dose = None if "restore" in values else _dose(values)
        await officer.service.reports.revisions.override(
            officer.kvk_id, report_id, dose, values.get("reason", ""), officer.name
        )
    except Refused as error:
        return _override_page(request, detail, values, refusal(officer.say, error))
    if dose:
        await audit(officer, N_("Overrode a dose"), f"#{report_id}: {':'.join(f'{kg:g}' for kg in dose)}")
    else:
        await audit(officer, N_("Restored the computed dose"), f"#{report_id}")
    return _back(report_id, officer.say("Saved. The farmer will get the new advice."))


@router.post("/link")
async def link(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    code = await officer.service.reports.deliveries.link_code(officer.kvk_id, report_id)
    await audit(officer, N_("Made a farmer's link"), f"#{report_id}")
    qr = code.url and segno.make_qr(code.url, error="m").svg_data_uri(scale=8, light="#fff")
    return show(request, "link", detail=await _detail(officer, report_id), code=code, qr=qr)


def _override_page(request: Request, detail: ReportDetail, values: dict[str, str], error: str) -> Response:
    if not (dose := detail.advice and detail.advice.dose):
        raise Refused("no_dose")
    lines = list(zip(DOSES.items(), dose.final, officer_ceiling(dose.general), strict=True))
    status = 422 if error else 200
    return show(request, "override", status, detail=detail, lines=lines, values=values, error=error)


def _dose(values: dict[str, str]) -> tuple[float, float, float]:
    try:
        n, p2o5, k2o = (float(values.get(name, "")) for name in DOSES)
    except ValueError:
        raise Refused("bad_values") from None
    return n, p2o5, k2o
