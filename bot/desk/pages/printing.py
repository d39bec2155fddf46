"""Reports on paper: one, or a whole upload as one file."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import ColumnElement, Connection, Row, func, select

from bot.clock import IST
from bot.desk.officer import Officer, RowId, SignedIn
from bot.desk.pages.common import show
from bot.pictures import paper, studio
from bot.reports import rows
from bot.reports.deliveries import link_of
from bot.reports.routes import Addressee, ways
from bot.reports.views import NotFound
from bot.store import links
from bot.store import reports as stored
from bot.store.tables.reports import reports
from bot.wording.language import N_, Language

PAGES_PER_FILE = 100

router = APIRouter(prefix="/desk")


@router.get("/reports/{report_id}/card.pdf")
async def print_report(officer: SignedIn, report_id: RowId) -> Response:
    return await _print(officer, reports.c.id == report_id, 1, N_("Printed a report"), f"report-{report_id}")


@router.get("/uploads/{upload_id}/print")
async def parts(request: Request, officer: SignedIn, upload_id: RowId) -> Response:
    def count(connection: Connection) -> tuple[str, int]:
        upload = rows.find_upload(connection, officer.kvk_id, upload_id)
        query = select(func.count(reports.c.id)).filter_by(upload_id=upload_id)
        return upload.name, connection.execute(query).scalar_one()

    name, total = await officer.service.read(count)
    spans = [(first + 1, min(first + PAGES_PER_FILE, total)) for first in range(0, total, PAGES_PER_FILE)]
    return show(request, "print", upload_id=upload_id, name=name, spans=spans, most=PAGES_PER_FILE)


@router.get("/uploads/{upload_id}/cards.pdf")
async def print_upload(
    officer: SignedIn, upload_id: RowId, part: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    name = f"upload-{upload_id}-part-{part}"
    return await _print(officer, reports.c.upload_id == upload_id, part, N_("Printed an upload"), name)


async def _print(officer: Officer, which: ColumnElement[bool], part: int, action: str, name: str) -> Response:
    service, kvk_id, now = officer.service, officer.kvk_id, officer.service.clock()
    query = stored.WITH_KVK.where(which, reports.c.kvk_id == kvk_id).order_by(reports.c.id)
    query = query.offset((part - 1) * PAGES_PER_FILE).limit(PAGES_PER_FILE)
    found = await service.read(lambda connection: connection.execute(query).all())
    if not found:
        raise NotFound

    def issue(connection: Connection) -> dict[str, str]:
        officer.record(connection, action, f"{name} ({len(found)})")
        return {each: links.issue(connection, kvk_id, each, now) for each in {row.recipient for row in found}}

    codes, bot = await service.writer.run(issue), service.bot_name()
    addressees = [Addressee(kvk_id, row.recipient, row.phone) for row in found]
    routes = await service.read(ways, addressees, ())
    knowledge, today = officer.knowledge, now.astimezone(IST).date()

    def sheet(row: Row[Any], chosen: Language | None) -> paper.Sheet:
        report, link = stored.report_of(row), link_of(codes[row.recipient], bot, now)
        return paper.sheet(report, stored.sample_of(row), link, chosen or report.language, knowledge, today)

    sheets = await run_in_threadpool(list, map(sheet, found, (way.language for way in routes)))
    pdf = await studio.pdf(msgspec.json.encode(sheets).decode())
    headers = {"Content-Disposition": f'attachment; filename="{name}.pdf"', "Cache-Control": "no-store"}
    return Response(pdf, media_type="application/pdf", headers=headers)
