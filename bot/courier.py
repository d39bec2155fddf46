"""Sends what the outbox holds, and decides when a failed send is tried again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from msgspec import Struct
from sqlalchemy import Connection

from bot.background import Background
from bot.clock import Clock
from bot.dialog.messages import Reply
from bot.store import outbox
from bot.store.contacts import Address, Channel
from bot.store.outbox import Letter, Parcel, Receipt
from bot.store.writer import Writer

log = logging.getLogger(__name__)

MAX_BACKOFF_S = 60
GIVE_UP_AFTER = timedelta(days=1)
SWEEP_EVERY_S = 1.0
CONTACTS_PER_SWEEP = 25  # so that a backlog stays under Telegram's 30 messages a second
PICTURES_PER_ROUND, PICTURE_PAUSE_S = 2, 0.1


class Failure(Struct, frozen=True):
    reason: str  # is stored and logged, so it must hold no secret
    permanent: bool = False
    retry_after: timedelta | None = None


Send = Callable[[str, Reply], Awaitable[Failure | None]]


class _Report(Struct, frozen=True):
    contact_id: int
    receipts: list[Receipt]


class Courier:
    def __init__(self, writer: Writer, clock: Clock, background: Background) -> None:
        self.senders: dict[Channel, Send] = {}
        self._writer = writer
        self._clock = clock
        self._background = background
        self._pictures_may_wait = asyncio.Event()

    def dispatch(self, parcel: Parcel) -> None:
        self._background.start(self._deliver(parcel))

    async def sweep(self) -> None:
        """Starts on what a crash or a failed send left behind."""
        for parcel in await self._writer.write(self._lease_due, CONTACTS_PER_SWEEP):
            self.dispatch(parcel)
        self._pictures_may_wait.set()

    async def keep_sweeping(self) -> None:
        await asyncio.gather(
            _repeat(self.sweep, SWEEP_EVERY_S), _repeat(self._send_pictures, PICTURE_PAUSE_S)
        )

    async def _send_pictures(self) -> None:
        """A few at a time, so that a backlog costs live turns no more than one picture does."""
        await self._pictures_may_wait.wait()
        self._pictures_may_wait.clear()
        parcels = await self._writer.run(outbox.lease_pictures, self._clock(), PICTURES_PER_ROUND)
        await asyncio.gather(*map(self._deliver, parcels))

    async def _deliver(self, parcel: Parcel | None) -> None:
        while parcel:
            receipts: list[Receipt] = []
            for letter in parcel.letters:
                if receipts and receipts[-1].status == "waiting":  # it must not overtake
                    receipts.append(Receipt(letter.id, "waiting", letter.attempts, due_at=self._clock()))
                else:
                    receipts.append(self._receipt(letter, await self._send(parcel.to, letter.reply)))
            parcel = await self._writer.write(self._settle, _Report(parcel.contact_id, receipts))
        self._pictures_may_wait.set()

    async def _send(self, to: Address, reply: Reply) -> Failure | None:
        try:
            return await self.senders[to.channel](to.address, reply)
        except Exception as error:  # left unsettled, the letter would be sent again after every lease
            log.exception("A send on %s failed unexpectedly", to.channel)
            return Failure(type(error).__name__, permanent=True)

    def _receipt(self, letter: Letter, failure: Failure | None) -> Receipt:
        attempts = letter.attempts + 1
        if failure is None:
            return Receipt(letter.id, "sent", attempts)
        log.warning("Outbox letter %d, attempt %d: %s", letter.id, attempts, failure.reason)
        now = self._clock()
        if failure.permanent or now - letter.created_at > GIVE_UP_AFTER:
            return Receipt(letter.id, "failed", attempts, failure.reason)
        wait = failure.retry_after or timedelta(seconds=min(2**letter.attempts, MAX_BACKOFF_S))
        return Receipt(letter.id, "waiting", attempts, failure.reason, now + wait)

    def _settle(self, connection: Connection, reports: list[_Report]) -> list[Parcel | None]:
        """Records the receipts, and leases what has queued up behind them."""
        outbox.settle(connection, (receipt for report in reports for receipt in report.receipts))
        parcels = outbox.lease(connection, {report.contact_id for report in reports}, self._clock())
        return [parcels.pop(report.contact_id, None) for report in reports]

    def _lease_due(self, connection: Connection, limits: list[int]) -> list[list[Parcel]]:
        now = self._clock()
        due = (outbox.contacts_due(connection, list(self.senders), now, limit) for limit in limits)
        return [list(outbox.lease(connection, contact_ids, now).values()) for contact_ids in due]


async def _repeat(work: Callable[[], Awaitable[None]], pause_s: float) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            log.error("The outbox cannot be read: %s", error)
        await asyncio.sleep(pause_s)
