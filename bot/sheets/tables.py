"""Finds the tables of samples in a file, among its tabs, titles, totals and notes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from advisory.card import NPK, PARAMETERS
from advisory.knowledge import Knowledge
from bot.sheets.cells import Cell, is_blank, text
from bot.sheets.files import MAX_ROWS, TOP_ROWS, Row, Tab, read_tabs
from bot.sheets.headers import MAX_HEADER_CHARS, Column, known_names, read_header
from bot.sheets.layout import Layout, answered, judge, positions, units_of
from bot.sheets.problems import Problem, SheetError
from bot.sheets.words import lookup, squash
from bot.wording.tokens import tokenise

MAX_COLUMNS = 1000
FEW = 3


class Table(Struct, frozen=True):
    tab: str
    layout: Layout
    rows: list[Row]


class Sheet(Struct, frozen=True):
    tables: list[Table]
    skipped: list[Problem]  # the tabs and rows that hold no samples


def open_sheet(data: bytes, file_name: str, knowledge: Knowledge) -> Sheet:
    """Raises `SheetError` for a file with no samples that we can read."""
    tabs = read_tabs(data, file_name)
    sheet, refusals = Sheet([], []), []
    for tab in tabs:
        try:
            sheet.tables.extend(_tables(tab, sheet.skipped, knowledge))
        except SheetError as error:
            refusals.append(error.problem)
            sheet.skipped.append(Problem("tab_skipped", tab=tab.name))
    if not sheet.tables:
        raise SheetError(min(refusals, key=lambda each: each.cause == "no_rows", default=Problem("no_rows")))
    if sum(len(table.rows) for table in sheet.tables) > MAX_ROWS:
        raise SheetError(Problem("too_many_rows", high=MAX_ROWS))
    return sheet


def corrected(
    sheet: Sheet, names: Mapping[str, str], units: Sequence[tuple[str, str]], knowledge: Knowledge
) -> Sheet:
    """The sheet with staff's answers applied to every table, and judged again."""
    for header in names:
        if not any(positions(table.layout.columns, header) for table in sheet.tables):
            headers = (column.header for table in sheet.tables for column in table.layout.columns)
            raise SheetError(Problem("unknown_column", value=header, choices=tuple(dict.fromkeys(headers))))
    tables = [
        replace(table, layout=judge(answered(table.layout.columns, names, units), table.rows, knowledge))
        for table in sheet.tables
    ]
    return replace(sheet, tables=tables)


def _tables(tab: Tab, skipped: list[Problem], knowledge: Knowledge) -> list[Table]:
    """A header that is repeated on each printed page continues its table; another starts a new one."""
    rows, found = tab.rows, dict[tuple[Column, ...], list[Row]]()
    starts = _header_rows(rows)
    before: tuple[Cell, ...] = ()
    columns: tuple[Column, ...] = ()
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        header, body = rows[start].cells, rows[start + 1 : end]
        below = body.pop(0).cells if body and _continues_header(body[0].cells, header) else ()
        if header + below != before:
            titles = rows[max(start - FEW, 0) : start] if not found else []
            columns = tuple(_columns([row.cells for row in titles], header, below))
        before = header + below
        samples = found.setdefault(columns, [])
        for row in body:
            if note := remark(row.cells, len(columns)):
                skipped.append(Problem("row_skipped", value=note, row=row.number, tab=tab.name))
            else:
                samples.append(row)
    for columns in found:
        if lost := [column.header for column in columns if "???" in column.header]:
            raise SheetError(Problem("lost_letters", lost[0]))
        counts = sum(column.role == "counts" for column in columns)
        if counts > max(FEW, sum(column.role == "value" and column.name in PARAMETERS for column in columns)):
            raise SheetError(Problem("counts", next(c.header for c in columns if c.role == "counts")))
    tables = [Table(tab.name, judge(columns, own, knowledge), own) for columns, own in found.items() if own]
    if not tables:
        raise SheetError(Problem("no_rows"))
    return tables


def _has_number(cells: Sequence[Cell]) -> bool:
    return any(
        not isinstance(cell, str) or cell.replace(".", "").replace(",", "").isdigit() for cell in cells
    )


def _soil_names(cells: Sequence[Cell]) -> set[str]:
    return known_names(cells[:MAX_COLUMNS]).intersection(PARAMETERS)


