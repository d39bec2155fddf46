"""How a table's columns are read, what we must ask about them, and staff's answers."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import median
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from advisory.card import NPK, PARAMETERS, Parameter, Rating
from advisory.field import ACRES_PER_UNIT
from advisory.knowledge import Knowledge
from advisory.units import OXIDE_PER_ELEMENT, PER_ACRE_SUSPECT_N, UNITS, Reading, Unit
from bot.sheets import cells
from bot.sheets.cells import BadCell, Cell, Measure
from bot.sheets.files import Row
from bot.sheets.headers import NAMES, Column
from bot.sheets.problems import Problem, SheetError
from bot.sheets.words import lookup, phrases, squash
from bot.wording.tokens import normalise

JUDGED_ROWS = 2000  # spread evenly over the table
ENOUGH_VALUES = 5  # with fewer, a column says nothing as a whole, and each odd value is only flagged
CODES = range(7)
CODE_RATINGS: dict[float, Rating] = {1: "low", 2: "medium", 3: "high"}
# Our rule: where the median of a whole sheet lies, in the inside units.
USUAL_MEDIAN: dict[str, tuple[float, float]] = {
    "ec": (0.01, 10), "oc": (0.05, 2.5), "n": (PER_ACRE_SUSPECT_N, 900), "p": (2, 100), "k": (50, 1500),
}  # fmt: skip
LOW_K_WITHOUT_N = 150  # with no N to vouch for kg/ha, such a K is as likely to be in mg/kg
CLEAR_MAJORITY, TOLERATED_MISFITS = 3, 0.1
_NEVER_CHOSEN = ("phone", "district", "crop", "area_acre", *PARAMETERS)  # between two rival columns
_OXIDE_ANSWERS = {"p2o5": ("p", True), "k2o": ("k", True), "p": ("p", False), "k": ("k", False)}


class Layout(Struct, frozen=True):
    """While it has queries, no row should be advised on."""

    columns: tuple[Column, ...]
    fingerprint: str  # of the headers
    decimal_comma: bool = False
    queries: tuple[Problem, ...] = ()
    medians: dict[str, float] = {}  # as written, of the columns that have a unit


def judge(columns: Sequence[Column], rows: Sequence[Row], knowledge: Knowledge) -> Layout:
    """Checks what the headers say against what the columns hold. Confirmed columns keep their role."""
    rows = rows[:: len(rows) // JUDGED_ROWS + 1]
    held = [[row.cells[at] if at < len(row.cells) else "" for row in rows] for at in range(len(columns))]
    comma = has_decimal_comma(
        [cell for at, each in enumerate(columns) if each.name in PARAMETERS for cell in held[at]]
    )
    measures = [[_measure(cell, comma) for cell in column] for column in held]
    judged: list[Column] = []
    for column, own, values in zip(columns, held, measures, strict=True):
        judged.append(_by_content(column, judged[-1] if judged else None, own, values))
    queries = _settle_rivals(judged, held)
    read = {each.name: at for at, each in enumerate(judged) if each.role == "value"}
    bare = {name: _bare_values(measures[at]) for name, at in read.items()}
    medians = {name: median(values) for name, values in bare.items() if values and units_of(name)}
    queries += _unit_queries({name: (judged[at], bare[name]) for name, at in read.items()}, medians)
    for name in OXIDE_PER_ELEMENT:
        if (at := read.get(name)) is not None and judged[at].oxide_basis != "stated":
            beside = (held[i] for i, each in enumerate(judged) if (each.name, each.role) == (name, "rating"))
            oxide = _oxide_by_ratings(judged[at], measures[at], next(beside, [""] * len(rows)), knowledge)
            if isinstance(oxide, Problem):
                queries.append(oxide)
            else:
                basis = "assumed" if oxide is None else "ratings"
                judged[at] = replace(judged[at], oxide=bool(oxide), oxide_basis=basis)
    if any(each.oxide and each.oxide_basis == "ratings" for each in judged):  # a lab prints both alike
        for at in (read[name] for name in OXIDE_PER_ELEMENT if name in read):
            judged[at] = replace(judged[at], oxide=judged[at].oxide or judged[at].oxide_basis == "assumed")
    headers = "|".join(normalise(column.header) for column in columns)
    fingerprint = hashlib.sha256(headers.encode()).hexdigest()[:16]
    return Layout(tuple(judged), fingerprint, comma, tuple(queries), medians)


def answered(
    columns: Sequence[Column], names: Mapping[str, str], units: Sequence[tuple[str, str]]
) -> list[Column]:
    """`names` maps a header, or "#3" for the third column, to a clean name or "ignore"."""
    changed = list(columns)
    for header, name in names.items():
        if name not in (*NAMES, "ignore"):
            raise SheetError(Problem("unknown_column", value=name, choices=(*NAMES, "ignore")))
        for at in positions(columns, header):
            own = columns[at]
            if name == "ignore":
                changed[at] = replace(own, role="ignored", confirmed=True)
            else:
                own = own if own.name == name else Column(own.header, name)
                changed[at] = replace(own, role="value", confirmed=True)
    for name, unit in units:
        stated = _unit_answer(name, unit)
        changed = [
            replace(each, **stated) if each.name == name and each.role in ("value", "codes") else each
            for each in changed
        ]
    return changed


def positions(columns: Sequence[Column], header: str) -> list[int]:
    wanted = " ".join(normalise(header).split())
    return [at for at, each in enumerate(columns) if wanted in (normalise(each.header), f"#{at + 1}")]


def units_of(name: str) -> tuple[str, ...]:
    """The assumed one comes first."""
    return tuple(ACRES_PER_UNIT) if name == "area_acre" else tuple(UNITS.get(cast(Parameter, name), ()))


def forms_of(name: str) -> tuple[str, ...]:
    """The oxide and the element, if the name is printed as either."""
    return tuple(form for form, (own, _) in _OXIDE_ANSWERS.items() if own == name)


def _unit_answer(name: str, unit: str) -> dict[str, object]:
    parameter, oxide = _OXIDE_ANSWERS.get(unit.lower(), ("", False))
    if parameter == name:
        return {"oxide": oxide, "oxide_basis": "stated"}
    key = lookup("area" if name == "area_acre" else "unit", unit.replace("%", "pct"))
    if key in units_of(name):
        return {"unit": key}
    if not units_of(name):
        raise SheetError(Problem("unknown_column", value=name, choices=tuple(filter(units_of, NAMES))))
    raise SheetError(Problem("unknown_unit", name=name, value=unit, choices=units_of(name) + forms_of(name)))


def _measure(cell: Cell, decimal_comma: bool) -> Measure | None:
    with suppress(BadCell):
        return cells.measure(cell, decimal_comma)
    return None


def _bare_values(measures: Sequence[Measure | None]) -> list[float]:
    """Those whose unit is the column's. A zero or a negative says nothing of it."""
    return [each.value for each in measures if each and each.value > 0 and not each.unit]


