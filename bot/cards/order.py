"""Names the rows by the card's own order, where their labels cannot be read."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from advisory.card import NPK, PARAMETERS, Parameter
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
_LEAST_SIGNS = 3


def by_order(rows: Sequence[Row], column: Sequence[Cell], serials: set[Cell]) -> Entries:
    """Just one run of twelve rows must fit every label, unit and row number that can be read."""
    table = _with_blanks([row for row in rows if _is_a_table_row(row, column, serials)])
    values = [next((cell for cell in row if cell in column), None) for row in table]
    fitting = []
    for start in range(len(table) - len(PARAMETERS) + 1):
        end = start + len(PARAMETERS)
        run = dict(zip(PARAMETERS, map(Entry, values[start:end], table[start:end]), strict=True))
        signs = [sign for name, entry in run.items() for sign in _signs(name, entry.cells, serials)]
        is_alone = not any(values[max(start - 1, 0) : start] + values[end : end + 1])
        # With no sign either way, only a table of exactly twelve rows is sure.
        if all(signs) and run["ph"].value and (is_alone if signs else len(table) == len(PARAMETERS)):
            fitting.append(run)
        elif all(signs) and sum(cell in serials for row in table[start:end] for cell in row) >= _LEAST_SIGNS:
            fitting.append(run)
    return fitting[0] if len(fitting) == 1 else {}


def _signs(name: Parameter, row: Row, serials: set[Cell]) -> list[bool]:
    """Whether each thing that tells a row apart agrees with this name."""
    return [
        *(label == name for label in map(parameter_in, row) if label),
        *(name in _ROWS_OF_UNIT[unit] for unit in _units(row)),
        *(serial_of(cell) == PARAMETERS.index(name) + 1 for cell in row if cell in serials),
    ]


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
