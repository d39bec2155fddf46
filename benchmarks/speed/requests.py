"""The SMS webhook and the advice API, and the SMS parts that a pushed report costs."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import aiohttp
import msgspec
import uvloop

from advisory.knowledge import load_knowledge
from benchmarks.lab_sheet import MAJOR, LabRow, lab_rows
from benchmarks.serving import lab, process
from benchmarks.serving.farmers import AT_ONCE
from benchmarks.serving.telegram import Telegram
from benchmarks.serving.wire import line_to
from benchmarks.timing import Row
from bot.clock import system_clock
from bot.reports.routes import Way, previews
from bot.sheets.samples import sample_of
from bot.wording.language import LOCALES
from bot.wording.report import Report

SMS_COUNT, SINGLE_FIELDS, BATCHES, BATCH_FIELDS = 3000, 300, 5, 1000


async def sms_per_s(port: int) -> float:
    """Each is a new farmer's whole field in one line, and its reply comes in the response."""
    rows = lab_rows(SMS_COUNT)
    texts = [(row["phone"], _one_line(row)) for row in rows]

    async def send() -> None:
        async with line_to(port) as line:
            while texts:
                phone, text = texts.pop()
                body = msgspec.json.encode({"id": "1", "from": f"+91{phone}", "text": text})
                answer = await line.post("/webhooks/sms", f"Authorization: Bearer {process.SECRET}", body)
                if not msgspec.json.decode(answer)["replies"]:
                    raise RuntimeError(f"No reply to {text}")

    start = perf_counter()
    await asyncio.gather(*(send() for _ in range(AT_ONCE)))
    return SMS_COUNT / (perf_counter() - start)


def _one_line(row: LabRow) -> str:
    card = " ".join(f"{name} {row[name]}" for name in MAJOR)
    return f"{row['crop']} {row['district']} {row['water']} {row['area_acre']} acre {card}"


async def advice_ms(api: aiohttp.ClientSession, body: LabRow | list[LabRow]) -> float:
    sent, start = msgspec.json.encode(body), perf_counter()
    async with api.post("advice", data=sent, headers={"Content-Type": "application/json"}) as response:
        await response.read()
    return 1000 * (perf_counter() - start)


async def measure(folder: Path) -> list[Row]:
    key, rows = lab.open_lab(folder), lab_rows(SINGLE_FIELDS + BATCHES * BATCH_FIELDS)
    async with (
        Telegram() as telegram,
        process.bhumitra(folder, telegram.url) as port,
        lab.api(port, key) as api,
    ):
        one = [await advice_ms(api, row) for row in islice(rows, SINGLE_FIELDS)]
        many = [await advice_ms(api, list(islice(rows, BATCH_FIELDS))) for _ in range(BATCHES)]
        return [
            Row("SMS webhook, a whole field in each, 40 at once", await sms_per_s(port), "a second"),
            Row("`POST /api/v1/advice`, one field", median(one), "ms"),
            Row(f"`POST /api/v1/advice`, {BATCH_FIELDS:,} fields", median(many), "ms"),
        ]


def parts_of_a_push() -> Iterator[Row]:
    knowledge, now = load_knowledge(), system_clock()
    fields = [sample_of(row, knowledge).field for row in lab_rows(SINGLE_FIELDS)]
    for language in LOCALES:
        reports = [
            Report(id=1, kvk="KVK Thanjavur", field=field, language=language, sample_id="S123", issued_at=now)
            for field in fields
        ]
        pushes = previews(reports, [Way("sms", language)] * len(reports), knowledge)
        yield Row(f"A report by SMS ({language})", mean(each.sms_parts for each in pushes), "parts")


def compare() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield from uvloop.run(measure(Path(folder)))
    yield from parts_of_a_push()
