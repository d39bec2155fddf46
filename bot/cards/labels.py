"""Pairs each label that can be read with the value beside it, or under it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex
from msgspec.structs import replace

from advisory.card import MINOR_NUTRIENTS, Parameter
from bot.cards.cells import LEGIBLE, Cell, Row, in_columns
from bot.dialog.hearing import Heard
from bot.dialog.hearing.spelling import recognise
from bot.dialog.hearing.values import label_of
from bot.wording.tokens import tokenise

# In its own case: "(p)" is what is left of "(pH)".
_BRACKETED = regex.compile(r"\((pH|EC|OC|[NPKSB]|Zn|Fe|Mn|Cu|P[2₂][O0][5₅]|K[2₂][O0])\)\W*$")
_LABEL_SCORE = 0.75  # a word that we know is its own evidence
_LETTER_SCORE = 0.95
_SYMBOLS = ("pH", "Zn", "Fe", "Mn", "Cu")  # which noise hardly spells, in just this case
_INLINE = regex.compile(r"(?P<label>.*?[\p{L}\p{M})])(?: ?[:=] ?| - | )(?P<value>\d[\d.,]*(?:$|[ %\p{L}].*))")
_KG = regex.compile(r"(?<!g\W{0,3})\bkg\b", regex.IGNORECASE)  # but not "mg/kg"
_RIVAL = 0.7  # a second column of numbers this full could be the values as well


class Entry(NamedTuple):
    """One parameter on the card. `cells` are those that may hold its label, unit, rating and range."""

    value: Cell | None
    cells: Row

    @property
    def own_cells(self) -> Row:
        """A unit at or after a further number is that number's, as in a table of doses alongside."""
        after = self.cells.index(self.value) + 1 if self.value else len(self.cells)
        return [*self.cells[:after], *takewhile(lambda cell: cell.number is None, self.cells[after:])]


Entries = dict[Parameter, Entry]


def label_text(cell: Cell) -> str:
    """Of a Tamil or Marathi label in a photo, only a bracketed symbol is real."""
    bracketed = _BRACKETED.search(cell.text)
    is_a_word = cell.score >= _LABEL_SCORE and regex.search(r"[a-z]{4}", cell.text)
    return cell.text if cell.score >= LEGIBLE or is_a_word else bracketed[1] if bracketed else ""


def parameter_in(cell: Cell) -> Parameter | None:
    is_doubtful = cell.score < _LETTER_SCORE and cell.text not in _SYMBOLS
    if len(cell.text) < 3 and (is_doubtful or cell.text.endswith(".")):
        return None  # "S." is a blurred row number
    bracketed = _BRACKETED.search(cell.text)
    return (bracketed and _named(bracketed[1])) or _named(label_text(cell))


def split_inline(row: Row) -> Row:
    """ "pH: 7.2" is two cells."""
    cells = []
    for cell in row:
        found = _INLINE.fullmatch(cell.text)
        if found and parameter_in(label := replace(cell, text=found["label"])):
            at = cell.left + (cell.right - cell.left) * found.start("value") / len(cell.text)
            cells += [replace(label, right=at), replace(cell, text=found["value"], left=at)]
        else:
            cells.append(cell)
    return cells


def by_labels(rows: Sequence[Row], numbers: set[Cell]) -> Entries:
    return max(_beside(rows, numbers), _under(rows, numbers), key=count_values)


def count_values(entries: Entries) -> int:
    return sum(entry.value is not None for entry in entries.values())


def value_column(numbers: Sequence[Cell]) -> list[Cell]:
    columns = [*in_columns(numbers), [], []]
    return columns[0] if len(columns[1]) < _RIVAL * len(columns[0]) else []


def _beside(rows: Sequence[Row], numbers: set[Cell]) -> Entries:
    after = {
        label: list(takewhile(lambda cell: parameter_in(cell) in (None, parameter), row[at + 1 :]))
        for row in rows
        for at, label in enumerate(row)
        if (parameter := parameter_in(label))
    }
    entries: Entries = {}
    for labels in in_columns(list(after)):
        column = value_column([cell for label in labels for cell in after[label] if cell in numbers])
        table: Entries = {}
        valued: list[Parameter] = []
        for label in labels:
            touching = [
                cell
                for cell in after[label][:1]
                if cell in numbers and cell.left < label.right + label.height
            ]
            values = [cell for cell in after[label] if cell in column] or touching
            name = parameter_in(label)
            if name and (values or name not in table):
                is_sole = len(values) == 1 and name not in valued
                table[name] = Entry(values[0] if is_sole else None, [label, *after[label]])
                valued += [name] * len(values)
        table = _without_doses(table)
        # A table that repeats a label gives doses too.
        if len(table) > 1 and count_values(table) and not table.keys() & entries.keys():
            entries |= table
    return entries


def _under(rows: Sequence[Row], numbers: set[Cell]) -> Entries:
    entries: Entries = {}
    for at, row in enumerate(rows):
        labels = {name: label for label in row if (name := parameter_in(label))}
        below = list(takewhile(lambda row: not any(map(parameter_in, row)), rows[at + 1 : at + 4]))
        for name, label in labels.items() if len(labels) > 1 else ():
            cells = [cell for row in below for cell in row if cell.overlaps(label)]
            values = [cell for cell in cells if cell in numbers]
            is_own = len(values) == 1 and sum(map(values[0].overlaps, labels.values())) == 1
            entries.setdefault(name, Entry(values[0] if is_own else None, [label, *cells]))
    return _without_doses(entries)


def _without_doses(entries: Entries) -> Entries:
    """Cards give a minor nutrient's dose in kg, and its test in ppm."""

    def is_in_kg(entry: Entry) -> bool:
        text = " ".join(cell.text for cell in entry.own_cells)
        units = {token.key("unit") for token in tokenise(text)}
        return "mg_kg" not in units and bool(units & {"kg_ha", "kg_acre"} or _KG.search(text))

    return {name: each for name, each in entries.items() if not (name in MINOR_NUTRIENTS and is_in_kg(each))}


@lru_cache(maxsize=1024)
def _named(text: str) -> Parameter | None:
    """A lone letter among other words is an initial, as in "K. Raman" and "S. No."."""
    tokens = recognise(tokenise(text), Heard())
    words = [
        token for token in tokens if not (token.is_number or token.key("unit") or token.text == "available")
    ]
    names = {
        label_of(token) for token in words if len(token.text) > 2 or token.text == "ph" or len(words) == 1
    }
    names.discard(None)
    return names.pop() if len(names) == 1 else None
