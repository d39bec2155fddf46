"""Reads a decision table for rice: how each field is grown, and its base dose."""

import re
from collections.abc import Mapping
from functools import partial
from typing import cast

from advisory.field import Field, State
from advisory.knowledge import Knowledge
from advisory.rice import VALUES
from advisory.training.results import RiceCase
from bot.sheets import cells
from bot.sheets.cells import BadCell, Cell
from bot.sheets.files import TOP_ROWS, Row, read_tabs
from bot.sheets.headers import read_header
from bot.sheets.layout import has_decimal_comma
from bot.sheets.problems import Problem, SheetError
from bot.sheets.tables import MAX_COLUMNS
from bot.sheets.words import lookup
from bot.training.rows import Answers, Line, each_row, places_of, rows_under

DOSES = ("n_kg_ha", "p2o5_kg_ha", "k2o_kg_ha")
DOSE_KG_HA = (0, 500)  # our limit, against slips of the hand
NAMES = (*VALUES, "district", *DOSES, "npk")


def rice_cases(
    data: bytes, file_name: str, answers: Answers, knowledge: Knowledge, refused: list[Problem]
) -> list[RiceCase]:
    for name in (*answers.fill, *answers.names.values()):
        if name not in (*NAMES, "ignore"):
            raise SheetError(Problem("unknown_column", value=name, choices=NAMES))
    for name, unit in answers.units:
        raise SheetError(Problem("unknown_unit", name=name, value=unit, choices=("kg_ha",)))
    cases, nearest = [], set[str]()
    for tab in read_tabs(data, file_name):
        for at, header in enumerate(tab.rows[:TOP_ROWS]):
            names = [_name(cells.text(cell), answers.names) for cell in header.cells[:MAX_COLUMNS]]
            found = set(DOSES) if "npk" in names else set(DOSES).intersection(names)
            nearest = max(nearest, found, key=len)
            if len(found) == len(DOSES):
                rows = rows_under(header, tab.rows[at + 1 :])
                cases += _table(header, names, rows, tab.name, answers.fill, knowledge, refused)
                break
    for name in DOSES:
        if name not in nearest:
            raise SheetError(Problem("needs_column", value=name))
    return cases


def _name(header: str, given: Mapping[str, str]) -> str:
    """A dose in any unit but kg/ha, or as the element P or K, is not taken for one."""
    column = read_header(header)
    if column.role == "value" and column.unit == "kg_ha" and (column.oxide or column.name == "n"):
        usual = DOSES["npk".index(column.name)]
    else:
        usual = lookup("record", header.removesuffix("(kg/ha)")) or column.name
    name = given.get(column.header.lower(), usual)
    return name if name in NAMES else ""


def _table(
    header: Row,
    names: list[str],
    rows: list[Row],
    tab: str,
    fill: Mapping[str, str],
    knowledge: Knowledge,
    refused: list[Problem],
) -> list[RiceCase]:
    headers = [cells.text(cell) for cell in header.cells]
    places = places_of(names, headers, tab)
    comma = has_decimal_comma([cell for row in rows[:TOP_ROWS] for cell in row.cells])
    order = {name: at for at, name in enumerate(fill)}
    filled = _attributes(Line(Row(0, tuple(fill.values())), list(fill), order, False), {}, False, knowledge)

    def case(row: Row) -> RiceCase:
        line = Line(row, headers, places, comma)
        if places.keys() >= set(DOSES):
            dose = [line.needed(name, line.number(name, DOSE_KG_HA)) for name in DOSES]
        else:
            dose = line.needed("npk", line.read("npk", _npk))
        return RiceCase(_attributes(line, filled, comma, knowledge), *dose)

    return each_row(rows, tab, case, refused)


def _attributes(line: Line, filled: dict[str, str], comma: bool, knowledge: Knowledge) -> dict[str, str]:
    found = dict(filled)
    if district := line.read("district", partial(cells.word, "district")):
        found["state"] = knowledge.districts[district].state
    for name in VALUES:
        if value := line.read(name, partial(_value, name, found.get("state"), comma, knowledge)):
            found[name] = value
    return found


def _value(name: str, state: str | None, comma: bool, knowledge: Knowledge, cell: Cell) -> str:
    written = cells.text(cell)
    if name == "yield_t_ha":
        return cells.paddy_yield(cell, comma)
    if name == "duration_days":
        value = f"{written[:-1]}0-{written[:-1]}9" if written.isdigit() else written.replace("–", "-")
    else:
        kind = {"texture": "soil_type", "manure": "answer", "low_lying": "answer"}.get(name, name)
        value = lookup(f"rice_{name}", written) or cells.word(kind, cell) or ""
    if name == "variety" and value == "white_ponni":
        value = "inbred"
    if name == "season" and state and value and value not in VALUES[name]:
        within = cast(State, state)
        month = knowledge.calendar.month_of(value, within, "rice")
        value = knowledge.doses.season(Field(crop="rice", sowing_month=month), within) or ""
    if value not in VALUES[name]:
        raise BadCell("unknown_word", choices=VALUES[name])
    return value


def _npk(cell: Cell) -> list[float]:
    """Such as 150:50:50."""
    parts = re.split(r"\s*[:-]\s*", cells.text(cell))
    if len(parts) != len(DOSES) or not all(re.fullmatch(r"\d{1,9}(\.\d+)?", part) for part in parts):
        raise BadCell("unknown_word", choices=("150:50:50",))
    if max(map(float, parts)) > DOSE_KG_HA[1]:
        raise BadCell("impossible", low=DOSE_KG_HA[0], high=DOSE_KG_HA[1])
    return list(map(float, parts))
