"""Names the rows by the card's own order, where their labels cannot be read."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import median

import regex

from advisory.card import NPK, PARAMETERS, Band, Parameter
from advisory.tables import read_table
from bot.cards.cells import LEGIBLE, Cell, Row
from bot.cards.labels import Entries, Entry, parameter_in
from bot.wording.tokens import tokenise

_ROWS_OF_UNIT: dict[str | None, Sequence[Parameter]] = {
    "ds_m": ("ec",),
    "us_cm": ("ec",),
    "pct": ("oc",),
    "g_kg": ("oc",),
    "kg_ha": NPK,
    "kg_acre": NPK,
    "mg_kg": PARAMETERS[3:],
}
_LIMIT = regex.compile(r"[<>≤≥] ?(\d+(?:\.\d+)?)")


def by_order(rows: Sequence[Row], column: Sequence[Cell], serials: set[Cell]) -> Entries:
    """Just one run of twelve rows must fit every label, unit, limit and row number that can be read."""
    table = _with_blanks([row for row in rows if _is_a_table_row(row, column, serials)])
    values = [next((cell for cell in row if cell in column), None) for row in table]
    fitting = []
    for start in range(len(table) - len(PARAMETERS) + 1):
        end = start + len(PARAMETERS)
        run = dict(zip(PARAMETERS, map(Entry, values[start:end], table[start:end]), strict=True))
        signs = [sign for name, entry in run.items() for sign in _signs(name, entry.cells, serials)]
        outside = [*table[max(start - 1, 0) : start], *table[end : end + 1]]
        goes_on = any(cell in column or cell in serials for row in outside for cell in row)
        if all(signs) and run["ph"].value and not goes_on and (signs or len(table) == len(PARAMETERS)):
            fitting.append(run)
    return fitting[0] if len(fitting) == 1 else {}


def _signs(name: Parameter, row: Row, serials: set[Cell]) -> list[bool]:
    """Whether each thing that tells a row apart agrees with this name."""
    return [
        *(label == name for label in map(parameter_in, row) if label),
        *(name in _ROWS_OF_UNIT[unit] for unit in _units(row)),
        *(owner == name for owner in map(_owner_of_limit, row) if owner),
        *(serial_of(cell) == PARAMETERS.index(name) + 1 for cell in row if cell in serials),
    ]


def _owner_of_limit(cell: Cell) -> Parameter | None:
    """Labs list the minor nutrients in several orders, but "> 4.5" is iron's limit."""
    limit = _LIMIT.fullmatch(cell.text)
    return _national_limits().get(float(limit[1])) if limit and cell.is_sure else None


@cache
def _national_limits() -> dict[float | None, Parameter]:
    bands = (band for band in read_table("ratings", Band) if band.scheme == "national")
    return {band.below: band.parameter for band in bands if band.rating == "deficient"}


def serial_of(cell: Cell) -> int | None:
    digits = cell.text.strip(".) ")
    return int(digits) if digits.isdecimal() and len(digits) < 3 else None


def _units(row: Row) -> list[str]:
    tokens = (token for cell in row if cell.score >= LEGIBLE for token in tokenise(cell.text))
    return [unit for token in tokens if (unit := token.key("unit"))]


def _is_a_table_row(row: Row, column: Sequence[Cell], serials: set[Cell]) -> bool:
    """The second line of a long label is not one."""
    return bool(_units(row)) or any(cell in column or cell in serials for cell in row)


def _with_blanks(rows: Sequence[Row]) -> list[Row]:
    """A row with nothing legible in it shows as a gap."""
    if len(rows) < 2:
        return []
    gaps = [lower - upper for upper, lower in pairwise(median(cell.y for cell in row) for row in rows)]
    pitch, table = median(gaps), [rows[0]]
    for gap, row in zip(gaps, rows[1:], strict=True):
        table += [*[()] * (int(gap / pitch + 0.2) - 1), row]
    return table
