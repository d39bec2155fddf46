"""Turns a second through the Telegram webhook, beside two bots that store nothing and advise nothing."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.serving import process
from benchmarks.serving.farmers import Farmers, Figures
from benchmarks.serving.telegram import Telegram
from benchmarks.timing import Row

WARM_UP_S, ROUND_S, ROUNDS, PICTURES_S = 6, 6, 3, 10
PEERS = {"ptb_bot": "python-telegram-bot", "aiogram_bot": "aiogram"}


async def one_round(module: str | None) -> Figures:
    """In a new process each time, so that no side's backlog runs during another's round."""
    with TemporaryDirectory() as folder:
        async with Telegram() as telegram:
            url = telegram.url
            async with process.peer(module, url) if module else process.bhumitra(Path(folder), url) as port:
                farmers = Farmers(telegram, port)
                await farmers.crowd(asyncio.sleep(WARM_UP_S))
                return await farmers.crowd(asyncio.sleep(ROUND_S))


async def pictures_per_s() -> tuple[float, float]:
    """Under full load, and then after it."""
    with TemporaryDirectory() as folder:
        async with Telegram() as telegram, process.bhumitra(Path(folder), telegram.url) as port:
            await Farmers(telegram, port).crowd(asyncio.sleep(PICTURES_S))
            busy = telegram.calls["sendPhoto"]
            await asyncio.sleep(PICTURES_S)
            return busy / PICTURES_S, (telegram.calls["sendPhoto"] - busy) / PICTURES_S


def compare() -> Iterator[Row]:
    sides = [None, "ptb_bot", *(["aiogram_bot"] if find_spec("aiogram") else [])]
    if "aiogram_bot" not in sides:
        print("aiogram is left out: install the `bench` extra", file=sys.stderr)
    rounds = [[uvloop.run(one_round(side)) for side in sides] for _ in range(ROUNDS)]
    (rate, p99_ms), ptb, *aiogram = (
        (median(each.turns_per_s for each in own), median(each.p99_ms for each in own))
        for own in zip(*rounds, strict=True)
    )
    yield Row(
        "Telegram turns, 40 farmers at once", rate, "a second", "python-telegram-bot", ptb[0], at_least=2
    )
    yield Row("Their 99th percentile", p99_ms, "ms", "python-telegram-bot", ptb[1], at_most=1)
    for their_rate, their_p99_ms in aiogram:
        yield Row("Telegram turns, 40 farmers at once", rate, "a second", "aiogram", their_rate)
        yield Row("Their 99th percentile", p99_ms, "ms", "aiogram", their_p99_ms)
    busy, quiet = uvloop.run(pictures_per_s())
    yield Row("Picture cards under that load", busy, "a second")
    yield Row("Picture cards once it is over", quiet, "a second")
