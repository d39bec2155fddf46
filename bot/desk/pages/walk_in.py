"""One farmer at the counter. The form becomes an upload of one row, and is previewed like any other."""

from collections.abc import Mapping

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from advisory.card import NPK
from bot.desk.officer import SignedIn
from bot.desk.pages import labels
from bot.desk.pages.common import PageRoute, show, typed
from bot.desk.rendering import redirect
from bot.sheets.headers import NAMES
from bot.sheets.samples import sample_of
from bot.wording.language import voice

_OXIDES = {"p": "p2o5", "k": "k2o"}

router = APIRouter(prefix="/desk/walk-in", route_class=PageRoute)


@router.get("")
async def form(request: Request) -> Response:
    return show(request, "walk_in", values={}, problems=[])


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
    """Each number takes the unit chosen for it, as a cell of a sheet may."""
    record = {name: values[name] for name in NAMES if values.get(name)}
    for name in record.keys() & {*NPK, "area_acre"}:
        chosen = values.get("area_unit" if name == "area_acre" else "npk_unit", "")
        if record[name][-1].isdigit():
            record[name] += " " + dict(labels.units(voice("en"), name)).get(chosen, "")
    return {
        _OXIDES.get(name, name) if values.get("oxides") else name: value for name, value in record.items()
    }
