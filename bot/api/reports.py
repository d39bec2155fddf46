"""Reports to farmers: upload samples, check them, confirm, and follow their delivery."""

import asyncio
from typing import Annotated, cast

import msgspec
from fastapi import APIRouter, Header, HTTPException, Query, Request, Response

from bot.api.intake import Caller, Calling, File, HowToRead, asked, read_body
from bot.api.schemas import SAMPLES, Deliveries, Delivery, Row, Rows, Upload, answers
from bot.desk import api_actions
from bot.desk.officer import RowId
from bot.reports import views
from bot.sheets import wording
from bot.sheets.records import advised, record
from bot.store import audit

WAIT_S = 10
PAGE_ROWS = 200
UPLOAD = answers(200, Upload) | {202: answers(200, Upload)[200] | {"description": "Still at work."}}

After = Annotated[int | None, Query(ge=0, lt=2**63, description="The `next` of the page before.")]


router = APIRouter(prefix="/reports")


@router.post("", responses=UPLOAD, openapi_extra=SAMPLES)
async def upload(
    request: Request,
    caller: Calling,
    how: HowToRead,
    confirm: Annotated[
        bool, Query(description="Send the good rows at once, unless there are queries.")
    ] = False,
    idempotency_key: Annotated[str | None, Header(max_length=200, pattern=r"^[ -~]*$")] = None,
) -> Response:
    """Reads the samples. Nothing is sent until you confirm. The same key gives the same upload."""
    if how.names or how.units:
        raise HTTPException(
            422, "Upload without `unit` and `column`, then give them to /reports/{id}/layout."
        )
    body, uploads = await read_body(request, how), caller.service.reports.uploads
    name, source = (body.name, body.data) if isinstance(body, File) else (caller.key.name, body.rows)
    made = await uploads.create(
        caller.key.kvk_id, name, source, fill=how.fill, key=idempotency_key, send=confirm
    )
    await _audit(caller, api_actions.CONFIRMED if confirm else api_actions.UPLOADED, made.id)
    answer = await _described(caller, made.id, WAIT_S)
    if answer.problem:
        raise HTTPException(422, answer.problem)
    return _response(answer)


@router.get("/{id}", responses=UPLOAD)
async def status(caller: Calling, id: RowId) -> Response:
    """Where the upload stands, what confirming would send, and how many reports have arrived."""
    return _response(await _described(caller, id, 0))


@router.get("/{id}/rows", responses=answers(200, Rows))
async def rows(caller: Calling, id: RowId, after: After = None) -> Response:
    """Each row's record, and the exact message that its farmer would get."""
    return _response(await _rows(caller, id, after))


@router.post("/{id}/layout", responses=UPLOAD)
async def answer_queries(caller: Calling, id: RowId, how: HowToRead) -> Response:
    """Says how to read a file's columns. The answers hold for later sheets with like headers and values."""
    reports, kvk_id = caller.service.reports, caller.key.kvk_id
    tables = (await reports.uploads.get(kvk_id, id)).tables
    layouts = {table.layout.fingerprint: index for index, table in enumerate(tables)}
    if len(layouts) != 1 or how.fill or not (how.names or how.units):
        raise HTTPException(
            422, "This takes `unit` or `column`, for a file with one layout. Else use the desk."
        )
    await reports.mending.correct_layout(kvk_id, id, 0, how.names, how.units)
    await _audit(caller, api_actions.ANSWERED, id)
    return _response(await _described(caller, id, WAIT_S))


@router.post("/{id}/confirm", responses=UPLOAD)
async def confirm(caller: Calling, id: RowId) -> Response:
    """Sends the new rows. Confirming again sends nothing more."""
    await caller.service.reports.uploads.confirm(caller.key.kvk_id, id)
    await _audit(caller, api_actions.CONFIRMED, id)
    return _response(await _described(caller, id, WAIT_S))


@router.post("/{id}/cancel", responses=UPLOAD)
async def cancel(caller: Calling, id: RowId) -> Response:
    """Stops the confirmed reports that have not left."""
    await caller.service.reports.deliveries.cancel(caller.key.kvk_id, upload_id=id)
    answer = await _described(caller, id, 0)
    await _audit(caller, api_actions.CANCELLED, id)
    return _response(answer)


@router.get("/{id}/deliveries", responses=answers(200, Deliveries))
async def deliveries(
    caller: Calling, id: RowId, status: views.Status | None = None, after: After = None
) -> Response:
    """How far each confirmed report has got."""
    page = await caller.service.reports.deliveries.page(caller.key.kvk_id, id, status, after, PAGE_ROWS)
    return _response(Deliveries([_delivery(each) for each in page.items], page.next))


async def _described(caller: Caller, upload_id: int, wait_s: float) -> Upload:
    reports, kvk_id, say = caller.service.reports, caller.key.kvk_id, caller.say
    upload = await reports.uploads.settled(kvk_id, upload_id, wait_s)
    totals = await reports.preview.totals(kvk_id, upload_id)
    page = await _rows(caller, upload_id, None)
    return Upload(
        id=upload.id,
        status=upload.status,
        problem=wording.located(say, upload.problem) if upload.problem else None,
        queries=[asked(say, query) for table in upload.tables for query in table.layout.queries],
        columns=[line for table in upload.tables for line in wording.layout_lines(say, table.layout)],
        skipped=[wording.located(say, each) for each in upload.skipped],
        total=upload.total,
        verdicts=totals.verdicts,
        routes=totals.routes,
        sms_parts=totals.sms_parts,
        shared_phones=totals.shared_phones,
        delivery=await reports.deliveries.counts(kvk_id, upload_id),
        rows=page.rows,
        next=page.next,
    )


async def _rows(caller: Caller, upload_id: int, after: int | None) -> Rows:
    knowledge = await caller.knowledge()
    page = await caller.service.reports.preview.rows(caller.key.kvk_id, upload_id, (), after, PAGE_ROWS)
    advices = await asyncio.to_thread(list, advised([row.sample for row in page.items], knowledge))
    records = [
        record(sample, advice, knowledge, caller.say) | {"verdict": row.verdict, "message": row.push}
        for row, (sample, advice) in zip(page.items, advices, strict=True)
    ]
    return Rows(cast("list[Row]", records), page.next)


def _delivery(report: views.Delivery) -> Delivery:
    sample = report.sample
    return Delivery(
        sample.row,
        sample.sample_id,
        sample.phone,
        report.status,
        report.reason,
        report.channel,
        report.sent_at,
    )


async def _audit(caller: Caller, action: str, upload_id: int) -> None:
    service, key = caller.service, caller.key
    await service.writer.run(
        audit.add, key.kvk_id, audit.actor(key.name, "API"), action, f"#{upload_id}", service.clock()
    )


def _response(answer: Upload | Rows | Deliveries) -> Response:
    at_work = isinstance(answer, Upload) and answer.status in ("reading", "sending")
    return Response(msgspec.json.encode(answer), 202 if at_work else 200, media_type="application/json")
