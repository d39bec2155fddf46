"""Turns a CSV, XLSX, XLS or ODS file into numbered rows of plain cells, within our limits."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple, cast

import charset_normalizer
from msgspec import Struct
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from bot.sheets.cells import Cell, is_blank
from bot.sheets.headers import known_names
from bot.sheets.problems import Problem, SheetError

MAX_MB, MAX_UNPACKED_MB, MAX_ROWS, MAX_CELLS = 50, 500, 200_000, 20_000_000
MB = 1 << 20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # those that Excel saves
TOP_ROWS = 100  # room for titles and headers

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SWALLOWED_ROW = re.compile(r"[\r\n](?:[^,;\t|\r\n]*[,;\t|] ?[\d.]+){3}")


class Row(Struct, frozen=True, array_like=True, gc=False):
    number: int  # as a spreadsheet shows it
    cells: tuple[Cell, ...]


class Tab(NamedTuple):
    name: str
    rows: list[Row]  # without the empty ones


def read_tabs(data: bytes, file_name: str) -> list[Tab]:
    """The content decides the format, since lab software often names a text file ".xls"."""
    if len(data) > MAX_MB * MB:
        raise SheetError(Problem("too_large", high=MAX_MB))
    if not data.startswith((_ZIP, _XLS)):
        return [Tab("", _kept(_text_rows(data, file_name), MAX_ROWS))]
    try:
        return _workbook_tabs(data)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError) as error:
        if "Cell limit" in str(error):  # calamine's own, met by a stray cell far from the table
            raise SheetError(Problem("too_many_cells", high=MAX_CELLS)) from error
        raise SheetError(Problem("unreadable", value=file_name)) from error


def _kept(rows: Iterable[Row], room: int) -> list[Row]:
    filled = (row for row in rows if not all(map(is_blank, row.cells)))
    kept = list(islice(filled, room + TOP_ROWS + 1))
    if len(kept) > room + TOP_ROWS:
        raise SheetError(Problem("too_many_rows", high=MAX_ROWS))
    return kept


def _text_rows(data: bytes, file_name: str) -> Iterator[Row]:
    text = str(charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best() or "\0")
    if "\0" in text or text.startswith(("%PDF", "<")):
        raise SheetError(Problem("unreadable", value=file_name))
    text = re.sub(r"\Asep=.\r?\n", "", text)  # a hint that spreadsheets do not show as a row
    top = text[:50_000].splitlines()[:TOP_ROWS]

    def headers_found(delimiter: str) -> tuple[int, int]:
        """Spectra have no headers that we know, so their widest split decides."""
        lines = [line.split(delimiter) for line in top]
        return max(map(len, map(known_names, lines)), default=0), max(map(len, lines), default=0)

    delimiter = max(",;\t|", key=headers_found)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = line = cell_count = 0
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > line + 1 and any(map(_SWALLOWED_ROW.search, cells)):
                raise SheetError(Problem("open_quote", row=number))
            line, cell_count = reader.line_num, cell_count + len(cells)
            if cell_count > MAX_CELLS:
                raise SheetError(Problem("too_many_cells", high=MAX_CELLS))
            if cells:
                yield Row(number, tuple(cells))
    except csv.Error as error:
        raise SheetError(Problem("open_quote", row=number + 1)) from error


def _workbook_tabs(data: bytes) -> list[Tab]:
    """A hidden tab comes back with no rows."""
    mergeable = True
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * MB:
                raise SheetError(Problem("too_large_unpacked", high=MAX_UNPACKED_MB))
            mergeable = "content.xml" not in archive.namelist()  # calamine has no merges for ODS
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tabs, room, cell_count = [], MAX_ROWS, 0
    for about in workbook.sheets_metadata:
        rows = []
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=mergeable)
            cell_count += sheet.height * sheet.width
            if cell_count > MAX_CELLS:
                raise SheetError(Problem("too_many_cells", high=MAX_CELLS))
            rows = _kept(_sheet_rows(sheet, mergeable), room)
            room -= len(rows)
        tabs.append(Tab(about.name, rows))
    return tabs


def _sheet_rows(sheet: CalamineSheet, mergeable: bool) -> Iterator[Row]:
    """A cell merged down over several rows, such as a village, holds for each of them."""
    if sheet.start is None:
        return
    top, left = sheet.start
    grid = cast("list[list[object]]", sheet.to_python(preserve_errors=True))
    for (first, column), (last, last_column) in sheet.merged_cell_ranges if mergeable else ():
        if column == last_column and 0 <= first - top < len(grid) and 0 <= column - left < sheet.width:
            for cells in grid[first - top + 1 : last - top + 1]:
                cells[column - left] = grid[first - top][column - left]
    for number, cells in enumerate(grid, top + 1):
        yield Row(number, tuple([c if type(c) is float or type(c) is str else _plain(c) for c in cells]))


def _plain(cell: object) -> Cell:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return float(cell) if type(cell) is int else str(cell)