def _is_mostly_headers(cells: Sequence[Cell], first: Sequence[Cell]) -> bool:
    written = [text(cell) for cell in cells[:MAX_COLUMNS] if not is_blank(cell)]
    known = [cell for cell in written if cell in first or read_header(cell).name]
    return not _has_number(cells) and len(known) * 2 > len(written)


def _header_rows(rows: Sequence[Row]) -> list[int]:
    if not rows:
        raise SheetError(Problem("no_rows"))
    named = {
        at: len(names)
        for at, row in enumerate(rows)
        if (at < TOP_ROWS or not _has_number(row.cells)) and (names := _soil_names(row.cells))
    }
    headers = [at for at, count in named.items() if count > 1]
    # Past the first, ask for more: a sample's row may hold a farmer "B" and a rating "S".
    headers[1:] = [at for at in headers[1:] if _is_mostly_headers(rows[at].cells, rows[headers[0]].cells)]
    if not headers and len({name for at in named for name in _soil_names(rows[at].cells)}) > FEW:
        raise SheetError(Problem("one_card"))
    if headers:
        starts = set(headers)
        # The first row of two may hold the names, and the second the same names in another language.
        return [at for at in headers if at - 1 not in starts]
    counts = [len(known_names(row.cells[:MAX_COLUMNS])) for row in rows[:TOP_ROWS]]
    best = counts.index(max(counts))
    if best not in named and (counts[best] < 2 or not known_names(rows[best].cells) & {"crop", "phone"}):
        raise SheetError(Problem("no_header"))
    return [best]


def _continues_header(cells: Sequence[Cell], header: Sequence[Cell]) -> bool:
    """A second row of units, of "Value" and "Rating", or of the columns' own numbers."""
    written = [text(cell).strip("()") for cell in cells[:MAX_COLUMNS]]
    if len(written) > FEW and written == [str(number + 1) for number in range(len(header))]:
        return True
    if _has_number(cells):
        return False
    under = [cell for cell, above in zip(written, header, strict=False) if _is_measured(text(above))]
    if any(cell[:1].isdigit() and ":" not in cell for cell in under):  # "210 kg/ha", but not "1:2.5"
        return False
    return len(_soil_names(cells)) > 1 or any(
        lookup("header", cell) or lookup("area", cell) or _units(cell) for cell in under
    )


def _is_measured(header: str) -> bool:
    return read_header(header).name in (*PARAMETERS, "area_acre")


def _units(cell: Cell) -> list[str]:
    return [unit for token in tokenise(text(cell)[: MAX_HEADER_CHARS * FEW]) if (unit := token.key("unit"))]


def _columns(
    titles: Sequence[Sequence[Cell]], header: Sequence[Cell], below: Sequence[Cell]
) -> Iterator[Column]:
    above = titles[-1] if titles and sum(not is_blank(cell) for cell in titles[-1]) > 1 else ()
    title_units = {unit for title in titles for cell in title for unit in _units(cell)} - {"mg_kg"}
    last, group = "", list[str]()
    for cells in list(zip_longest(above, header, below, fillvalue=""))[: min(len(header), MAX_COLUMNS)]:
        over, own, under = map(text, cells)
        if _soil_names([under]) and not _soil_names([own]):
            over, own, under = own, under, ""
        group = _units(over) if over else group  # "Available nutrients (kg/acre)", over several columns
        last = own or (last if lookup("header", under) else over)
        column = read_header(last if under in ("", last) else f"{last} {under}")
        if not column.name and under:
            column = read_header(last if read_header(last).name else under)
        hinted = (set(group) or title_units).intersection(units_of(column.name))
        if column.name in (NPK if not group else PARAMETERS) and not column.unit and len(hinted) == 1:
            column = replace(column, unit=hinted.pop())
        yield column


def remark(cells: Sequence[Cell], width: int) -> str:
    """The text of a row that is no sample: a total, an average or a line of notes."""
    first = next((cell for cell in cells if cell != ""), "")
    if not isinstance(first, str) or first.isdigit():
        return ""
    alone = width > 2 and len(cells) - cells.count("") == 1 and (" " in first.strip() or not squash(first))
    summary = not first[-1:].isdigit() and lookup("cell", first) == "summary"
    return first.strip()[:MAX_HEADER_CHARS] if alone or summary else ""
