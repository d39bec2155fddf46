"""What an upload would send, before anything is sent."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta
from math import ceil
from typing import get_args

from sqlalchemy import Connection, bindparam, func, select

from bot.clock import IST
from bot.reports import rows, shared_phones
from bot.reports.context import BATCH_ROWS, PAGE_ROWS, Context
from bot.reports.pusher import CLOSES
from bot.reports.views import NotFound, Page, Route, Totals, UploadRow, Verdict
from bot.sheets import cells
from bot.store import reports as stored
from bot.store.limits import Budget
from bot.store.tables.reports import reports, upload_rows

_COUNT = select(func.count()).where(
    *(each == bindparam(each.name) for each in upload_rows.c["upload_id", "verdict"])
)
_COUNT_AND_PARTS = _COUNT.add_columns(func.sum(upload_rows.c.sms_parts)).where(
    upload_rows.c.route == bindparam("route")
)


class Preview:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def totals(self, kvk_id: int, upload_id: int) -> Totals:
        return await self._context.reader.run(_totals, kvk_id, upload_id)

    async def rows(
        self,
        kvk_id: int,
        upload_id: int,
        verdicts: Collection[Verdict] = (),
        after: int | None = None,
        limit: int = PAGE_ROWS,
    ) -> Page[UploadRow]:
        """In the sheet's order; all of them unless `verdicts` are named."""
        return await self._context.reader.run(self._page, kvk_id, upload_id, verdicts, after, limit)

    async def row(self, kvk_id: int, upload_id: int, row_id: int) -> UploadRow:
        page = await self._context.reader.run(self._page, kvk_id, upload_id, (), None, 1, id=row_id)
        if not page.items:
            raise NotFound
        return page.items[0]

    async def last_day(self, totals: Totals, budget: Budget | None) -> date | None:
        """When the budget would let the last SMS go, behind all that wait. None if it sets no limit."""
        if budget is None or not totals.sms_parts:
            return None
        return await self._context.reader.run(_last_day, totals, budget, self._context.clock())

    def refused(self, kvk_id: int, upload_id: int) -> Iterator[UploadRow]:
        """All of them, for a download. It blocks, so iterate in a thread."""
        after: int | None = 0
        while after is not None:
            with self._context.reader.connect() as connection:
                page = self._page(connection, kvk_id, upload_id, ["refused"], after, BATCH_ROWS)
            yield from page.items
            after = page.next

    def _page(
        self,
        connection: Connection,
        /,
        kvk_id: int,
        upload_id: int,
        verdicts: Collection[Verdict],
        after: int | None,
        limit: int,
        **only: int,
    ) -> Page[UploadRow]:
        upload = rows.upload_of(rows.find_upload(connection, kvk_id, upload_id))
        if upload.status in ("asking", "failed", "discarded"):
            return Page([], None)
        query = (
            select(upload_rows).filter_by(upload_id=upload_id, **only).order_by("position").limit(limit + 1)
        )
        query = query.where(upload_rows.c.position >= (after or 0))
        # One query for each verdict, since no index has several in the sheet's order.
        wanted = [upload_rows.c.verdict == each for each in verdicts] or [upload_rows.c.verdict != "unread"]
        fronts = (row for each in wanted for row in connection.execute(query.where(each)))
        found = sorted(fronts, key=lambda row: row.position)[: limit + 1]
        samples = {row.id: stored.decode_sample(row.sample) for row in found[:limit] if row.sample}
        sendable = {row.id: row.report_id for row in found[:limit] if row.verdict in rows.SENDABLE}
        drafts = [(samples[row_id], report_id) for row_id, report_id in sendable.items()]
        pushes = dict(zip(sendable, rows.pushes(connection, self._context, kvk_id, drafts), strict=True))
        replaced = select(reports).where(reports.c.id.in_(list(sendable.values())))
        earlier = {row.id: stored.sample_of(row) for row in connection.execute(replaced)}
        items = [
            UploadRow(
                id=row.id,
                table_index=row.table_index,
                verdict=row.verdict,
                cells=[
                    (header, cells.text(cell))
                    for header, cell in rows.padded(rows.decode_raw(row.raw), upload, row.table_index)
                ],
                sample=samples[row.id],
                push=pushes.get(row.id),
                report_id=row.report_id,
                earlier=earlier.get(row.report_id) if row.verdict in ("changed", "correction") else None,
            )
            for row in found
            if row.id in samples
        ]
        return Page(items, found[limit].position if found[limit:] else None)


def _totals(connection: Connection, kvk_id: int, upload_id: int) -> Totals:
    """Each count is of one range of an index, which is several times faster than a group."""
    rows.find_upload(connection, kvk_id, upload_id)
    verdicts = Counter[Verdict](dict.fromkeys(get_args(Verdict), 0))
    routes = Counter[Route](dict.fromkeys(get_args(Route), 0))
    sms_parts = 0
    for verdict in get_args(Verdict):
        which = {"upload_id": upload_id, "verdict": verdict}
        if verdict not in rows.TO_SEND:
            verdicts[verdict] = connection.execute(_COUNT, which).scalar_one()
            continue
        for route in get_args(Route):
            count, parts = connection.execute(_COUNT_AND_PARTS, which | {"route": route}).one()
            verdicts[verdict] += count
            routes[route] += count
            sms_parts += parts or 0
    return Totals(dict(verdicts), dict(routes), sms_parts, shared_phones.commonest(connection, upload_id))


def _last_day(connection: Connection, totals: Totals, budget: Budget, now: datetime) -> date:
    waiting = (
        select(func.count(), func.coalesce(func.sum(upload_rows.c.sms_parts), 0))
        .join_from(reports, upload_rows, upload_rows.c.report_id == reports.c.id)
        .where(reports.c.due_at.is_not(None), upload_rows.c.verdict == "filed", upload_rows.c.route == "sms")
    )
    count, parts = connection.execute(waiting).one()
    count, parts, now = count + totals.routes["sms"], parts + totals.sms_parts, now.astimezone(IST)

    def messages_in(allowance: int) -> int:
        return int(allowance * count // parts)

    today = messages_in(budget.left_for_pushes(connection, now.date())) if now.time() < CLOSES else 0
    return now.date() + timedelta(days=ceil(max(0, count - today) / max(1, messages_in(budget.push_parts))))
