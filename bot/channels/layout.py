"""Fits a reply to a phone's screen."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from bot.dialog.messages import Button

ROW_WIDTH = 40  # Latin letters across a narrow phone
BUTTON_MARGIN = 3
MAX_COLUMNS = 4
INDIC_LETTER_WIDTH = 1.6


def button_rows(buttons: Sequence[Button]) -> list[list[Button]]:
    """Fills rows in order. Buttons share a row equally, so its widest label decides how many fit."""
    rows: list[list[Button]] = []
    widest = 0.0
    for button in buttons:
        width = _width(button.label) + BUTTON_MARGIN
        widest = max(widest, width)
        if rows and len(rows[-1]) < min(MAX_COLUMNS, ROW_WIDTH // widest):
            rows[-1].append(button)
        else:
            rows.append([button])
            widest = width
    return rows


def pages(text: str, limit: int) -> list[str]:
    """Splits a text that is over the limit between lines, so that no dose is cut."""
    done = []
    while len(text) > limit:
        page = text[: limit + 1].rpartition("\n")[0] or text[:limit]
        done.append(page)
        text = text[len(page) :].lstrip("\n")
    return [page for page in (*done, text) if page.strip()]


@lru_cache(maxsize=5_000)
def _width(label: str) -> float:
    spacing = (letter for letter in label if unicodedata.category(letter) not in ("Mn", "Cf"))
    return sum(1 if letter.isascii() else INDIC_LETTER_WIDTH for letter in spacing)
