"""The desk's first page: take a lab sheet, and list the earlier ones."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from bot.desk.officer import SignedIn
from bot.desk.pages.common import PAGE_ROWS, OptionalId, refusal, show
from bot.desk.rendering import redirect
from bot.sheets.files import MAX_MB, MAX_ROWS
from bot.sheets.problems import SheetError

router = APIRouter()


@router.get("/desk")
async def home(request: Request, officer: SignedIn, after: OptionalId = None) -> Response:
    page = await officer.service.reports.uploads.recent(officer.kvk_id, after, PAGE_ROWS)
    return show(request, "uploads", page=page, max_mb=MAX_MB, max_rows=MAX_ROWS)


@router.post("/desk/uploads")
async def upload(request: Request, officer: SignedIn) -> Response:
    file = (await request.form()).get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        return redirect("/desk", officer.say("Choose a file first."), "bad")
    try:
        created = await officer.service.reports.uploads.create(
            officer.kvk_id, file.filename, await file.read()
        )
    except SheetError as error:
        return redirect("/desk", refusal(officer.say, error), "bad")
    finally:
        await file.close()
    return redirect(f"/desk/uploads/{created.id}")
