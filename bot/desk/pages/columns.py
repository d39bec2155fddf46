"""The forms that ask how a sheet's columns are read. An option's value is its whole answer, or else empty."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from advisory.units import OXIDE_PER_ELEMENT
from bot.desk.pages import labels
from bot.desk.pages.labels import Options
from bot.sheets.headers import NAMES, OXIDE_OF, Column
from bot.sheets.layout import Layout
from bot.sheets.problems import Problem
from bot.wording.language import Voice


class ColumnForm(Struct, frozen=True):
    column: Column
    lists: list[Options]  # what it is read as, then any unit and form; the present choice is the empty one


def forms(say: Voice, layout: Layout) -> Iterator[ColumnForm]:
    for at, column in enumerate(layout.columns, 1):
        name = column.name if column.role == "value" else "ignore"
        names = [("ignore", say("Not used")), *((each, labels.column(say, each)) for each in NAMES)]
        lists = [_answers(f"name:#{at}", names, name)]
        if units := labels.units(say, name):
            assumed = [] if column.unit else [("", say("{unit} (assumed)", unit=units[0][1]))]
            lists.append(assumed + _answers(f"unit:{name}", units, column.unit))
        if name in OXIDE_PER_ELEMENT:
            element, oxide = _forms(say, name)
            lists.append(_answers(f"unit:{name}", [element, oxide], (oxide if column.oxide else element)[0]))
        if column.header or column.role == "value":
            yield ColumnForm(column, lists)


def brief(say: Voice, column: Column) -> str:
    """The header, with the unit that it is read in."""
    return ": ".join(filter(None, (column.header, read_in(say, column))))


def read_in(say: Voice, column: Column) -> str:
    """Such as "P2O5 kg/acre". Empty for a column that has no unit."""
    if column.role != "value" or not (units := labels.units(say, column.name)):
        return ""
    unit = dict(units).get(column.unit or "", say("{unit} (assumed)", unit=units[0][1]))
    return f"{say.name('oxide', column.name)} {unit}" if column.oxide else unit


def options(say: Voice, query: Problem, layout: Layout) -> Options:
    name = query.name
    if query.cause == "duplicate":
        headers = {f"#{at}": each.header for at, each in enumerate(layout.columns, 1)}
        return [(f"name:{at}:{name}", f"{headers[at]} ({at})") for at in query.choices]
    at = next(
        at for at, each in enumerate(layout.columns, 1) if (each.header, each.name) == (query.column, name)
    )
    unused = (f"name:#{at}:ignore", say("Not used"))
    if query.cause in ("codes", "header_unclear"):
        return [unused, (f"name:#{at}:{name}", labels.column(say, name))]
    is_about_form = query.cause in ("oxide_doubt", "oxide_changed")
    offered = _forms(say, name) if is_about_form else labels.units(say, name)
    return [*_answers(f"unit:{name}", offered), unused]


def read_answers(answers: Iterable[str]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The names by position, and the units by name."""
    parts = [parts for answer in answers if len(parts := answer.split(":")) == 3]
    return (
        {subject: value for kind, subject, value in parts if kind == "name"},
        [(subject, value) for kind, subject, value in parts if kind == "unit"],
    )


def _forms(say: Voice, name: str) -> Options:
    oxide = OXIDE_OF[name].upper()
    return [(name, say("{name} (element)", name=name.upper())), (oxide, say("{name} (oxide)", name=oxide))]


def _answers(about: str, options: Options, present: str | None = None) -> Options:
    return [("" if key == present else f"{about}:{key}", label) for key, label in options]
