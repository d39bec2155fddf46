"""One farmer at the counter. The form becomes an upload of one row, and is previewed like any other."""

from collections.abc import Mapping

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace
from starlette.datastructures import UploadFile

from advisory.card import NPK
from bot.desk.officer import SignedIn
from bot.desk.pages import labels
from bot.desk.pages.card_boxes import boxes
from bot.desk.pages.common import show, typed
from bot.desk.rendering import redirect
from bot.dialog.hearing import hear
from bot.dialog.messages import CardRead
from bot.sheets.headers import NAMES, OXIDE_OF
from bot.sheets.samples import sample_of
from bot.wording.language import voice
from bot.wording.notices import unread_card
from bot.wording.tokens import tokenise

router = APIRouter(prefix="/desk/walk-in")


@router.get("")
async def form(request: Request) -> Response:
    return show(request, "walk_in", values={}, problems=[])


@router.post("/card")
async def fill(request: Request, officer: SignedIn) -> Response:
    """Only fills the form in. Nothing is saved, and the file is dropped."""
    file, pasted = (await request.form()).get("file"), (await typed(request)).get("pasted", "")
    if isinstance(file, UploadFile) and file.filename:
        read = await officer.service.cards.read_card(await file.read())
        error = unread_card(voice(officer.language), read.failure or "poor_photo")
    else:
        read = CardRead(tuple(hear(pasted).readings.values()))
        error = officer.say("No values were found. Choose a file, or paste the card's table with its labels.")
    if read.failure or not read.readings:
        return show(request, "walk_in", 422, values={}, problems=[], pasted=pasted, unread=error)
    values = boxes(read.readings, read.ask_unit, officer.knowledge)
    return show(request, "walk_in", values=values, problems=[], values_read=len(read.readings))


@router.post("")
async def take(request: Request, officer: SignedIn) -> Response:
    values, service = await typed(request), officer.service
    record = _record(values)
    sample = sample_of(record, officer.knowledge)
    unusable = (flag for flag in sample.flags if flag.cause in ("bad_date", "word_unused"))
    if problems := [*sample.errors, *(gap for gap in sample.gaps if gap.name == "district"), *unusable]:
        named = [replace(each, column=labels.column(officer.say, each.name)) for each in problems]
        return show(request, "walk_in", 422, values=values, problems=named)
    name = " · ".join(filter(None, (officer.say("Walk-in"), sample.name)))
    upload = await service.reports.uploads.create(officer.kvk_id, name, [record])
    return redirect(f"/desk/uploads/{upload.id}")


def _record(values: Mapping[str, str]) -> dict[str, str]:
    """A number takes the unit chosen for it, unless its box names one."""
    record = {name: values[name] for name in NAMES if values.get(name)}
    for name in record.keys() & {*NPK, "area_acre"}:
        chosen = values.get("area_unit" if name == "area_acre" else "npk_unit", "")
        tokens = tokenise(record[name])
        if any(each.is_number for each in tokens) and not any(
            each.key("unit") or each.key("area") for each in tokens
        ):
            record[name] += " " + dict(labels.units(voice("en"), name)).get(chosen, "")
    return {
        OXIDE_OF.get(name, name) if values.get("oxides") else name: value for name, value in record.items()
    }
