"""A plan as a picture and as printed pages, in the three languages in turn, with the fonts loaded."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import cycle

import msgspec

from advisory.knowledge import load_knowledge
from benchmarks.lab_sheet import lab_rows
from benchmarks.timing import Row, seconds
from bot.pictures import paper, press
from bot.reports.views import LinkCode
from bot.sheets.samples import sample_of
from bot.wording.language import LOCALES
from bot.wording.report import Report

PICTURES, PAGES = 12, 100


def compare() -> Iterator[Row]:
    knowledge, now = load_knowledge(), datetime.now(UTC)
    link = LinkCode("ABCD2345", "https://t.me/example_bot?start=ABCD2345", now)

    def pages(count: int) -> Iterator[paper.Sheet]:
        for row, language in zip(lab_rows(count), cycle(LOCALES)):
            sample = sample_of(row, knowledge)
            report = Report(id=1, kvk="KVK", field=sample.field, language=language)
            yield paper.sheet(report, sample, link, language, knowledge, now.date())

    sheets = list(pages(1 + PAGES + PICTURES * 4))
    alone, printed, rest = sheets[:1], sheets[1 : 1 + PAGES], sheets[1 + PAGES :]
    first, *cards = [_json(sheet.card) for sheet in rest if sheet.card.buy][: 1 + PICTURES]
    press.png(first)
    # One round, since typst remembers what it has drawn.
    pictures_s, page_s, pages_s = seconds(
        lambda: list(map(press.png, cards)),
        partial(press.pdf, _json(alone)),
        partial(press.pdf, _json(printed)),
        rounds=1,
    )
    yield Row("Drawing a picture", pictures_s / len(cards) * 1e3, "ms")
    yield Row("Drawing a PDF of 1 page", page_s * 1e3, "ms")
    yield Row(f"Drawing a PDF of {PAGES} pages", pages_s, "s")


def _json(words: object) -> str:
    return msgspec.json.encode(words).decode()
