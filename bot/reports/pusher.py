"""Sends what no farmer is waiting on a reply for, within the hours and the rate that all of it shares."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable
from datetime import datetime, time, timedelta
from secrets import token_hex
from typing import Any, Protocol

from fastapi.concurrency import run_in_threadpool
from msgspec import Struct, structs
from sqlalchemy import Connection, Row, Table, select

from bot import sending
from bot.background import Background
from bot.clock import IST, system_clock
from bot.dialog.messages import Reply
from bot.reports.context import Context
from bot.sending import Failure, Outgoing, Patience, Senders, Tries
from bot.store import contacts, limits
from bot.store.contacts import Address
from bot.store.outbox import LEASE
from bot.store.tables.followups import followups
from bot.store.tables.reports import reports

log = logging.getLogger(__name__)

OPENS, CLOSES = time(8), time(21)
ROUND_S = 1.0  # a chat gets one push a round, which is Telegram's limit
PUSHES_PER_ROUND = 20  # of Telegram's 30 a second, leaving the rest to live replies
PATIENCE = Patience(max_backoff_s=3600, max_attempts=20)  # about eight hours
TELEGRAM_ATTEMPTS = 6  # about a minute, after which SMS is tried if it can be


class Composed(Struct, frozen=True):
    reply: Reply
    picture: Reply | None = None  # follows through the outbox, once the text is sent


class Attempt(Struct, frozen=True):
    """One send of a row of `reports` or `followups`, which have the same columns for it."""

    table: Table
    row_id: int
    message_id: str
    to: Address
    before: Tries

    def locked(self, connection: Connection) -> Row[Any] | None:
        """The row as it is now. None if it was deleted, or its gateway has reported a failure already."""
        query = select(self.table).filter_by(id=self.row_id, sent_as=self.message_id)
        return connection.execute(query.with_for_update()).first()

    def holds(self, row: Row[Any]) -> bool:
        """Whether the lease is still this attempt's, and not that of a server that took over."""
        return bool(row.leased and row.attempts == self.before.attempts + 1)

    def end(self, connection: Connection, failure: Failure | None) -> Tries:
        tries = self.before.after(failure)
        connection.execute(
            self.table.update().filter_by(id=self.row_id).values(leased=False, **structs.asdict(tries))
        )
        return tries


class Errand(Struct, frozen=True):
    """One leased push."""

    attempt: Attempt
    compose: Callable[[], Composed]
    settle: Callable[[Connection, Composed, Failure | None], None]


Round = dict[Address, Errand]


class Queue(Protocol):
    def lease(self, connection: Connection, limit: int, taken: Round) -> None:
        """Adds up to `limit` errands, for addresses that the round does not have yet."""


def in_hours(now: datetime) -> bool:
    return OPENS <= now.astimezone(IST).time() < CLOSES


def begin(connection: Connection, table: Table, row: Row[Any], to: Address, now: datetime) -> Attempt:
    """Leases a locked row. If it is leased already, the last send was cut off and its outcome is unknown.

    The id is random, as a gateway drops one that it has seen: from before a correction, or a restore.
    """
    if row.attempts and row.sent_as:
        message_id, before = row.sent_as, Tries(row.attempts, row.doubts + row.leased)
    else:
        message_id, before = f"{table.name}-{row.id}-{token_hex(4)}", Tries(0, 0)
    lease = table.update().filter_by(id=row.id).values(leased=True, due_at=now + LEASE)
    connection.execute(lease.values(sent_as=message_id, attempts=before.attempts + 1, doubts=before.doubts))
    return Attempt(table, row.id, message_id, to, before)


def next_try(
    connection: Connection, to: Address, failure: Failure, tries: Tries, now: datetime
) -> datetime | None:
    """None when it is time to give up. When a way has closed, the next round finds another or holds it."""
    if failure.kind != "closed":
        wait = PATIENCE.wait(failure, tries)
        return None if wait is None else now + wait
    if to.channel == "telegram":
        contacts.save(connection, contacts.load(connection, [to], now)[to].contact_id, blocked=True)
    return now


class Pusher:
    def __init__(
        self, context: Context, queues: Iterable[Queue], senders: Senders, background: Background
    ) -> None:
        self._context = context
        self._queues = deque(queues)
        self._senders = senders
        self._background = background
        self._in_flight = 0

    async def keep_pushing(self) -> None:
        while True:
            try:
                await self.push_round(shared=True)
            except Exception:
                log.exception("The waiting pushes cannot be read")
            await asyncio.sleep(ROUND_S)

    async def push_round(self, shared: bool = False) -> None:
        """Slow sends shrink the next round, so they never take the connections of live replies.

        A shared round is skipped if any server has had one within the last second.
        """
        if not in_hours(self._context.clock()):
            return
        self._queues.rotate()  # each goes first in turn
        limit = PUSHES_PER_ROUND - self._in_flight
        taken = await self._context.writer.run(_lease_shared if shared else _lease, (*self._queues,), limit)
        for errand in taken.values():
            self._in_flight += 1
            self._background.start(self._push(errand))

    async def _push(self, errand: Errand) -> None:
        attempt, composed = errand.attempt, Composed(Reply(""))
        try:
            composed = await run_in_threadpool(errand.compose)
            outgoing = Outgoing(attempt.message_id, attempt.to, composed.reply, live=False)
            failure = await sending.send(self._senders, outgoing, attempt.before)
        except Exception as error:  # left unsettled, it would be tried again after every lease
            log.exception("%s could not be composed", attempt.message_id)
            failure = Failure(type(error).__name__)
        finally:
            self._in_flight -= 1
        await sending.record(lambda: self._context.writer.run(errand.settle, composed, failure))


def _lease_shared(connection: Connection, queues: Iterable[Queue], limit: int) -> Round:
    if not limits.round_is_due(connection, system_clock(), timedelta(seconds=ROUND_S)):
        return {}
    if taken := _lease(connection, queues, limit):  # an idle server writes nothing
        limits.note_round(connection, system_clock())
    return taken


def _lease(connection: Connection, queues: Iterable[Queue], limit: int) -> Round:
    taken: Round = {}
    for queue in queues:
        if len(taken) < limit:
            queue.lease(connection, limit - len(taken), taken)
    return taken


def release_leases(connection: Connection, now: datetime) -> None:
    """For a server that is alone and has just started."""
    for table in (reports, followups):
        leased = table.update().where(table.c.due_at.is_not(None)).filter_by(leased=True)
        connection.execute(leased.values(leased=False, due_at=now, doubts=table.c.doubts + 1))
