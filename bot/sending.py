"""What replies and pushes share: one kind of sender, and one policy for a send that fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from typing import Literal, TypeVar

import aiohttp
from msgspec import Struct
from sqlalchemy.exc import OperationalError

from bot.dialog.messages import Reply
from bot.store.contacts import Address, Channel

log = logging.getLogger(__name__)

CONNECT_S, TIMEOUT_S = 5.0, 10.0
MAX_DOUBTS = 1  # so many sends with an unknown outcome are repeated
RECORD_TRIES, RECORD_PAUSE_S = 30, 1.0  # within a lease

Result = TypeVar("Result")
Kind = Literal[
    "passing",  # it was not taken, and may be next time
    "unknown",  # it may have arrived
    "refused",  # this message will never be taken
    "closed",  # the farmer has blocked us or opted out
    "postponed",  # we held it back ourselves, so it was no attempt
]


class Failure(Struct, frozen=True):
    reason: str  # is stored and logged, so it must hold no secret
    kind: Kind = "passing"
    retry_after: timedelta | None = None


class Outgoing(Struct, frozen=True):
    id: str  # the same in each attempt; at most 36 of a-z, 0-9 and -
    to: Address
    reply: Reply
    live: bool  # a farmer is waiting for it


Send = Callable[[Outgoing], Awaitable[Failure | None]]
Senders = Mapping[Channel, Send]


class Tries(Struct, frozen=True):
    attempts: int
    doubts: int  # attempts whose outcome is unknown, such as those cut off by a crash

    def after(self, failure: Failure | None) -> "Tries":
        kind = failure and failure.kind
        return Tries(self.attempts + (kind != "postponed"), self.doubts + (kind == "unknown"))

    @property
    def repeated_enough(self) -> bool:
        return self.doubts > MAX_DOUBTS


class Patience(Struct, frozen=True):
    max_backoff_s: int
    max_attempts: int

    def wait(self, failure: Failure, tries: Tries) -> timedelta | None:
        """Until the next attempt, given the tries with this one. None when it is time to give up."""
        if failure.kind in ("refused", "closed") or tries.repeated_enough:
            return None
        if tries.attempts >= self.max_attempts:
            return None
        return failure.retry_after or timedelta(seconds=min(2 ** (tries.attempts - 1), self.max_backoff_s))


async def send(senders: Senders, outgoing: Outgoing, tries: Tries) -> Failure | None:
    """Never raises: left unsettled, a message would be taken up again after its lease."""
    if tries.repeated_enough:
        return Failure("The server stopped while it was sending", "refused")
    try:
        failure = await senders[outgoing.to.channel](outgoing)
    except Exception as error:
        log.exception("A send on %s failed unexpectedly", outgoing.to.channel)
        return Failure(type(error).__name__, "refused")
    if failure and failure.kind != "postponed":
        log.warning("%s, attempt %d: %s", outgoing.id, tries.attempts + 1, failure.reason)
    return failure


async def record(write: Callable[[], Awaitable[Result]]) -> Result:
    """Waits for a database that is restarting, since an outcome that is not recorded means a repeat."""
    for _ in range(RECORD_TRIES):
        try:
            return await write()
        except OperationalError:
            await asyncio.sleep(RECORD_PAUSE_S)
    return await write()


def time_limit(total_s: float | None = None) -> aiohttp.ClientTimeout:
    """Connecting has a shorter limit of its own, by which `never_left` knows it."""
    return aiohttp.ClientTimeout(total_s or TIMEOUT_S, connect=CONNECT_S)


def never_left(error: Exception) -> bool:
    return isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