def has_decimal_comma(values: Sequence[Cell]) -> bool:
    """Three digits after a mark prove nothing, since they may be thousands."""
    written = [normalise(cell) for cell in values if isinstance(cell, str)]

    def count(mark: str) -> int:
        return sum(map(bool, map(re.compile(rf"\b0[{mark}]\d|\d[{mark}](\d\d?|\d{{4,}})\b").search, written)))

    return count(",") > count(".")


def _by_content(
    column: Column, before: Column | None, held: Sequence[Cell], measures: Sequence[Measure | None]
) -> Column:
    if column.confirmed or (column.name and column.name not in PARAMETERS):
        return column
    filled = [cell for cell in held if not cells.is_blank(cell)]
    numbers = [each.value for each in measures if each]
    rated = sum(not each and bool(cells.rating(cell)) for cell, each in zip(held, measures, strict=True))
    in_words, in_codes = rated * 2 > len(filled), bool(numbers) and all(n in CODES for n in numbers)
    rates = in_words or (in_codes and lookup("header", column.header) == "rating")
    if rates and not column.name and before and before.name in PARAMETERS and before.role == "value":
        return Column(column.header, before.name, "rating")
    if not column.name or column.role == "counts":
        return column
    if in_words or (column.role == "rating" and (in_codes or not numbers)):
        return replace(column, role="rating")
    if column.role == "unclear":
        return column if numbers else Column(column.header)
    never_so_low = column.name in ("ph", "n", "k") and len(numbers) > 1
    if in_codes and not column.unit and (never_so_low or len(numbers) >= ENOUGH_VALUES) and any(numbers):
        return replace(column, role="codes")
    return replace(column, role="value")  # also "pH level" over real values


