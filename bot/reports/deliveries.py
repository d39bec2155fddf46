"""Confirmed reports: how far each has got, and the ways to stop one or to help it along."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, get_args

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from advisory.advice import Advice, advise
from advisory.field import Field
from advisory.knowledge import Knowledge
from bot.reports import filing, matching, rows
from bot.reports.context import BATCH_ROWS, PAGE_ROWS, Context
from bot.reports.routes import Addressee, previews, ways
from bot.reports.views import Change, Delivery, LinkCode, NotFound, Page, ReportDetail, Status
from bot.store import links
from bot.store import reports as stored
from bot.store.tables.reports import report_changes, reports, uploads


class Deliveries:
    """Where both ids are optional, naming neither means all of the KVK's reports."""

    def __init__(self, context: Context, bot_name: Callable[[], str | None]) -> None:
        self._context = context
        self._bot_name = bot_name
        self._read, self._write = context.reader.run, context.writer.run

    async def counts(self, kvk_id: int, upload_id: int | None = None) -> dict[Status, int]:
        def count(connection: Connection) -> dict[Status, int]:
            """A range of the index for each, which is counted several times faster than a group."""
            query = select(func.count()).where(_scope(connection, kvk_id, upload_id))
            query = query.where(reports.c.status == bindparam("status"))
            return {
                each: connection.execute(query, {"status": each}).scalar_one() for each in get_args(Status)
            }

        return await self._read(count)

    async def page(
        self,
        kvk_id: int,
        upload_id: int | None = None,
        status: Status | None = None,
        after: int | None = None,
        limit: int = PAGE_ROWS,
    ) -> Page[Delivery]:
        only = [reports.c.status == status] if status else []
        return await self._read(_page, kvk_id, upload_id, after, limit, *only)

    def export(
        self, kvk_id: int, upload_id: int | None = None, village: str | None = None
    ) -> Iterator[Delivery]:
        """All of them, a batch at a time. It blocks, so iterate in a thread."""
        only = [] if village is None else [reports.c.village_key == matching.key(village)]
        after: int | None = 0
        while after is not None:
            with self._context.reader.connect() as connection:
                page = _page(connection, kvk_id, upload_id, after, BATCH_ROWS, *only)
            yield from page.items
            after = page.next

    async def get(self, kvk_id: int, report_id: int) -> ReportDetail:
        def detail(connection: Connection) -> ReportDetail:
            row, context = find_report(connection, kvk_id, report_id), self._context
            way = ways(connection, [Addressee(kvk_id, row.recipient, row.phone)], context.channels)
            knowledge = context.kvk_knowledge.get(connection, kvk_id)
            (push,) = previews([report := stored.report_of(row)], way, knowledge)
            history = (
                select(report_changes).filter_by(report_id=report_id).order_by(report_changes.c.id.desc())
            )
            changes = [
                Change(
                    each.kind,
                    each.reason,
                    each.author,
                    msgspec.json.decode(each.before, type=Field),
                    each.created_at,
                )
                for each in connection.execute(history)
            ]
            return ReportDetail(delivery_of(row), advice_for(report.field, knowledge), push, changes)

        return await self._read(detail)

    async def retry(self, kvk_id: int, *, upload_id: int | None = None, report_id: int | None = None) -> int:
        """Queues the failed and held that have a route, and a cancelled one if named. Says how many."""
        statuses: tuple[Status, ...] = ("failed", "held", "cancelled") if report_id else ("failed", "held")

        def requeue(connection: Connection, batch: list[Row[Any]]) -> int:
            addressees = [Addressee(kvk_id, row.recipient, row.phone) for row in batch]
            found = ways(connection, addressees, self._context.channels)
            again = [
                (row, way)
                for row, way in zip(batch, found, strict=True)
                if way.to or row.status == "cancelled"
            ]
            for row, way in again:
                stored.update(connection, row.id, **filing.queued(way, self._context.clock()))
            return len(again)

        return await self._in_batches(kvk_id, upload_id, report_id, statuses, requeue)

    async def cancel(self, kvk_id: int, *, upload_id: int | None = None, report_id: int | None = None) -> int:
        """Stops what has not left, and says how many. An upload's rows that are not yet reports stay rows."""

        def cancel(connection: Connection, batch: list[Row[Any]]) -> int:
            named = reports.update().where(reports.c.id.in_([row.id for row in batch]))
            return connection.execute(named.values(**stored.resting("cancelled"))).rowcount

        if upload_id is not None:
            halt = (
                uploads.update()
                .filter_by(id=upload_id, kvk_id=kvk_id, status="sending")
                .values(status="ready")
            )
            await self._write(lambda connection: connection.execute(halt).rowcount)
        return await self._in_batches(kvk_id, upload_id, report_id, ("waiting", "held", "failed"), cancel)

    async def link_code(self, kvk_id: int, report_id: int) -> LinkCode:
        """Whoever uses it first gets this KVK's reports for the report's phone. It cannot be shown again."""
        now = self._context.clock()

        def issue(connection: Connection) -> str:
            return links.reissue(
                connection, kvk_id, find_report(connection, kvk_id, report_id).recipient, now
            )

        return link_of(await self._write(issue), self._bot_name(), now)

    async def _in_batches(
        self,
        kvk_id: int,
        upload_id: int | None,
        report_id: int | None,
        statuses: tuple[Status, ...],
        work: Callable[[Connection, list[Row[Any]]], int],
    ) -> int:
        def some(connection: Connection, status: Status, after: int) -> tuple[int, int]:
            query = select(reports).filter_by(status=status, leased=False).where(reports.c.id > after)
            query = query.where(_scope(connection, kvk_id, upload_id, report_id)).order_by("id")
            batch = list(connection.execute(query.limit(BATCH_ROWS)))
            return (batch[-1].id, work(connection, batch)) if batch else (0, 0)

        total = 0
        for status in statuses:
            after = -1
            while after:
                after, count = await self._write(some, status, after)
                total += count
        return total


