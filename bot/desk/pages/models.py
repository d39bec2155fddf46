"""A KVK's own models: train one, read its report, activate it and roll it back."""

from collections.abc import Awaitable
from functools import partial
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Row

from advisory.training.results import Kind
from bot.desk.officer import Admin, RowId
from bot.desk.pages.common import show
from bot.desk.rendering import redirect
from bot.sheets.files import MAX_MB, MAX_ROWS
from bot.store import models
from bot.training import report, words
from bot.training.workshop import MAX_MINUTES, MAX_MODELS, MAX_NAME_CHARS, Audit, Denied, stored
from bot.wording.language import N_

HOME = "/desk/admin/models"
STANDINGS = {
    "in_use": (N_("In use"), "good"),
    "ready": (N_("Better than the model in use"), "good"),
    "not_better": (N_("Not clearly better than the model in use"), ""),
    "outdated": (N_("The model in use has changed. Train again to compare them."), "warn"),
}
DENIALS = {
    **{cause: text for cause, (text, _) in STANDINGS.items()},
    "lab_only": N_("A spectral model is for the lab. Download it, and run `bhumitra predict`."),
    "too_many": N_("A KVK keeps up to {most} models. Delete an old one first."),
    "not_in_use": N_("That model is not the one in use."),
    "held": N_("A model cannot be deleted while it trains, is in use or waits for a rollback."),
}

router = APIRouter(prefix=HOME)
Part = Annotated[str, Form(max_length=MAX_NAME_CHARS)]


@router.get("")
async def listed(request: Request, officer: Admin) -> Response:
    read = officer.service.read
    return show(
        request,
        "models",
        models={row.id: row for row in await read(models.of_kvk, officer.kvk_id)},
        in_use=await read(models.in_use, officer.kvk_id),
        kinds=get_args(Kind),
        label=partial(words.label, officer.say),
        max_mb=MAX_MB,
        max_rows=MAX_ROWS,
    )


@router.post("")
async def upload(officer: Admin, kind: Annotated[Kind, Form()], file: UploadFile | None = None) -> Response:
    if file is None or not file.filename:
        return redirect(HOME, officer.say("Choose a file first."), "bad")
    return await _start(officer, kind, file.filename[:MAX_NAME_CHARS], await file.read())


@router.get("/{model_id}")
async def one(request: Request, officer: Admin, model_id: RowId) -> Response:
    model, say = await officer.service.read(stored, officer.kvk_id, model_id), officer.say
    evaluation = model.outcome and model.outcome.evaluation
    return show(
        request,
        "model",
        model=model,
        report=await run_in_threadpool(report.fragment, say, evaluation) if evaluation else "",
        label=partial(words.label, say),
        unfit=partial(words.unfit, say),
        STANDINGS=STANDINGS,
        DENIALS=DENIALS,
        max_minutes=MAX_MINUTES,
    )


@router.get("/{model_id}/model.json")
async def download(officer: Admin, model_id: RowId) -> Response:
    row = await _trained(officer, model_id, "file")
    await officer.service.writer.run(_audit(officer, N_("Downloaded a model"), row))
    saved_as = {"Content-Disposition": f'attachment; filename="{row.kind}-{row.id}.model.json"'}
    return Response(row.file, media_type="application/json", headers=saved_as)


@router.post("/{model_id}/again")
async def train_again(officer: Admin, model_id: RowId) -> Response:
    row = await _trained(officer, model_id, "file")
    return await _start(officer, row.kind, row.name, row.file)


@router.post("/{model_id}/activate")
async def activate(officer: Admin, model_id: RowId, part: Part = "") -> Response:
    audit = _audit(officer, N_("Activated a model"), await _trained(officer, model_id), part)
    change = officer.service.workshop.activate(officer.kvk_id, model_id, part, audit)
    return await _answer(officer, change, f"{HOME}/{model_id}", officer.say("New advice uses this model."))


@router.post("/{model_id}/roll-back")
async def roll_back(officer: Admin, model_id: RowId, part: Part = "") -> Response:
    audit = _audit(officer, N_("Rolled back a model"), await _trained(officer, model_id), part)
    change = officer.service.workshop.roll_back(officer.kvk_id, model_id, part, audit)
    return await _answer(officer, change, HOME, officer.say("New advice uses the model before it."))


@router.post("/{model_id}/delete")
async def delete(officer: Admin, model_id: RowId) -> Response:
    model = await officer.service.read(stored, officer.kvk_id, model_id)
    audit = _audit(officer, N_("Deleted a model"), model)
    change = officer.service.workshop.delete(officer.kvk_id, model_id, audit)
    return await _answer(officer, change, HOME, officer.say("Deleted a model"))


async def _start(officer: Admin, kind: Kind, name: str, file: bytes) -> Response:
    audit = partial(officer.record, action=N_("Began to train a model"), subject=f"{kind}: {name}")
    try:
        model_id = await officer.service.workshop.start(officer.kvk_id, kind, name, file, audit)
    except Denied as denied:
        return redirect(HOME, officer.say(DENIALS[denied.cause], most=MAX_MODELS), "bad")
    return redirect(f"{HOME}/{model_id}")


async def _answer(officer: Admin, change: Awaitable[None], path: str, done: str) -> Response:
    try:
        await change
    except Denied as denied:
        return redirect(path, officer.say(DENIALS[denied.cause]), "bad")
    return redirect(path, done)


async def _trained(officer: Admin, model_id: int, *columns: str) -> Row[Any]:
    row = await officer.service.read(models.one, model_id, *columns)
    if row is None or row.kvk_id != officer.kvk_id or not row.is_trained:
        raise HTTPException(404)
    return row


def _audit(officer: Admin, action: str, model: Any, part: str = "") -> Audit:
    subject = f"#{model.id} {model.kind} {part}".strip() + f": {model.name}"
    return partial(officer.record, action=action, subject=subject)