def _settle_rivals(columns: list[Column], held: Sequence[Sequence[Cell]]) -> list[Problem]:
    """Leaves one column for each name, and asks where the choice would be a guess."""
    order = {phrase: rank for rank, phrase in enumerate(phrases("column"))}

    def claim(at: int) -> tuple[bool, bool, int]:
        column = columns[at]
        rank = 0 if column.name in _NEVER_CHOSEN else order.get(squash(column.header), 0)
        return not column.confirmed, all(map(cells.is_blank, held[at])), rank

    queries = []
    for name in NAMES:
        own = [at for at, column in enumerate(columns) if column.name == name]
        first, *others = sorted((at for at in own if columns[at].role == "value"), key=claim) or [-1]
        for at in others:
            if claim(at) == claim(first) and held[at] != held[first] and name not in ("village", "taluka"):
                places = (f"#{first + 1}", f"#{at + 1}")
                rival = columns[first].header
                queries.append(Problem("duplicate", columns[at].header, name, rival, choices=places))
            else:
                columns[at] = replace(columns[at], role="duplicate")
        for column in (columns[at] for at in own if first < 0):
            if column.role == "codes":
                queries.append(Problem("codes", column.header, name))
            elif column.role == "unclear":
                queries.append(Problem("header_unclear", column.header, name))
    return queries


def _unit_queries(
    read: Mapping[str, tuple[Column, Sequence[float]]], medians: Mapping[str, float]
) -> list[Problem]:
    queries, unstated = {}, []
    for name, (column, values) in read.items():
        asked = Problem("unit_unstated", column.header, name, choices=units_of(name))
        if column.unit and column.unit not in units_of(name):
            queries[name] = replace(asked, cause="unit_impossible")
        if column.unit or name not in USUAL_MEDIAN or not values:
            continue
        unstated.append(asked)
        low, high = USUAL_MEDIAN[name]
        if name == "k" and "n" not in read:
            low = LOW_K_WITHOUT_N
        if len(set(values)) >= ENOUGH_VALUES and not low <= medians[name] <= high:
            queries[name] = replace(asked, cause="unit_doubt", value=round(medians[name], 3))
    # A lab gives N, P and K in one unit, so doubt about one is doubt about all.
    if any(name in queries or read[name][0].unit in ("kg_acre", "mg_kg") for name in NPK if name in read):
        queries = {asked.name: asked for asked in unstated if asked.name in NPK} | queries
    return list(queries.values())


def _oxide_by_ratings(
    column: Column, measures: Sequence[Measure | None], ratings: Sequence[Cell], knowledge: Knowledge
) -> bool | Problem | None:
    """Whether the lab's ratings fit the values as oxides or as elements; None where they do not tell."""
    name, readings = cast(Parameter, column.name), []
    for each, cell in zip(measures, ratings, strict=True):
        code = _measure(cell, False)
        if each and (rating := each.rating or (CODE_RATINGS.get(code.value) if code else cells.rating(cell))):
            unit = cast(Unit, each.unit or column.unit or "kg_ha")
            readings.append(Reading(name, each.value, unit, rating=rating))

    def misfits(oxide: bool) -> int:
        doubts = (knowledge.resolve([replace(each, oxide=oxide)]).doubted for each in readings)
        return sum(doubt.kind == "rating_differs" for own in doubts for doubt in own)

    as_oxide, as_element = misfits(True), misfits(False)
    fewer, more = sorted((as_oxide, as_element))
    if fewer * CLEAR_MAJORITY < more:
        return as_oxide < as_element
    if fewer < max(CLEAR_MAJORITY, len(readings) * TOLERATED_MISFITS):
        return None
    return Problem("oxide_doubt", column.header, name, choices=forms_of(name))