def find_report(connection: Connection, kvk_id: int, report_id: int) -> Row[Any]:
    if row := connection.execute(
        stored.WITH_KVK.where(reports.c.id == report_id, reports.c.kvk_id == kvk_id)
    ).first():
        return row
    raise NotFound


def delivery_of(row: Row[Any]) -> Delivery:
    plain = {name: getattr(row, name) for name in Delivery.__struct_fields__ if name != "sample"}
    return Delivery(sample=stored.sample_of(row), **plain)


def link_of(code: str, bot_name: str | None, issued_at: datetime) -> LinkCode:
    return LinkCode(code, bot_name and f"https://t.me/{bot_name}?start={code}", issued_at + links.CODE_LASTS)


def advice_for(field: Field, knowledge: Knowledge) -> Advice | None:
    return advise([field], knowledge)[0] if field.district and field.crop else None


def _scope(
    connection: Connection, kvk_id: int, upload_id: int | None, report_id: int | None = None
) -> ColumnElement[bool]:
    if report_id is not None:
        return reports.c.id == int(find_report(connection, kvk_id, report_id).id)
    if upload_id is not None:
        return reports.c.upload_id == int(rows.find_upload(connection, kvk_id, upload_id).id)
    return reports.c.kvk_id == kvk_id


def _page(
    connection: Connection,
    kvk_id: int,
    upload_id: int | None,
    after: int | None,
    limit: int,
    *only: ColumnElement[bool],
) -> Page[Delivery]:
    query = select(reports).where(_scope(connection, kvk_id, upload_id), reports.c.id > (after or 0), *only)
    found = connection.execute(query.order_by("id").limit(limit + 1)).all()
    return Page([delivery_of(row) for row in found[:limit]], found[limit - 1].id if found[limit:] else None)
