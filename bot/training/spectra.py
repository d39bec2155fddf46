"""Reads spectra: a row for each, under headers that are wavelengths or wavenumbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from advisory.training.results import Spectra
from bot.sheets import cells
from bot.sheets.cells import BadCell, Cell
from bot.sheets.files import TOP_ROWS, Row, read_tabs
from bot.sheets.layout import has_decimal_comma
from bot.sheets.problems import Problem, SheetError
from bot.sheets.words import lookup
from bot.training.rows import Line, each_row, places_of, rows_under

MIN_POINTS, MAX_LAB_COLUMNS = 10, 100
LONGEST_EMISSION_NM = 1100  # where silicon detectors end; an infrared axis runs well past it
OVERLAP_SHARE = 0.01  # of an axis's steps may run backwards, where two detectors overlap
INTENSITY, LAB_VALUE = (-1e12, 1e12), (-1e9, 1e9)
_POINT = re.compile(r"[xw_ ]*(\d[.,]\d+e\+?0?[1-4]|\d{2,5}(?:[.,]\d+)?)\s*(?:nm|cm-1)?", re.IGNORECASE)


def read_spectra(data: bytes, file_name: str, refused: list[Problem], *, labelled: bool) -> Spectra:
    """Labelled ones need a column that names the soil. Every other column of numbers is a lab value."""
    tab, header, rows = _table(data, file_name)
    headers = [cells.text(cell) for cell in header.cells]
    places = places_of((str(_point(name) or name) for name in headers), headers, tab)
    axis = sorted(filter(None, map(_point, headers)))
    others = [name for name in headers if name and not _point(name)]
    ids = [name for name in others if lookup("record", name) == "soil_id"]
    ids += [name for name in others if lookup("column", name) == "sample_id"]
    if labelled and not ids:
        raise SheetError(Problem("needs_column", value="soil_id", tab=tab))
    comma = has_decimal_comma([cell for row in rows[:TOP_ROWS] for cell in row.cells[-TOP_ROWS:]])
    lab = [name for name in others if labelled and name not in ids and _is_numbers(rows, places[name], comma)]
    if len(lab) > MAX_LAB_COLUMNS:
        raise SheetError(Problem("too_many_columns", high=MAX_LAB_COLUMNS, tab=tab))
    points = list(map(str, axis))

    def read(row: Row) -> tuple[str, tuple[float, ...], list[float | None]]:
        line = Line(row, headers, places, comma)
        soil = line.read(ids[0], lambda cell: cells.identifier(cells.text(cell))) if ids else None
        return (
            line.needed(ids[0], soil) if labelled else soil or str(row.number),
            tuple(line.needed(point, line.number(point, INTENSITY)) for point in points),
            [line.number(name, LAB_VALUE) for name in lab],
        )

    found = each_row(rows, tab, read, refused)
    return Spectra(
        axis=tuple(axis),
        intensities=tuple(intensities for _, intensities, _ in found),
        soils=tuple(soil for soil, _, _ in found),
        lab_values={name: tuple(values[at] for _, _, values in found) for at, name in enumerate(lab)},
        technique="emission" if axis[-1] <= LONGEST_EMISSION_NM else "infrared",
    )


def _table(data: bytes, file_name: str) -> tuple[str, Row, list[Row]]:
    for tab in read_tabs(data, file_name):
        for at, row in enumerate(tab.rows[:TOP_ROWS]):
            axis = list(filter(None, (_point(cells.text(cell)) for cell in row.cells)))
            rising = sum(a < b for a, b in pairwise(axis))
            if len(axis) >= MIN_POINTS and min(rising, len(axis) - 1 - rising) <= len(axis) * OVERLAP_SHARE:
                return tab.name, row, rows_under(row, tab.rows[at + 1 :])
    raise SheetError(Problem("no_spectra"))


def _point(header: str) -> float | None:
    match = _POINT.fullmatch(header)
    return float(match[1].replace(",", ".")) if match else None


def _is_numbers(rows: Sequence[Row], at: int, decimal_comma: bool) -> bool:
    held: list[Cell] = [row.cells[at] for row in rows if row.cells[at:] and not cells.is_blank(row.cells[at])]
    numbers = 0
    for cell in held:
        with suppress(BadCell):
            cells.measure(cell, decimal_comma)
            numbers += 1
    return numbers * 2 > len(held)
