"""Names the rows by the card's own order, where their labels cannot be read."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from math import ceil
from statistics import median

import regex

from advisory.card import NPK, PARAMETERS, Parameter, load_ratings
from bot.cards.cells import LEGIBLE, Cell, Row, in_rows
from bot.cards.labels import Entries, Entry, parameter_in
from bot.cards.panels import Panel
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


def by_order(panels: Sequence[Panel], serials: set[Cell]) -> Entries:
    """Just one run of twelve rows must fit every label, unit, limit and row number that can be read.

    The rows run down each panel in turn.
    """
    column = [cell for panel in panels for cell in panel.values]
    rows = in_rows([cell for panel in panels for cell in panel.cells])
    table = _with_blanks([row for row in rows if _is_a_table_row(row, column, serials)])
    count, fitting = len(PARAMETERS), []
    depths = [depth for depth in range(1, count + 1) if ceil(count / depth) == len(panels)]
    for depth, start in product(depths, range(len(table))):
        end = start + depth
        outside = [*table[max(start - 1, 0) : start], *table[end : end + 1]]
        if end > len(table) or any(cell in column or cell in serials for row in outside for cell in row):
            continue
        run = [[cell for cell in row if cell in panel.cells] for panel in panels for row in table[start:end]]
        entries = {
            name: Entry(next((cell for cell in row if cell in column), None), row)
            for name, row in zip(PARAMETERS, run, strict=False)
        }
        signs = [_signs(name, entry.cells, serials) for name, entry in entries.items()]
        if len(panels) == 1:
            is_placed = any(signs) or len(table) == count
        else:
            is_placed = (
                all(run[:count])
                and not any(_is_a_table_row(row, column, serials) for row in run[count:])
                and all(any(signs[top : top + depth]) for top in range(0, count, depth))
                and _runs_downwards(run, serials)
            )
        if is_placed and all(map(all, signs)) and entries["ph"].value:
            fitting.append(entries)
    return fitting[0] if len(fitting) == 1 else {}


def _runs_downwards(run: Sequence[Row], serials: set[Cell]) -> bool:
    """Rows may also run across, which moves all but the first and last. So one of those must be known."""
    return any(
        sum(all(_signs(name, row, serials)) for name in PARAMETERS) == 1
        for row in run[1 : len(PARAMETERS) - 1]
    )


def _signs(name: Parameter, row: Row, serials: set[Cell]) -> list[bool]:
    """Whether each thing that tells a row apart agrees with this name."""
    return [
        *(label == name for label in map(parameter_in, row) if label),
        *(name in _ROWS_OF_UNIT[unit] for unit in _units(row)),
        *(owner == name for owner in map(_owner_of_limit, row) if owner),
        *(serial_of(cell) == PARAMETERS.index(name) + 1 for cell in row if cell in serials and cell.is_sure),
    ]


def _owner_of_limit(cell: Cell) -> Parameter | None:
    """Labs list the minor nutrients in several orders, but "> 4.5" is iron's limit."""
    limit = _LIMIT.fullmatch(cell.text)
    return _national_limits().get(float(limit[1])) if limit and cell.is_sure else None


@cache
def _national_limits() -> dict[float | None, Parameter]:
    bands = (band for name in PARAMETERS for band in load_ratings().bands[name])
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
