"""Sends the reports that wait. The route, the hour and STOP are looked at as each one leaves."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, time, timedelta
from typing import Any

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection, Row, exists

from bot.background import Background
from bot.clock import IST
from bot.courier import Failure
from bot.dialog.messages import Reply
from bot.reports.context import Context
from bot.reports.routes import Addressee, Way, messages, ways
from bot.store import contacts, outbox
from bot.store import reports as stored
from bot.store.contacts import Address, Channel
from bot.store.outbox import LEASE, Draft
from bot.store.tables.reports import reports

log = logging.getLogger(__name__)

OPENS, CLOSES = time(8), time(21)
ROUND_S = 1.0  # a chat gets one report a round, which is Telegram's limit
REPORTS_PER_ROUND = 20  # of Telegram's 30 a second, leaving the rest to live replies
MAX_ATTEMPTS, MAX_BACKOFF_S = 20, 3600  # about eight hours

Push = Callable[[str, str, Reply], Awaitable[Failure | None]]  # the message's id, the address, the message


def in_hours(now: datetime) -> bool:
    return OPENS <= now.astimezone(IST).time() < CLOSES


class Pusher:
    def __init__(self, context: Context, senders: Mapping[Channel, Push], background: Background) -> None:
        self._context = context
        self._senders = senders
        self._background = background
        self._in_flight = 0

    async def keep_pushing(self) -> None:
        while True:
            try:
                await self.push_round()
            except Exception:
                log.exception("The waiting reports cannot be read")
            await asyncio.sleep(ROUND_S)

    async def push_round(self) -> None:
        """Slow sends shrink the next round, so they never take the connections of live replies."""
        if in_hours(self._context.clock()):
            for row, way in await self._context.writer.run(self._lease, REPORTS_PER_ROUND - self._in_flight):
                self._in_flight += 1
                self._background.start(self._push(row, way))

    def _lease(self, connection: Connection, limit: int) -> list[tuple[Row[Any], Way]]:
        now, ahead = self._context.clock(), reports.alias()
        first_for_its_phone = ~exists().where(
            ahead.c.recipient == reports.c.recipient, ahead.c.id < reports.c.id, ahead.c.due_at.is_not(None)
        )
        query = stored.WITH_KVK.where(reports.c.due_at <= now, first_for_its_phone).order_by(reports.c.due_at)
        due = connection.execute(
            query.limit(max(limit, 0)).with_for_update(of=reports, skip_locked=True)
        ).all()
        if not due:
            return []
        found = ways(
            connection, [Addressee(row.kvk_id, row.recipient, row.phone) for row in due], self._senders
        )
        for row, way in zip(due, found, strict=True):
            values = {"leased": True, "due_at": now + LEASE} if way.to else stored.resting("held", way.reason)
            stored.update(connection, row.id, **values)
        return [(row, way) for row, way in zip(due, found, strict=True) if way.to]

    async def _push(self, row: Row[Any], way: Way) -> None:
        assert way.to
        reply = Reply("")
        try:
            (reply,) = await run_in_threadpool(
                messages, [stored.report_of(row)], [way], self._context.knowledge
            )
            message_id = f"report-{row.id}-{row.revision}"
            failure = await self._senders[way.to.channel](message_id, way.to.address, reply)
        except Exception as error:  # left unsettled, it would be tried again after every lease
            log.exception("Report %d could not be pushed", row.id)
            failure = Failure(type(error).__name__)
        finally:
            self._in_flight -= 1
        await self._context.writer.run(self._settle, row, way.to, reply, failure)

    def _settle(
        self, connection: Connection, row: Row[Any], to: Address, reply: Reply, failure: Failure | None
    ) -> None:
        now, attempts = self._context.clock(), row.attempts + 1
        leased = reports.update().filter_by(id=row.id, leased=True)
        release = leased.values(leased=False, due_at=now).returning(reports.c.revision)
        if connection.scalar(release) != row.revision:
            return  # it was corrected or disowned meanwhile
        contact_id = contacts.load(connection, [to], now)[to].contact_id
        stored.update(connection, row.id, attempts=attempts, channel=to.channel)
        if failure is None:
            stored.mark_sent(connection, row.id, to.channel, now)
            outbox.add(connection, [Draft(contact_id, None, reply, None, report_id=row.id)], now)
            return
        log.warning("Report %d, attempt %d: %s", row.id, attempts, failure.reason)
        if failure.permanent and to.channel == "telegram":  # the next round finds another way, or holds it
            contacts.save(connection, contact_id, blocked=True)
            stored.update(connection, row.id, reason="blocked", detail=failure.reason)
        elif failure.permanent or attempts >= MAX_ATTEMPTS:
            reason = "refused" if failure.permanent else "unreachable"
            stored.update(connection, row.id, **stored.resting("failed", reason, failure.reason))
        else:
            wait = failure.retry_after or timedelta(seconds=min(2**row.attempts, MAX_BACKOFF_S))
            stored.update(connection, row.id, reason="unreachable", detail=failure.reason, due_at=now + wait)


def release_leases(connection: Connection, now: datetime) -> None:
    """For a server that is alone and has just started."""
    leased = reports.update().where(reports.c.due_at.is_not(None)).filter_by(leased=True)
    connection.execute(leased.values(leased=False, due_at=now))
