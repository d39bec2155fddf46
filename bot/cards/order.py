"""Names the rows by the card's own order, where their labels cannot be read."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from math import ceil
from statistics import median

import regex

from advisory.card import NPK, PARAMETERS, Parameter, load_ratings
from advisory.tables import read_table
from advisory.units import Plausible
from bot.cards.cells import LEGIBLE, Cell, Row, in_rows, is_legible_word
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
_ROWS_APART = 3  # pH, EC and OC, whose units no other row shares
_DOSE = regex.compile(r"\d ?kg$")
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
        left_over = (row for row in table[:start] + table[end:] if any(cell in column for cell in row))
        if (
            _is_placed(run, depth, column, serials)
            and _fits(run, serials)
            and _are_possible(entries)
            and (_is_numbered(run, serials) or all(map(_is_no_result, left_over)))
            and not (_is_followed(table[start:end], rows) and _may_hold_a_heading(entries, serials))
        ):
            fitting.append(entries)
    return fitting[0] if len(fitting) == 1 else {}


def _is_placed(run: Sequence[Row], depth: int, column: Sequence[Cell], serials: set[Cell]) -> bool:
    """Something legible says where the rows start, in each panel of this depth."""
    count = len(PARAMETERS)
    signs = [_signs(name, row, serials) for name, row in zip(PARAMETERS, run, strict=False)]
    if depth == count:
        return any(signs[:_ROWS_APART]) or _is_numbered(run, serials)
    return (
        all(run[:count])
        and not any(_is_a_table_row(row, column, serials) for row in run[count:])
        and all(any(signs[top : top + depth]) for top in range(0, count, depth))
        and _runs_downwards(run, serials)
    )


def _is_numbered(run: Sequence[Row], serials: set[Cell]) -> bool:
    return sum(cell in serials for row in run for cell in row) > len(PARAMETERS) / 2


def _fits(run: Sequence[Row], serials: set[Cell]) -> bool:
    """N, P and K are in ppm all together or not at all: one alone is a minor nutrient out of its place."""
    named = dict(zip(PARAMETERS, run, strict=False))
    in_ppm = {"mg_kg" in _units(named[name]) for name in NPK}
    return len(in_ppm) == 1 and all(all(_signs(name, row, serials)) for name, row in named.items())


def _is_no_result(row: Row) -> bool:
    """It is legibly something else, such as a farm's size or a dose."""
    is_worded = any(is_legible_word(cell) or _DOSE.search(cell.text) for cell in row)
    return is_worded and not _units(row) and not any(map(parameter_in, row))


def _are_possible(entries: Entries) -> bool:
    """A pH of 186.85 is another row's value. One of 77 has only lost its point."""
    numbers = {name: value.number or "" for name, (value, _) in entries.items() if value and value.is_sure}
    return entries["ph"].value is not None and all(
        float(number) <= plausible()[name].possible_high
        for name, number in numbers.items()
        if "." in number and name in ("ph", "oc")  # whose scale no unit changes much
    )


def _is_followed(run: Sequence[Row], rows: Sequence[Row]) -> bool:
    """By text where a thirteenth row would be."""
    levels = [_level(row) for row in run if row]
    reach = 1.5 * median([lower - upper for upper, lower in pairwise(levels)] or [0])
    return not run[-1] or any(0 < _level(row) - levels[-1] < reach for row in rows)


def _may_hold_a_heading(entries: Entries, serials: set[Cell]) -> bool:
    """A row with no value may be a heading, unless the rows under it could not each move up by one."""
    run = [entry.cells for entry in entries.values()]
    blanks = (at for at, entry in enumerate(entries.values()) if not entry.value)
    return any(any(run[at + 1 :]) and _fits(run[:at] + run[at + 1 :], serials) for at in blanks)


def _level(row: Row) -> float:
    return median(cell.y for cell in row)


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
        *(name in NPK for cell in row if _DOSE.search(cell.text)),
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


@cache
def plausible() -> dict[Parameter, Plausible]:
    return {row.parameter: row for row in read_table("plausible", Plausible)}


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
    gaps = [lower - upper for upper, lower in pairwise(map(_level, rows))]
    pitch, table = median(gaps), [rows[0]]
    for gap, row in zip(gaps, rows[1:], strict=True):
        table += [*[()] * (int(gap / pitch + 0.2) - 1), row]
    return table
