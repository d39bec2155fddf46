"""Sends what no farmer is waiting on a reply for, within the hours and the rate that all of it shares."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime, time, timedelta
from typing import Protocol

from fastapi.concurrency import run_in_threadpool
from msgspec import Struct
from sqlalchemy import Connection

from bot.background import Background
from bot.clock import IST
from bot.courier import Failure
from bot.dialog.messages import Reply
from bot.reports.context import Context
from bot.store.contacts import Address, Channel
from bot.store.tables.followups import followups
from bot.store.tables.reports import reports

log = logging.getLogger(__name__)

OPENS, CLOSES = time(8), time(21)
ROUND_S = 1.0  # a chat gets one push a round, which is Telegram's limit
PUSHES_PER_ROUND = 20  # of Telegram's 30 a second, leaving the rest to live replies
MAX_ATTEMPTS, MAX_BACKOFF_S = 20, 3600  # about eight hours

Push = Callable[[str, str, Reply], Awaitable[Failure | None]]  # the message's id, the address, the message


class Composed(Struct, frozen=True):
    reply: Reply
    picture: Reply | None = None  # follows through the outbox, once the text is sent


class Errand(Struct, frozen=True):
    """One leased push."""

    message_id: str
    compose: Callable[[], Composed]
    settle: Callable[[Connection, Composed, Failure | None], None]


Round = dict[Address, Errand]


class Queue(Protocol):
    def lease(self, connection: Connection, limit: int, taken: Round) -> None:
        """Adds up to `limit` errands, for addresses that the round does not have yet."""


def in_hours(now: datetime) -> bool:
    return OPENS <= now.astimezone(IST).time() < CLOSES


def has_blocked_us(to: Address, failure: Failure) -> bool:
    return failure.permanent and to.channel == "telegram"


def backoff(failure: Failure, attempts: int) -> timedelta | None:
    """None when it is time to give up."""
    if failure.permanent or attempts >= MAX_ATTEMPTS:
        return None
    return failure.retry_after or timedelta(seconds=min(2 ** (attempts - 1), MAX_BACKOFF_S))


class Pusher:
    def __init__(
        self,
        context: Context,
        queues: Iterable[Queue],
        senders: Mapping[Channel, Push],
        background: Background,
    ) -> None:
        self._context = context
        self._queues = deque(queues)
        self._senders = senders
        self._background = background
        self._in_flight = 0

    async def keep_pushing(self) -> None:
        while True:
            try:
                await self.push_round()
            except Exception:
                log.exception("The waiting pushes cannot be read")
            await asyncio.sleep(ROUND_S)

    async def push_round(self) -> None:
        """Slow sends shrink the next round, so they never take the connections of live replies."""
        if not in_hours(self._context.clock()):
            return
        self._queues.rotate()  # each goes first in turn
        taken = await self._context.writer.run(
            _lease, tuple(self._queues), PUSHES_PER_ROUND - self._in_flight
        )
        for to, errand in taken.items():
            self._in_flight += 1
            self._background.start(self._push(to, errand))

    async def _push(self, to: Address, errand: Errand) -> None:
        composed = Composed(Reply(""))
        try:
            composed = await run_in_threadpool(errand.compose)
            failure = await self._senders[to.channel](errand.message_id, to.address, composed.reply)
        except Exception as error:  # left unsettled, it would be tried again after every lease
            log.exception("%s could not be pushed", errand.message_id)
            failure = Failure(type(error).__name__)
        finally:
            self._in_flight -= 1
        if failure:
            log.warning("%s was not taken: %s", errand.message_id, failure.reason)
        await self._context.writer.run(errand.settle, composed, failure)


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
        connection.execute(leased.values(leased=False, due_at=now))
