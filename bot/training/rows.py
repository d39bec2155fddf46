"""What the readers of training files share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.sheets import cells
from bot.sheets.cells import MAX_CELL_CHARS, BadCell, Cell
from bot.sheets.files import Row
from bot.sheets.problems import Problem, SheetError
from bot.sheets.tables import remark

Record = TypeVar("Record")


class Answers(Struct, frozen=True):
    """What staff say of a file, as `--set`, `--column` and `--unit` give it."""

    fill: Mapping[str, str] = {}
    names: Mapping[str, str] = {}
    units: Sequence[tuple[str, str]] = ()


class Unanswered(Exception):
    """A column's unit or meaning is in doubt, and a wrong guess would train a wrong model."""

    def __init__(self, queries: Sequence[Problem]) -> None:
        self.queries = tuple(queries)


class Line:
    """One row's cells by name. What cannot be read raises `SheetError`, which names the cell."""

    def __init__(
        self, row: Row, headers: Sequence[str], places: Mapping[str, int], decimal_comma: bool
    ) -> None:
        if not all(map(cells.is_blank, row.cells[len(headers) :])):
            raise SheetError(Problem("extra_cells"))
        self.row, self._headers, self._places, self._comma = row, headers, places, decimal_comma

    def cell(self, name: str) -> Cell:
        at = self._places.get(name, len(self.row.cells))
        return self.row.cells[at] if at < len(self.row.cells) else ""

    def read(self, name: str, parse: Callable[[Cell], Record]) -> Record | None:
        if cells.is_blank(cell := self.cell(name)):
            return None
        try:
            return parse(cell)
        except BadCell as bad:
            header, value = self._headers[self._places[name]], cells.text(cell)[:MAX_CELL_CHARS]
            raise SheetError(replace(bad.problem, column=header, name=name, value=value)) from None

    def number(self, name: str, limits: tuple[float, float]) -> float | None:
        def parse(cell: Cell) -> float:
            value, unit, _, bound = cells.measure(cell, self._comma)
            if unit or bound:
                raise BadCell("not_a_number")
            if not limits[0] <= value <= limits[1]:
                raise BadCell("impossible", low=limits[0], high=limits[1])
            return value

        return self.read(name, parse)

    def needed(self, name: str, value: Record | None) -> Record:
        if value is None:
            header = self._headers[self._places[name]] if name in self._places else name
            raise SheetError(Problem("empty", header, name))
        return value


def places_of(names: Iterable[str | None], headers: Sequence[str], tab: str) -> dict[str, int]:
    """Where each named column stands. Two of one name are refused, as either could be the one meant."""
    places: dict[str, int] = {}
    for at, name in enumerate(names):
        if name and places.setdefault(name, at) != at:
            raise SheetError(Problem("duplicate", headers[at], name, headers[places[name]], tab=tab))
    return places


def rows_under(header: Row, rows: Iterable[Row]) -> list[Row]:
    """Without totals, notes and repeats of the header."""
    return [row for row in rows if row.cells != header.cells and not remark(row.cells, len(header.cells))]


def each_row(
    rows: Iterable[Row], tab: str, read: Callable[[Row], Record], refused: list[Problem]
) -> list[Record]:
    """The rows that can be read. Each of the others adds its cause to `refused`."""
    records = []
    for row in rows:
        try:
            records.append(read(row))
        except SheetError as error:
            refused.append(replace(error.problem, row=row.number, tab=tab))
    return records
