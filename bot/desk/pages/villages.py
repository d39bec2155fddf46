"""What the soils of each village lack."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from advisory.card import PARAMETERS
from bot.desk.officer import SignedIn
from bot.desk.pages.common import PAGE_ROWS, OptionalId, PageRoute, show
from bot.reports.views import Page, Village

router = APIRouter(route_class=PageRoute)


@router.get("/desk/villages")
async def villages(
    request: Request, officer: SignedIn, q: str = "", upload: OptionalId = None, after: OptionalId = None
) -> Response:
    every = await officer.service.reports.farmers.villages(officer.kvk_id, upload)
    found = [village for village in every if q.strip().casefold() in village.name.casefold()]
    start = after or 0
    end = start + PAGE_ROWS
    page = Page(found[start:end], end if found[end:] else None)
    return show(request, "villages", q=q, upload_id=upload, whole=_together(every), page=page)


def _together(villages: Sequence[Village]) -> Village:
    return Village(
        "",
        sum(each.samples for each in villages),
        {name: sum(each.tested[name] for each in villages) for name in PARAMETERS},
        {name: sum(each.lacking[name] for each in villages) for name in PARAMETERS},
    )
