"""Reads a chat's photos and PDFs after their turn has committed, and answers in a turn of its own."""

import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from sqlalchemy import Connection
from telegram.error import TelegramError

from bot.cards import MAX_BYTES, CardReader
from bot.channels.telegram.client import TelegramClient
from bot.dialog.messages import CardRead
from bot.reports.jobs import Jobs
from bot.store import card_files
from bot.store.contacts import Address
from bot.store.reader import Reader
from bot.turn import FilesRead, Incoming, Turns

log = logging.getLogger(__name__)

JOB = "read_card"
RESUME_AFTER = timedelta(seconds=60)


class CardFetcher:
    """It starts at once, in this process. A delayed job takes up whatever a crash has left unread."""

    def __init__(
        self, client: TelegramClient, turns: Turns, cards: CardReader, reader: Reader, jobs: Jobs
    ) -> None:
        self._client = client
        self._turns = turns
        self._cards = cards
        self._reader = reader
        self._jobs = jobs
        jobs.register(JOB, self.read, give_up=self._give_up)
        turns.on_card_file = self._remember

    async def read(self, row_id: int) -> None:
        await self._answer(row_id, self._read_file)

    def _remember(self, connection: Connection, row_id: int) -> None:
        self._jobs.schedule(connection, JOB, row_id, RESUME_AFTER)

    async def _give_up(self, row_id: int) -> None:
        await self._answer(row_id, _unread)

    async def _answer(self, row_id: int, read_file: Callable[[str], Awaitable[CardRead]]) -> None:
        """Files that wait together get one answer: the fullest, and of equals the latest."""
        reads: dict[int, CardRead] = {}
        while True:
            chat_id, waiting = await self._reader.run(card_files.waiting_with, row_id)
            if not waiting:
                return
            if unread := waiting.keys() - reads.keys():
                reads[min(unread)] = await read_file(waiting[min(unread)])
                continue
            best = max((reads[each] for each in reversed(waiting)), key=lambda read: len(read.readings))
            done = FilesRead(tuple(waiting), best)
            await self._turns.take(
                Incoming(Address("telegram", chat_id), f"card:{max(waiting)}", done, "chat")
            )

    async def _read_file(self, file_id: str) -> CardRead:
        try:
            content = await self._client.download(file_id, MAX_BYTES)
        except TelegramError as error:
            log.warning("Could not fetch a card: %s", self._client.failure(error).reason)
            return CardRead(failure="busy")
        return CardRead(failure="too_big") if content is None else await self._cards.read_card(content)


async def _unread(_file_id: str) -> CardRead:
    return CardRead(failure="busy")
