"""Reads a soil card from a photo or PDF. Only the worker process loads the OCR, and it keeps nothing."""

import asyncio
import logging
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec

from bot.cards.limits import MAX_BYTES, MAX_CARDS_IN_HAND, TIMEOUT_S
from bot.dialog.messages import CardRead

__all__ = ["MAX_BYTES", "CardReader"]

log = logging.getLogger(__name__)


class CardReader:
    """Reads one card at a time. The worker starts with the first card, and again after a failure."""

    def __init__(self, timeout_s: float = TIMEOUT_S) -> None:
        self._timeout_s = timeout_s
        self._worker: Process | None = None
        self._turn = asyncio.Lock()
        self._in_hand = 0

    async def read_card(self, data: bytes) -> CardRead:
        """Whatever the bytes are, the answer is readings or a `failure`."""
        if len(data) > MAX_BYTES:
            return CardRead(failure="too_big")
        if self._in_hand >= MAX_CARDS_IN_HAND:
            return CardRead(failure="busy")
        self._in_hand += 1
        try:
            async with self._turn, asyncio.timeout(self._timeout_s):
                return await self._ask_worker(data)
        except (OSError, EOFError, msgspec.DecodeError) as error:  # a timeout is an OSError
            log.warning("The card reader gave no answer: %s", type(error).__name__)
            return CardRead(failure="busy")
        finally:
            self._in_hand -= 1

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()

    async def _ask_worker(self, data: bytes) -> CardRead:
        if self._worker is None or self._worker.returncode is not None:
            # A library's own messages may quote the file, so they stay out of our log.
            self._worker = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", "bot.cards.worker", stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        requests, answers = self._worker.stdin, self._worker.stdout
        assert requests and answers
        try:
            requests.write(b"%d\n%b" % (len(data), data))
            await requests.drain()
            return msgspec.json.decode(await answers.readuntil(), type=CardRead)
        except BaseException:
            await self.close()  # or its late answer would go to the next farmer
            raise
