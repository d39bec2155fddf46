"""Advice for each sample. Nothing is stored and nothing is sent."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from advisory.knowledge import Knowledge
from bot.api.intake import Calling, File, HowToRead, Reading, Rows, asked, read_body
from bot.api.schemas import SAMPLES, Record, answers
from bot.sheets.records import advised, record
from bot.sheets.samples import Sample, read_fill, sample_of, samples_in
from bot.sheets.tables import corrected, open_sheet
from bot.wording.language import Voice

RECORDS_PER_CHUNK = 500

router = APIRouter()


@router.post("/advice", responses=answers(200, Record, or_list=True), openapi_extra=SAMPLES)
async def advice(request: Request, caller: Calling, how: HowToRead) -> Response:
    """One object gets one record; a list or a file gets a list. A refused row has `errors` and no dose."""
    body, knowledge = await read_body(request, how), await caller.knowledge()
    if isinstance(body, Rows):
        read_fill(how.fill, knowledge)  # a bad one must be refused before the answer starts
        samples: Iterable[Sample] = (
            sample_of(row, knowledge, at, how.fill) for at, row in enumerate(body.rows, 1)
        )
    else:
        samples = await asyncio.to_thread(_samples_in, body, how, knowledge, caller.say)
    records = (record(*each, knowledge, caller.say) for each in advised(samples, knowledge))
    if isinstance(body, Rows) and body.is_single:
        return Response(msgspec.json.encode(next(records)), media_type="application/json")
    return StreamingResponse(_json_list(records), media_type="application/json")


def _samples_in(file: File, how: Reading, knowledge: Knowledge, say: Voice) -> Iterator[Sample]:
    sheet = open_sheet(file.data, file.name, knowledge)
    if how.names or how.units:
        sheet = corrected(sheet, how.names, how.units, knowledge)
    samples = samples_in(sheet, knowledge, how.fill)
    if queries := [asked(say, query) for table in sheet.tables for query in table.layout.queries]:
        raise HTTPException(422, " ".join(queries))
    return samples


def _json_list(records: Iterator[object]) -> Iterator[bytes]:
    """In chunks, so that a long sheet's answer is never in memory whole."""
    yield b"["
    comma = b""
    while chunk := list(islice(records, RECORDS_PER_CHUNK)):
        yield comma + msgspec.json.encode(chunk)[1:-1]
        comma = b","
    yield b"]"
