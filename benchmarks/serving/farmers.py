"""Farmers who go from /start to a plan, each with answers of their own, and never pause."""

import asyncio
from collections.abc import Awaitable, Sequence
from functools import partial
from itertools import count
from random import Random
from statistics import quantiles
from time import perf_counter
from typing import TypeVar

from msgspec import Struct

from advisory.places import load_districts
from benchmarks.lab_sheet import MAJOR
from benchmarks.serving.telegram import Telegram
from benchmarks.serving.wire import Line, line_to
from benchmarks.timing import SEED

AT_ONCE = 40
TYPED_SHARE = 0.25  # of the answers that have a button
MAX_TURNS, DIALOG_TIMEOUT_S = 30, 120
CARD_EXAMPLE = "pH 7.2 EC 0.3"
AFTER_A_PLAN = "restart"
DETOUR = "which_crop"
ONWARD = {"yes", "kg_ha", "plan_anyway"}

Result = TypeVar("Result")


class Figures(Struct, frozen=True):
    turns_per_s: float
    p99_ms: float
    dialogs: int


class Farmers:
    def __init__(
        self, telegram: Telegram, port: int, districts: Sequence[str] = (), first_chat_id: int = 1
    ) -> None:
        self.waits_s: list[float] = []  # from a message to its reply
        self._telegram = telegram
        self._port = port
        self._chat_ids = count(first_chat_id)
        self._districts = districts or list(load_districts())

    async def crowd(self, meanwhile: Awaitable[object]) -> Figures:
        """Talks until `meanwhile` is over. One failed or unanswered message fails the whole run."""
        over, finished = False, 0

        async def one_after_another() -> None:
            nonlocal finished
            async with line_to(self._port) as line:
                while not over:
                    await self.dialog(line)
                    finished += 1

        self.waits_s, start = [], perf_counter()
        async with asyncio.TaskGroup() as group:
            for _ in range(AT_ONCE):
                group.create_task(one_after_another())
            await meanwhile
            over, turns_per_s = True, len(self.waits_s) / (perf_counter() - start)
        return Figures(turns_per_s, 1000 * quantiles(self.waits_s, n=100)[-1], finished)

    async def dialog(self, line: Line) -> None:
        chat_id = next(self._chat_ids)
        random, write = Random(SEED + chat_id), partial(self._telegram.write, line, chat_id)
        async with asyncio.timeout(DIALOG_TIMEOUT_S):
            message = await self._timed(write("/start"))
            for _ in range(MAX_TURNS):
                rows = message.get("reply_markup", {}).get("inline_keyboard", ())
                buttons = {each["callback_data"].partition(":")[2]: each for row in rows for each in row}
                if AFTER_A_PLAN in buttons:
                    return
                if not buttons:
                    answer = write(random.choice(self._districts).replace("_", " "))
                elif CARD_EXAMPLE in message["text"]:
                    answer = write(_card(random))
                elif "0.5" in buttons:
                    answer = write(f"{random.uniform(0.25, 10):.1f}")
                else:
                    button = buttons[
                        random.choice(sorted(buttons.keys() & ONWARD or buttons.keys() - {DETOUR}))
                    ]
                    if random.random() < TYPED_SHARE:
                        answer = write(button["text"])
                    else:
                        answer = self._telegram.tap(line, message, button["callback_data"])
                message = await self._timed(answer)
        raise RuntimeError(f"This dialog came to no plan: {message}")

    async def _timed(self, turn: Awaitable[Result]) -> Result:
        start = perf_counter()
        reply = await turn
        self.waits_s.append(perf_counter() - start)
        return reply


def _card(random: Random) -> str:
    return " ".join(
        f"{name} {random.uniform(low, high):.{places}f}" for name, (low, high, places) in MAJOR.items()
    )
