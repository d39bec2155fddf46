"""How far an upload's messages have got, with retry and cancel for all of them."""

from fastapi import APIRouter, Request, Response

from bot.desk.officer import RowId, SignedIn, audit
from bot.desk.pages.common import PAGE_ROWS, SETTLE_S, OptionalId, show
from bot.desk.rendering import redirect
from bot.reports.views import Status
from bot.wording.language import N_

router = APIRouter(prefix="/desk/uploads/{upload_id}")


@router.get("/delivery")
async def delivery(
    request: Request,
    officer: SignedIn,
    upload_id: RowId,
    status: Status | None = None,
    after: OptionalId = None,
) -> Response:
    reports, kvk_id = officer.service.reports, officer.kvk_id
    return show(
        request,
        "delivery",
        upload=await reports.uploads.settled(kvk_id, upload_id, SETTLE_S),
        counts=await reports.deliveries.counts(kvk_id, upload_id),
        page=await reports.deliveries.page(kvk_id, upload_id, status, after, PAGE_ROWS),
        status=status,
    )


@router.post("/retry")
async def retry(officer: SignedIn, upload_id: RowId) -> Response:
    count = await officer.service.reports.deliveries.retry(officer.kvk_id, upload_id=upload_id)
    notice = officer.say("Messages queued again: {count}", count=count)
    return redirect(f"/desk/uploads/{upload_id}/delivery", notice, "good" if count else "warn")


@router.post("/cancel")
async def cancel(officer: SignedIn, upload_id: RowId) -> Response:
    count = await officer.service.reports.deliveries.cancel(officer.kvk_id, upload_id=upload_id)
    await audit(officer, N_("Cancelled an upload's messages"), f"#{upload_id} ({count})")
    return redirect(
        f"/desk/uploads/{upload_id}/delivery", officer.say("Messages cancelled: {count}", count=count)
    )
