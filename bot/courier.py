"""Sends what the outbox holds, in order for each farmer."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from msgspec import Struct
from sqlalchemy import Connection

from bot import sending
from bot.background import Background
from bot.clock import Clock
from bot.sending import Failure, Outgoing, Patience, Senders
from bot.store import outbox
from bot.store.contacts import Address
from bot.store.outbox import Letter, Parcel, Receipt
from bot.store.writer import Writer

log = logging.getLogger(__name__)

PATIENCE = Patience(max_backoff_s=60, max_attempts=1440)
STALE_AFTER = timedelta(days=1)
SWEEP_EVERY_S = 1.0
CONTACTS_PER_SWEEP = 25  # so that a backlog stays under Telegram's 30 messages a second
PICTURES_PER_ROUND = 2
BUSY_CPU_SHARE, LULL_S, LULL_TRIES = 0.3, 0.1, 50  # a busy server gives pictures a round in 5 seconds


class _Report(Struct, frozen=True):
    contact_id: int
    receipts: list[Receipt]


class Courier:
    def __init__(self, writer: Writer, clock: Clock, senders: Senders, background: Background) -> None:
        self.senders = senders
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
        await asyncio.gather(_repeat(self.sweep, SWEEP_EVERY_S), _repeat(self._send_pictures, LULL_S))

    async def _send_pictures(self) -> None:
        """A few at a time, so that a backlog costs live turns no more than one picture does."""
        await self._pictures_may_wait.wait()
        await _lull()
        self._pictures_may_wait.clear()
        parcels = await self._writer.run(outbox.lease_pictures, self._clock(), PICTURES_PER_ROUND)
        await asyncio.gather(*map(self._deliver, parcels))

    async def _deliver(self, parcel: Parcel | None) -> None:
        while parcel:
            receipts: list[Receipt] = []
            for letter in parcel.letters:
                if receipts and receipts[-1].status == "waiting":  # it must not overtake
                    receipts.append(Receipt(letter, "waiting", letter.tries, due_at=self._clock()))
                else:
                    receipts.append(self._receipt(letter, await self._send(parcel.to, letter)))
            report = _Report(parcel.contact_id, receipts)
            settle = partial(self._writer.write, self._settle, report, contact=parcel.to.address)
            parcel = await sending.record(settle)
        self._pictures_may_wait.set()

    async def _send(self, to: Address, letter: Letter) -> Failure | None:
        outgoing = Outgoing(outbox.message_id(letter.id, letter.created_at), to, letter.reply, live=True)
        return await sending.send(self.senders, outgoing, letter.tries)

    def _receipt(self, letter: Letter, failure: Failure | None) -> Receipt:
        tries = letter.tries.after(failure)
        if failure is None:
            return Receipt(letter, "sent", tries)
        now, wait = self._clock(), PATIENCE.wait(failure, tries)
        if wait is None or now - letter.created_at > STALE_AFTER:
            return Receipt(letter, "unknown" if tries.doubts else "failed", tries, failure.reason)
        return Receipt(letter, "waiting", tries, failure.reason, now + wait)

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


async def _lull() -> None:
    """Low priority is not enough: two cores may be the two threads of one."""
    for _ in range(LULL_TRIES):
        used_s = time.process_time()
        await asyncio.sleep(LULL_S)
        if time.process_time() - used_s < BUSY_CPU_SHARE * LULL_S:
            return
