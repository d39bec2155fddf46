"""Cuts a page into the tables that stand side by side on it."""

from collections.abc import Callable
from itertools import pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from bot.cards.cells import Cell, Row, in_columns
from bot.cards.labels import value_column

_FEWEST = 3  # cells that make a column
_MOST_CUTS = 5


class Panel(NamedTuple):
    cells: frozenset[Cell]
    values: Row


def panel_of(cells: Row, numbers: Row) -> Panel:
    inside = frozenset(cells)
    return Panel(inside, value_column([cell for cell in numbers if cell in inside]))


def panels_of(
    cells: Row, numbers: Row, serials: set[Cell], openers: Row, pick: Callable[[list[float]], float]
) -> list[Panel]:
    """Row numbers start a table. Between two columns of values, so do the `openers` that `pick` chooses."""
    numbered, starts = _starts([cell for cell in cells if cell in serials]), _starts(openers)
    values = [median(cell.left for cell in column) for column in _full_columns(numbers)]
    cuts = []
    for left, right in pairwise(sorted(values + numbered)):
        if right in numbered:
            cuts.append(right)
        elif left not in numbered and (between := [start for start in starts if left < start < right]):
            cuts.append(pick(between))
    return [
        panel_of([cell for cell in cells if left <= cell.left < right], numbers)
        for left, right in pairwise([-inf, *cuts[:_MOST_CUTS], inf])
    ]


def _starts(cells: Row) -> list[float]:
    return [median(cell.left - cell.height for cell in column) for column in _full_columns(cells)]


def _full_columns(cells: Row) -> list[list[Cell]]:
    return [column for column in in_columns(cells) if len(column) >= _FEWEST]
