"""An upload before it is sent: how it was read, what to mend, and what confirming would send."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from bot.desk.officer import RowId, SignedIn, audit
from bot.desk.pages import columns
from bot.desk.pages.common import PAGE_ROWS, SETTLE_S, OptionalId, show, typed
from bot.desk.rendering import redirect
from bot.reports.views import Choice, Verdict
from bot.wording.language import N_

FILLABLE = ("district", "crop", "language")
PROBLEMS_SHOWN = 5  # of each kind, above the button that confirms

Part = Literal["refused", "changed", "duplicate", "send"]
_VERDICTS: dict[Part, tuple[Verdict, ...]] = {
    "refused": ("refused",),
    "changed": ("changed",),
    "duplicate": ("duplicate",),
    "send": ("new", "correction"),
}

router = APIRouter(prefix="/desk/uploads/{upload_id}")


@router.get("")
async def preview(
    request: Request,
    officer: SignedIn,
    upload_id: RowId,
    only: Annotated[Part | None, Query()] = None,
    after: OptionalId = None,
) -> Response:
    reports, kvk_id = officer.service.reports, officer.kvk_id
    upload = await reports.uploads.settled(kvk_id, upload_id, SETTLE_S)
    if upload.status not in ("ready", "confirmed"):
        return show(request, "reading", upload=upload, columns=columns)
    sizes: dict[Part, int] = {"refused": PROBLEMS_SHOWN, "changed": PROBLEMS_SHOWN, "send": PROBLEMS_SHOWN}
    pages = {
        part: await reports.preview.rows(kvk_id, upload_id, _VERDICTS[part], after, size)
        for part, size in ({only: PAGE_ROWS} if only else sizes).items()
    }
    if only:
        return show(request, "rows", upload=upload, only=only, page=pages[only], columns=columns)
    totals = await reports.preview.totals(kvk_id, upload_id)
    shown = (*pages["send"].items, *pages["changed"].items)  # a row may differ only in what the sheet lacks
    gaps = [{gap.name for gap in row.sample.gaps if gap.cause == "missing"} for row in shown]
    return show(
        request,
        "preview",
        upload=upload,
        totals=totals,
        last_day=await reports.preview.last_day(totals, officer.service.sms.budget),
        pages=pages,
        columns=columns,
        fillable=FILLABLE,
        lacking=[name for name in FILLABLE if gaps and all(name in each for each in gaps)],
    )


@router.post("/columns/{table_index}")
async def correct_columns(
    request: Request, officer: SignedIn, upload_id: RowId, table_index: int
) -> Response:
    answers = (value for name, value in (await typed(request)).items() if name.startswith("answer"))
    names, units = columns.read_answers(answers)
    await officer.service.reports.mending.correct_layout(officer.kvk_id, upload_id, table_index, names, units)
    return redirect(f"/desk/uploads/{upload_id}")


@router.post("/fill")
async def fill(request: Request, officer: SignedIn, upload_id: RowId) -> Response:
    values = {name: value for name, value in (await typed(request)).items() if name in FILLABLE}
    await officer.service.reports.mending.set_fill(officer.kvk_id, upload_id, values)
    return redirect(f"/desk/uploads/{upload_id}")


@router.get("/rows/{row_id}")
async def whole_row(request: Request, officer: SignedIn, upload_id: RowId, row_id: RowId) -> Response:
    reports = officer.service.reports
    row = await reports.preview.row(officer.kvk_id, upload_id, row_id)
    upload = await reports.uploads.get(officer.kvk_id, upload_id)
    return show(request, "row", upload=upload, row=row, columns=columns)


@router.post("/rows/{row_id}")
async def mend(request: Request, officer: SignedIn, upload_id: RowId, row_id: RowId) -> Response:
    reports, say, form = officer.service.reports, officer.say, await typed(request)
    row = await reports.preview.row(officer.kvk_id, upload_id, row_id)
    cells = {at: form[f"cell-{at}"] for at in range(len(row.cells)) if f"cell-{at}" in form}
    await reports.mending.mend(officer.kvk_id, upload_id, row_id, cells)
    if (await reports.preview.row(officer.kvk_id, upload_id, row_id)).verdict == "refused":
        return redirect(
            f"/desk/uploads/{upload_id}/rows/{row_id}", say("The row still has a problem."), "warn"
        )
    return redirect(f"/desk/uploads/{upload_id}", say("Row {row} is mended.", row=str(row.sample.row)))


@router.post("/choose")
async def choose(
    officer: SignedIn,
    upload_id: RowId,
    choice: Annotated[Choice, Form()],
    row_id: Annotated[int | None, Form(ge=1, lt=2**62)] = None,
) -> Response:
    await officer.service.reports.mending.choose(officer.kvk_id, upload_id, choice, row_id)
    return redirect(f"/desk/uploads/{upload_id}")


@router.post("/confirm")
async def confirm(officer: SignedIn, upload_id: RowId) -> Response:
    uploads = officer.service.reports.uploads
    upload = await uploads.get(officer.kvk_id, upload_id)
    await uploads.confirm(officer.kvk_id, upload_id)
    if upload.status == "ready":
        await audit(officer, N_("Confirmed an upload"), f"#{upload.id} {upload.name}")
    return redirect(f"/desk/uploads/{upload_id}/delivery")


@router.post("/discard")
async def discard(officer: SignedIn, upload_id: RowId) -> Response:
    await officer.service.reports.uploads.discard(officer.kvk_id, upload_id)
    return redirect("/desk", officer.say("The upload was discarded. Nothing was sent."))
