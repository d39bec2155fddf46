"""From a page's cells to readings. A value in doubt is left out; a card in doubt is declined."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

import regex
from msgspec.structs import replace

from advisory.card import NPK, PARAMETERS, Parameter
from advisory.units import UNITS, Reading
from bot.cards.cells import LEGIBLE, Cell, Row, in_columns, in_rows, is_legible_word
from bot.cards.labels import Entries, Entry, by_labels, count_values, label_text, parameter_in, split_inline
from bot.cards.order import by_order, plausible, serial_of
from bot.cards.panels import Panel, panel_of, panels_of
from bot.dialog.hearing import Heard
from bot.dialog.hearing.values import take_pasted_card
from bot.dialog.messages import CardRead
from bot.wording.tokens import tokenise

LEAST_VALUES = 3
LEAST_SHARE_READ = 0.65  # of the values that the card prints
LEAST_SHARE_SURE = 0.75  # of the figures on the page
NATIVE_SHARE_SURE = 1 / 3  # with more, the digits are Latin but blurred, and a better photo would help
_NEVER_DOSED = ("ph", "ec", "oc")
_FIGURE = regex.compile(  # but not the end of "kg ha-1"
    r"(?![a-z]+-1$)(?=[\w.,-]*\d)(?:\b\w{1,4}(?:[.,-]\w{1,3}){1,3}$|\d+\.\d+)"
)
_RANGE = regex.compile(r"(?<![\d.])\d+(?:\.\d+)? ?[-–] ?\d+(?:\.\d+)?")


def card_in(cells: Sequence[Cell]) -> CardRead:
    figures = _figures(cells)
    if len(figures) < LEAST_VALUES:
        return CardRead(failure="poor_photo")
    if sum(figures) < LEAST_SHARE_SURE * len(figures):
        # The OCR is at home with the print, but not with its digits.
        is_sharp = any(cell.score > 0.98 and any(map(str.isalpha, cell.text)) for cell in cells)
        is_native = is_sharp and sum(figures) < NATIVE_SHARE_SURE * len(figures)
        return CardRead(failure="native_digits" if is_native else "poor_photo")
    rows = [split_inline(row) for row in in_rows(cells)]
    serials = _serials(rows)
    numbers = [cell for row in rows for cell in row if _may_be_a_value(cell) and cell not in serials]
    cells = [cell for row in rows for cell in row]
    tables = panels_of(cells, numbers, serials, list(filter(parameter_in, cells)), pick=min)
    labelled = by_labels(rows, set(numbers))
    ordered = _in_order(cells, numbers, tables, serials) if count_values(labelled) < len(PARAMETERS) else {}
    entries = max(labelled, ordered, key=count_values)
    readings = tuple(filter(None, (_reading(name, entry) for name, entry in entries.items())))
    printed = {entry.value for entry in entries.values() if entry.value}
    if not ordered:
        printed.update(cell for table in tables for cell in _unnamed(table))
    could_be_doses = entries.keys().isdisjoint(_NEVER_DOSED) and all(r.unit != "mg_kg" for r in readings)
    if could_be_doses or len(readings) < max(LEAST_VALUES, LEAST_SHARE_READ * len(printed)):
        return CardRead(failure="poor_photo")
    return CardRead(readings, ask_unit=any(each.parameter in NPK and not each.unit for each in readings))


def _in_order(cells: Row, numbers: Row, tables: Sequence[Panel], serials: set[Cell]) -> Entries:
    """The twelve rows fill the page, or else just one stretch of the tables on it."""
    if entries := by_order([panel_of(cells, numbers)], serials):
        return entries
    if len(tables) == 1:
        # Illegible text may be a rating between two samples' values, so no part of such a cut stands alone.
        illegible = [cell for cell in cells if cell.score < LEGIBLE and cell not in numbers]
        return by_order(panels_of(cells, numbers, serials, illegible, pick=max), serials)
    stretches = (tables[first:end] for first, end in combinations(range(len(tables) + 1), 2))
    found = [entries for stretch in stretches if (entries := by_order(stretch, serials))]
    return found[0] if len(found) == 1 else {}


def _unnamed(table: Panel) -> list[Cell]:
    """A number beside legible words that are no label of ours is something else, such as a survey number."""
    rows = (row for row in in_rows(list(table.cells)) if not any(map(is_legible_word, row)))
    return [cell for row in rows for cell in row if cell in table.values]


def _figures(cells: Sequence[Cell]) -> list[bool]:
    """Whether each decimal, range or date is sure.

    The OCR reads native digits as Latin ones, but wavers over most and takes some for letters.
    A figure after an illegible label does not count, since the doubt may be the label's.
    """
    return [
        cell.is_sure and not any(map(str.isalpha, found[0]))
        for cell in cells
        for at, word in enumerate(cell.text.split())
        if (found := _FIGURE.search(word)) and (cell.score >= LEGIBLE or at == found.start() == 0)
    ]


def _may_be_a_value(cell: Cell) -> bool:
    """Tamil and Marathi letters often come out as digits, but never as sure ones."""
    return cell.number is not None and (
        cell.is_sure or cell.score >= (LEGIBLE if "." in cell.number else 0.95)
    )


def _serials(rows: Sequence[Row]) -> set[Cell]:
    """Row numbers: a column of small whole numbers that mostly rise by one."""
    serials: set[Cell] = set()
    for column in in_columns(
        [cell for row in rows for cell in row if serial_of(cell) and cell.score >= LEGIBLE]
    ):
        counted = [serial_of(cell) or 0 for cell in column]
        steps = Counter(lower - upper for upper, lower in pairwise(counted))
        if steps[1] >= max(2, len(column) / 3):
            serials.update(column)
    return serials


def _reading(name: Parameter, entry: Entry) -> Reading | None:
    """Rebuilds the row as a line of a pasted card, with nothing in it that could be another number."""
    if not entry.value or not entry.value.is_sure or not (number := entry.value.number):
        return None
    texts = [cell.text if cell is entry.value else label_text(cell) for cell in entry.own_cells]
    words = [
        token.text
        for token in tokenise("\n".join(texts))
        if token.key("unit") or token.key("rating") or token.key("oxide") == name
    ]
    ranges = [found for cell in entry.cells if cell.is_sure for found in _RANGE.findall(cell.text)]
    heard = Heard()
    take_pasted_card(tokenise(" | ".join([name, number, *words, *ranges])), heard)
    reading = heard.readings.get(name)
    if reading is None or _lacks_a_point(reading, number):
        return None
    return reading if reading.unit in UNITS[name] else replace(reading, unit=None)


def _lacks_a_point(reading: Reading, number: str) -> bool:
    """As "046" does, and a pH of 82."""
    in_our_unit = reading.value * (UNITS[reading.parameter].get(reading.unit, 1) if reading.unit else 1)
    is_high = in_our_unit > plausible()[reading.parameter].likely_high
    return "." not in number and (is_high or (number.startswith("0") and len(number) > 1))
