"""Farmers' turns while a lab's 100,000-row sheet is read, checked and filed."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import uvloop

from benchmarks.lab_sheet import lab_rows, write_sheet
from benchmarks.serving import lab, process
from benchmarks.serving.farmers import Farmers
from benchmarks.serving.telegram import Telegram
from benchmarks.timing import Row

ROWS = 100_000
IDLE_S = 8


async def measure(folder: Path, sheet: Path) -> list[Row]:
    key = lab.open_lab(folder)
    async with (
        Telegram() as telegram,
        process.bhumitra(folder, telegram.url) as port,
        lab.api(port, key) as api,
    ):
        farmers = Farmers(telegram, port)
        idle = await farmers.crowd(asyncio.sleep(IDLE_S))
        start, sending = perf_counter(), asyncio.create_task(lab.send_sheet(api, sheet))
        busy = await farmers.crowd(sending)
        import_s = perf_counter() - start
    if sending.result() != ROWS:
        raise RuntimeError(f"Only {sending.result()} rows were filed")
    return [
        Row(f"Turns while {ROWS:,} rows import", busy.turns_per_s, "a second", "No import", idle.turns_per_s),
        Row("Their 99th percentile", busy.p99_ms, "ms", at_most=1000),
        Row("The slowest of them", 1000 * max(farmers.waits_s), "ms"),
        Row("That import, until every row is a report", import_s, "s"),
    ]


def compare() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        sheet = write_sheet(Path(folder, "lab.xlsx"), list(lab_rows(ROWS)))
        yield from uvloop.run(measure(Path(folder), sheet))
