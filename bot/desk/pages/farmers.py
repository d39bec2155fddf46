"""Finding a farmer, and their cards, advice and messages."""

from fastapi import APIRouter, Request, Response

from bot.desk.officer import RowId, SignedIn
from bot.desk.pages.common import show
from bot.desk.pages.reasoning import explain

router = APIRouter(prefix="/desk/farmers")


@router.get("")
async def search(request: Request, officer: SignedIn, q: str = "") -> Response:
    return show(
        request, "farmers", q=q, found=await officer.service.reports.farmers.search(officer.kvk_id, q)
    )


@router.get("/reports/{report_id}/farmer")
async def of_report(request: Request, officer: SignedIn, report_id: RowId) -> Response:
    farmer = await officer.service.reports.farmers.of_report(officer.kvk_id, report_id)
    return show(request, "farmer", farmer=farmer)


@router.get("/chats/{contact_id}")
async def of_contact(request: Request, officer: SignedIn, contact_id: RowId) -> Response:
    farmer = await officer.service.reports.farmers.of_contact(officer.kvk_id, contact_id)
    return show(request, "farmer", farmer=farmer)


@router.get("/advice/{advice_id}")
async def given_advice(request: Request, officer: SignedIn, advice_id: RowId) -> Response:
    given = await officer.service.reports.farmers.advice(officer.kvk_id, advice_id)
    reasoning = explain(officer.say, given.advice, officer.knowledge)
    return show(request, "advice", given=given, advice=given.advice, reasoning=reasoning)
