"""Turns a row into a sample. It is pure, so a mended cell or a corrected layout is simply read again."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from itertools import chain
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from advisory import units
from advisory.card import PARAMETERS
from advisory.field import Field
from advisory.knowledge import Knowledge
from advisory.units import Reading, Unit
from bot.sheets import cells
from bot.sheets.cells import MAX_CELL_CHARS, BadCell, Cell
from bot.sheets.files import Row
from bot.sheets.headers import NAMES, OXIDES, PERSON, TARGET, Column
from bot.sheets.layout import Layout
from bot.sheets.problems import Cause, Problem, SheetError
from bot.sheets.tables import Sheet
from bot.sheets.targets import read_asked, read_cell, target_of
from bot.sheets.words import lookup
from bot.wording.language import Language

# A cell here that we cannot read is left out and flagged. Elsewhere it refuses the row.
_DISPENSABLE = ("language", "sample_date", "soil_type", "soil_depth", "variety", "duration", "season")
_NEEDED_TO_PLAN = ("district", "crop")


class Sample(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """With `errors` the row could not be read. With only `gaps` it is a good sample that has no plan yet."""

    row: int
    tab: str = ""
    sample_id: str | None = None
    name: str | None = None
    phone: str | None = None
    language: Language | None = None
    village: str | None = None
    sample_date: date | None = None
    field: Field
    readings: tuple[Reading, ...] = ()  # as typed
    errors: tuple[Problem, ...] = ()
    gaps: tuple[Problem, ...] = ()
    flags: tuple[Problem, ...] = ()


class Fill(Struct, frozen=True):
    facts: dict[str, object]
    implied: dict[str, object]  # by its crop, so they hold only for the rows that take that crop
    readings: tuple[Reading, ...]


_NO_FILL = Fill({}, {}, ())


def read_fill(fill: Mapping[str, Cell], knowledge: Knowledge) -> Fill:
    """Raises `SheetError` for a value that cannot be used."""
    filled = sample_of({name: cell for name, cell in fill.items() if name not in TARGET}, knowledge)
    for problem in (*filled.errors, *filled.gaps, *filled.flags):
        if problem.cause not in ("missing", "no_values", "unlikely", "unit_unclear"):
            raise SheetError(replace(problem, row=None))
    facts = {name: getattr(filled if name in PERSON else filled.field, name, None) for name in fill}
    given = {name: value for name, value in facts.items() if value is not None}
    return Fill(given | read_asked(fill), cells.crop_facts(fill.get("crop", "")), filled.readings)


class SampleReader:
    """Reads the rows of one layout. `fill` gives, by clean name, a value for the rows that lack one."""

    def __init__(
        self, layout: Layout, knowledge: Knowledge, fill: Mapping[str, Cell] | None = None, tab: str = ""
    ) -> None:
        self._layout, self._knowledge, self._tab = layout, knowledge, tab
        read = [(at, column) for at, column in enumerate(layout.columns) if column.role == "value"]
        self._headers = {column.name: column.header for _, column in read}
        self._facts = [
            (at, column.name, _parser(column, layout.decimal_comma))
            for at, column in read
            if column.name not in PARAMETERS
        ]
        self._values = [
            (at, column.name, cast(Unit | None, column.unit), column.oxide)
            for at, column in read
            if column.name in PARAMETERS
        ]
        self._ratings = {each.name: at for at, each in enumerate(layout.columns) if each.role == "rating"}
        self._fill = read_fill(fill, knowledge) if fill else _NO_FILL

    def read(self, row: Row) -> Sample:
        width, held = len(self._layout.columns), row.cells
        errors, gaps, flags = found = list[Problem](), list[Problem](), list[Problem]()
        if len(held) < width:
            held += ("",) * (width - len(held))
        elif len(held) > width and not all(map(cells.is_blank, held[width:])):
            errors.append(Problem("extra_cells"))  # a stray comma has moved the values along
        facts = self._read_facts(held, errors, gaps, flags)
        readings = self._read_values(held, errors, flags)
        resolved = self._knowledge.resolve(readings)
        errors += map(self._about_value, resolved.refused)
        flags += map(self._about_value, resolved.doubted)
        if self._values and not readings and not errors:
            flags.append(Problem("no_values"))
        person = {name: facts.pop(name) for name in PERSON if name in facts}
        asked = {name: facts.pop(name) for name in TARGET if name in facts}
        field = Field(card=resolved.card, **facts)
        if asked.keys() & {"soil_series", "target_yield_t_ha"} and not errors:
            target = target_of(field, asked, self._knowledge)
            if isinstance(target, Problem):  # a series alone may be there only to describe the soil
                problem = replace(target, column=self._headers.get(target.name, ""))
                (errors if "target_yield_t_ha" in asked else flags).append(problem)
            else:
                field = replace(field, target=target)
        for problems in found:
            if problems:
                problems[:] = [replace(each, row=row.number, tab=self._tab) for each in problems]
        return Sample(
            row=row.number,
            tab=self._tab,
            field=field,
            readings=tuple(readings),
            errors=tuple(errors),
            gaps=tuple(gaps),
            flags=tuple(flags),
            **person,
        )

    def _read_facts(
        self, held: tuple[Cell, ...], errors: list[Problem], gaps: list[Problem], flags: list[Problem]
    ) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        implied: dict[str, object] = {}
        crop: Cell = ""
        for at, name, parse in self._facts:
            cell = held[at]
            if cells.is_blank(cell):
                continue
            try:
                facts[name] = parse(cell)
            except BadCell as bad:
                facts[name], problem = None, self._about_cell(bad.problem, name, cell)
                if name in _NEEDED_TO_PLAN:
                    is_known = problem.cause == "ambiguous"
                    gaps.append(problem if is_known else replace(problem, cause="not_covered", choices=()))
                elif name in _DISPENSABLE:
                    flags.append(problem if name == "sample_date" else replace(problem, cause="word_unused"))
                else:
                    errors.append(problem)
            else:
                if name == "crop":
                    crop, implied = cell, cells.crop_facts(cell)
        if "season" in facts or "season" in implied:  # the row's own season beats a filled month
            facts.setdefault("sowing_month", None)
        facts = ({} if "crop" in facts else self._fill.implied) | self._fill.facts | implied | facts
        if "establishment" not in facts and (ways := cells.rivals("establishment", crop)):
            errors.append(self._about_cell(Problem("ambiguous", choices=ways), "crop", crop))
        gaps += [Problem("missing", name=name) for name in _NEEDED_TO_PLAN if name not in facts]
        return facts

    def _read_values(
        self, held: tuple[Cell, ...], errors: list[Problem], flags: list[Problem]
    ) -> list[Reading]:
        readings, comma = [], self._layout.decimal_comma
        for at, name, own_unit, oxide in self._values:
            cell = held[at]
            unit = rating = bound = None
            if isinstance(cell, str):
                if cells.is_blank(cell):
                    continue
                try:
                    value, unit, rating, bound = cells.measure(cell, comma)
                except BadCell as bad:
                    if lookup("cell", cell) == "undetected":
                        flags.append(self._about_cell(Problem("bound_unused"), name, cell))
                    else:
                        errors.append(self._about_cell(bad.problem, name, cell))
                    continue
            else:
                value = cell
            if name in self._ratings:
                rating = rating or cells.rating(held[self._ratings[name]])
            reading = Reading(name, value, unit or own_unit, oxide, rating)
            if bound:
                usable = self._bound_settles(reading, bound)
                reading = replace(reading, value=value / 2 if bound == "<" else value * 1.001)
                cause: Cause = "bound_used" if usable else "bound_unused"
                flags.append(self._about_cell(Problem(cause, low=reading.value), name, cell))
                if not usable:
                    continue
            readings.append(reading)
        if self._fill.readings:
            own = {reading.parameter for reading in readings}
            readings += [each for each in self._fill.readings if each.parameter not in own]
        return readings

    def _bound_settles(self, reading: Reading, bound: str) -> bool:
        """ "<0.1" of zinc is deficient whatever the true value is, but "<1" may be either."""
        just_past = replace(reading, value=reading.value * (0.99 if bound == "<" else 1.01))
        ratings = self._knowledge.ratings
        rated = ratings.rate(self._knowledge.resolve([just_past]).card).get(reading.parameter)
        outermost = ratings.bands[reading.parameter][0 if bound == "<" else -1]
        return reading.parameter != "ph" and rated == outermost.rating

    def _about_cell(self, problem: Problem, name: str, cell: Cell) -> Problem:
        return replace(
            problem, column=self._headers[name], name=name, value=cells.text(cell)[:MAX_CELL_CHARS]
        )

    def _about_value(self, problem: units.Problem) -> Problem:
        name = problem.parameter
        value = cells.text(problem.value)
        return Problem(problem.kind, self._headers.get(name, name), name, value, problem.low, problem.high)


def samples_in(sheet: Sheet, knowledge: Knowledge, fill: Mapping[str, Cell]) -> Iterator[Sample]:
    """A bad fill is refused at once. The rows are read as they are asked for."""
    return chain(
        *(
            map(SampleReader(table.layout, knowledge, fill, table.tab).read, table.rows)
            for table in sheet.tables
        )
    )


def sample_of(
    values: Mapping[str, object], knowledge: Knowledge, row: int = 1, fill: Mapping[str, Cell] | None = None
) -> Sample:
    """A sample from clean column names, as the API and a form give them. A value may carry its unit."""
    given = {name: value for name, value in values.items() if value is not None and value != ""}
    columns = tuple(Column(name, OXIDES.get(name, name), "value", oxide=name in OXIDES) for name in given)
    held = tuple(value if isinstance(value, float) else str(value) for value in given.values())
    known = tuple(each if each.name in NAMES else Column(each.header) for each in columns)
    sample = SampleReader(Layout(known, ""), knowledge, fill).read(Row(row, held))
    errors = [Problem("unknown_column", value=c.header, choices=NAMES, row=row) for c in known if not c.name]
    errors += [
        Problem("duplicate", oxide, element, element, choices=(element, oxide), row=row)
        for oxide, element in OXIDES.items()
        if oxide in given and element in given
    ]
    return replace(sample, errors=(*errors, *sample.errors))


def _parser(column: Column, decimal_comma: bool) -> Callable[[Cell], object]:
    parsers: dict[str, Callable[[Cell], object]] = {
        **dict.fromkeys(("name", "village", "taluka"), _as_typed),
        "sample_id": lambda cell: cells.identifier(_as_typed(cell)),
        "phone": cells.phone,
        "sample_date": cells.day,
        "sowing_month": cells.month,
        "area_acre": lambda cell: cells.area_acre(cell, column.unit or "acre", decimal_comma),
        "yield_t_ha": lambda cell: cells.paddy_yield(cell, decimal_comma),
        "ratoon": lambda cell: (cells.word("answer", cell) or cells.choice("ratoon", cell)) == "yes",
        **dict.fromkeys(TARGET, lambda cell: read_cell(column.name, cell, decimal_comma)),
        "water": lambda cell: _water(cell, column.header),
    }
    return parsers.get(column.name) or partial(cells.choice, column.name)


def _water(cell: Cell, header: str) -> str:
    """Yes or no will do under a header such as "Irrigated"."""
    if (answer := cells.word("answer", cell)) and (asked := cells.word("water", header)):
        return "irrigated" if (answer == "yes") == (asked == "irrigated") else "rainfed"
    return cells.choice("water", cell)


def _as_typed(cell: Cell) -> str:
    if len(written := cells.text(cell)) > MAX_CELL_CHARS:
        raise BadCell("too_long", high=MAX_CELL_CHARS)
    return written
