"""One turn: a message's duplicate check, new state, effects and replies, committed as one."""

import asyncio
import logging
from collections.abc import Callable

from sqlalchemy import Connection

from bot.courier import Courier
from bot.dialog.engine import Outcome, step
from bot.dialog.messages import Context, Message, Reply
from bot.dialog.state import State
from bot.logs import redact
from bot.pace import Pace
from bot.reports.context import Context as Shared
from bot.reports.reminders import Reminders
from bot.store.local_words import LocalWords
from bot.turn.batch import Batch, Step
from bot.turn.incoming import CardFile, FilesRead, Incoming, Received, SharedContact, Turn
from bot.wording.notices import apology

__all__ = ["CardFile", "FilesRead", "Incoming", "Received", "SharedContact", "Turn", "Turns"]

log = logging.getLogger(__name__)


class Turns:
    def __init__(self, shared: Shared, courier: Courier, reminders: Reminders) -> None:
        self._shared = shared
        self._courier = courier
        self._reminders = reminders
        self.pace = Pace(shared.clock)
        self.local_words = LocalWords()
        self.on_card_file: Callable[[Connection, int], None] | None = None  # within the turn

    async def take(self, incoming: Incoming) -> Turn:
        """Returns once the turn is on disk, and only then may the channel be acknowledged.

        The courier sends the replies if it serves the channel; otherwise they go in the caller's response.
        """
        return self._dispatched(await self._write(incoming))

    async def take_each(self, batch: list[Incoming]) -> list[Turn]:
        """In order, with no other message between them."""
        return [self._dispatched(turn) for turn in await asyncio.gather(*map(self._write, batch))]

    def _write(self, incoming: Incoming) -> asyncio.Future[Turn]:
        joins_two = isinstance(incoming.message, SharedContact)
        contact = None if joins_two else incoming.sender.address
        return self._shared.writer.write(self._answer, incoming, self._set_aside, contact)

    def _dispatched(self, turn: Turn) -> Turn:
        if turn.parcel:
            self._courier.dispatch(turn.parcel)
        return turn

    def _answer(self, connection: Connection, messages: list[Incoming]) -> list[Turn]:
        return self._play(connection, messages, step)

    def _set_aside(self, connection: Connection, incoming: Incoming, error: Exception) -> Turn:
        """Keeps a message that cannot be answered for staff, so that its channel stops repeating it."""
        log.error("A message on %s was set aside", incoming.sender.channel, exc_info=error)
        return self._play(connection, [incoming], _apologise, redact(repr(error)))[0]

    def _play(
        self, connection: Connection, messages: list[Incoming], step: Step, error: str | None = None
    ) -> list[Turn]:
        batch = Batch(connection, self._shared, self._reminders, self.local_words, self._courier.senders)
        turns = batch.play(messages, step, error)
        for turn in turns:
            if turn.card_row and self.on_card_file:
                self.on_card_file(connection, turn.card_row)
        return turns


def _apologise(state: State, _: Message, context: Context) -> Outcome:
    return Outcome(state, (Reply(apology(context.contact.language)),))
