"""What the soils of each village lack."""

from fastapi import APIRouter, Request, Response

from bot.desk.officer import SignedIn
from bot.desk.pages.common import PAGE_ROWS, OptionalId, show
from bot.reports.villages import summary
from bot.sheets.cells import MAX_CELL_CHARS

router = APIRouter()


@router.get("/desk/villages")
async def villages(
    request: Request, officer: SignedIn, q: str = "", upload: OptionalId = None, after: OptionalId = None
) -> Response:
    whole, page = await officer.service.read(
        summary, officer.kvk_id, upload, q[:MAX_CELL_CHARS], after or 0, PAGE_ROWS
    )
    return show(request, "villages", q=q, upload_id=upload, whole=whole, page=page)
