"""Desk pages and a chat turn with a million farmers stored, beside the same with a thousand."""

import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import aiohttp
import uvloop

from benchmarks.serving import population, process
from benchmarks.serving.farmers import Farmers
from benchmarks.serving.telegram import Telegram
from benchmarks.serving.wire import line_to
from benchmarks.timing import Row
from bot.desk.gate import SESSION_COOKIE

ROUNDS = 31
PAGES = {
    "home": "/desk",
    "search by name": "/desk/farmers?q=murugan",
    "search by name and village": f"/desk/farmers?q=murugan+{population.VILLAGES[0]}",
    "search by phone": "/desk/farmers?q=9000000123",
    "search by village": f"/desk/farmers?q={population.VILLAGES[0]}",
    "search by sample": "/desk/farmers?q=lot0x123",
    "a farmer": "/desk/farmers/chats/7",
    "a report": "/desk/farmers/reports/123",
    "delivery of 20 rows": "/desk/uploads/2/delivery",
    "delivery of the largest upload": "/desk/uploads/1/delivery",
    "totals of the largest upload": "/desk/uploads/1",
    "villages": "/desk/villages",
    "questions": "/desk/questions",
}

Works = dict[str, Callable[[], Awaitable[float]]]  # each gives its seconds


@asynccontextmanager
async def works_on(folder: Path, session: str) -> AsyncIterator[Works]:
    async with (
        Telegram() as telegram,
        process.bhumitra(folder, telegram.url) as port,
        aiohttp.ClientSession(f"http://127.0.0.1:{port}", cookies={SESSION_COOKIE: session}) as desk,
    ):
        farmers = Farmers(telegram, port, first_chat_id=10**9)

        async def page(path: str) -> float:
            start = perf_counter()
            async with desk.get(path, allow_redirects=False) as response:
                await response.read()
            if response.status != 200:
                raise RuntimeError(f"{path} answered {response.status}")
            return perf_counter() - start

        async def turn() -> float:
            farmers.waits_s = []
            async with line_to(port) as line:
                await farmers.dialog(line)
            return mean(farmers.waits_s)

        yield {f"Desk, {name}": partial(page, path) for name, path in PAGES.items()} | {"A chat turn": turn}


async def measure(large: Path, small: Path, session: str) -> list[Row]:
    """The two servers take turns, so that a busy machine slows them alike."""
    rows = []
    async with works_on(large, session) as ours, works_on(small, session) as baseline:
        for name in ours:
            times = [(await ours[name](), await baseline[name]()) for _ in range(ROUNDS)]
            million, thousand = (1000 * median(own) for own in zip(*times, strict=True))
            rows.append(Row(f"{name}, a million stored", million, "ms", "A thousand", thousand, at_most=2))
    return rows


def compare() -> Iterator[Row]:
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        session = uvloop.run(population.settle_a_thousand(Path(small)))
        shutil.copytree(small, large, dirs_exist_ok=True)
        population.multiply(Path(large))
        yield from uvloop.run(measure(Path(large), Path(small), session))
