"""Reads lab sheets with a few columns more: fields with their class, and samples with their place."""

from collections.abc import Callable, Collection
from functools import partial

from msgspec.structs import replace

from advisory.cultivation import cultivation_of
from advisory.knowledge import Knowledge
from advisory.suitability.grades import GRADES, Grade
from advisory.training.results import GradedField, SoilSample
from bot.sheets import cells
from bot.sheets.cells import BadCell, Cell
from bot.sheets.files import Row
from bot.sheets.problems import Problem, SheetError
from bot.sheets.samples import Sample, SampleReader
from bot.sheets.tables import corrected, open_sheet
from bot.sheets.words import lookup, squash
from bot.training.rows import Answers, Line, Record, Unanswered, each_row, places_of

# Our limits, against slips of the hand.
WEATHER = {"rain_mm": (0, 10_000), "temperature_c": (-5, 50), "stored_moisture_mm": (0, 2000)}
PLACE = {"lat": (-90, 90), "lon": (-180, 180)}
EXTRA = dict.fromkeys(("ca", "mg", "na", "mo"), (0, 100_000))
_OF_NO_USE = ("name", "phone", "language", "area_acre", "soil_series", "target_yield_t_ha")


def graded_fields(
    data: bytes, file_name: str, answers: Answers, knowledge: Knowledge, refused: list[Problem]
) -> list[GradedField]:
    """An unknown sowing month or water is assumed, just as the advice assumes it."""

    def graded(sample: Sample, line: Line) -> GradedField:
        for gap in sample.gaps:
            raise SheetError(_as_fault(gap))
        usual = cultivation_of(sample.field, False, knowledge).filled
        field = replace(
            sample.field,
            **{name: usual[name] for name in ("sowing_month", "water") if name in usual},
            **{name: line.number(name, limits) for name, limits in WEATHER.items()},
        )
        return GradedField(field, line.needed("class", line.read("class", _grade)))

    own, needed = ("class", *WEATHER), ("class", "district", "crop")
    return _read(data, file_name, answers, knowledge, refused, own, needed, graded)


def soil_samples(
    data: bytes, file_name: str, answers: Answers, knowledge: Knowledge, refused: list[Problem]
) -> list[SoilSample]:
    """Samples from outside our districts can train a model. A few among ours are taken for misspellings."""

    def placed(sample: Sample, line: Line) -> tuple[SoilSample, list[Problem]]:
        field, village = sample.field, line.needed("village", sample.village)
        names = (field.district or cells.text(line.cell("district")), field.taluka or "", village)
        lat, lon = (line.number(name, limits) for name, limits in PLACE.items())
        if lat is None or lon is None or lat == lon == 0:  # a GPS with no fix gives 0, 0
            lat = lon = None
        extra = {name: value for name in EXTRA if (value := line.number(name, EXTRA[name])) is not None}
        unplaced = [_as_fault(gap) for gap in sample.gaps if gap.name == "district"]
        return SoilSample(field, "/".join(map(squash, names)), lat, lon, extra), unplaced

    found = _read(data, file_name, answers, knowledge, refused, (*PLACE, *EXTRA), ("village",), placed)
    ours = [sample for sample, unplaced in found if not unplaced]
    if len(ours) * 2 <= len(found):
        return [sample for sample, _ in found]
    refused += [problem for _, unplaced in found for problem in unplaced]
    return ours


def _as_fault(gap: Problem) -> Problem:
    return replace(gap, cause="empty" if gap.cause == "missing" else "outside")


def _read(
    data: bytes,
    file_name: str,
    answers: Answers,
    knowledge: Knowledge,
    refused: list[Problem],
    own: Collection[str],
    needed: Collection[str],
    record: Callable[[Sample, Line], Record],
) -> list[Record]:
    """The sheet reader is told to ignore our own columns, or it might take "Class" for a lab's rating."""
    sheet = open_sheet(data, file_name, knowledge)
    columns = [column for table in sheet.tables for column in table.layout.columns]
    named = {header: name for header, name in answers.names.items() if name in own}

    def own_name(header: str) -> str | None:
        name = named.get(header.lower()) or lookup("record", header.partition("(")[0])
        return (
            name if name in own and (header.lower() in named or header.lower() not in answers.names) else None
        )

    ignored = [each.header for each in columns if own_name(each.header) or each.name in _OF_NO_USE]
    names = {**answers.names, **dict.fromkeys(ignored, "ignore")}
    sheet = corrected(sheet, names, answers.units, knowledge)
    if queries := [query for table in sheet.tables for query in table.layout.queries]:
        raise Unanswered(queries)

    def read(reader: SampleReader, line: Callable[[Row], Line], row: Row) -> Record:
        sample = reader.read(row)
        for error in sample.errors:
            raise SheetError(error)
        return record(sample, line(row))

    records = []
    for table in sheet.tables:
        headers = [column.header for column in table.layout.columns]
        found = (
            each.name if each.role == "value" else own_name(each.header) for each in table.layout.columns
        )
        places = places_of(found, headers, table.tab)
        for name in needed:
            if name not in places and (name in own or name not in answers.fill):
                raise SheetError(Problem("needs_column", value=name, tab=table.tab))
        reader = SampleReader(table.layout, knowledge, answers.fill, table.tab)
        line = partial(Line, headers=headers, places=places, decimal_comma=table.layout.decimal_comma)
        records += each_row(table.rows, table.tab, partial(read, reader, line), refused)
    return records


def _grade(cell: Cell) -> Grade:
    for grade in GRADES:
        if squash(cells.text(cell)) == grade.lower():
            return grade
    raise BadCell("unknown_word", choices=GRADES)
