"""Staff's answers about a lab's columns, remembered for the next sheet with the same headers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import geometric_mean

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, select

from advisory.card import NPK
from advisory.knowledge import Knowledge
from bot.reports.context import as_json
from bot.reports.views import UploadTable
from bot.sheets.files import Row
from bot.sheets.layout import Layout, answered, forms_of, judge, units_of
from bot.sheets.problems import Problem
from bot.sheets.tables import Table
from bot.store.tables.reports import layouts

MAX_ANSWERS = 100
# Our rule: past this factor, about half way to another unit, the values may be another lab's.
# P and K each vary much between villages, so they count only together with the others.
MAX_DRIFT = {NPK: 1.5, ("n",): 1.5, ("area_acre",): 1.5, ("oc",): 3, ("ec",): 30}


class Answer(Struct, frozen=True, array_like=True):
    names: Mapping[str, str]
    units: Sequence[tuple[str, str]]
    medians: Mapping[str, float] = {}  # of the sheet that it was given for


def corrected(layout: Layout, answers: Sequence[Answer], rows: Sequence[Row], knowledge: Knowledge) -> Layout:
    columns = list(layout.columns)
    for answer in answers:
        columns = answered(columns, answer.names, answer.units)
    pending = [each for each in layout.queries if each.cause in ("unit_changed", "oxide_changed")]
    return _asking(judge(columns, rows, knowledge), pending, answers)


def recalled(connection: Connection, kvk_id: int, table: Table, knowledge: Knowledge) -> UploadTable:
    """Two labs can share their headers, so a unit is asked again if the values are unlike its sheet's."""
    answers = _answers(connection, kvk_id, table.layout.fingerprint)
    if not answers:
        return UploadTable(table.tab, table.layout)
    layout = corrected(table.layout, answers, table.rows, knowledge)
    fitting = [replace(each, units=()) if _has_drifted(each, layout.medians) else each for each in answers]
    if fitting != answers:
        layout = corrected(table.layout, fitting, table.rows, knowledge)
    is_used = any(each.names or each.units for each in fitting)
    return UploadTable(table.tab, _asking(layout, _questions(answers, layout), fitting), is_used)


def remember(connection: Connection, kvk_id: int, layout: Layout, answer: Answer) -> None:
    given = [*_answers(connection, kvk_id, layout.fingerprint), answer][-MAX_ANSWERS:]
    answers = [replace(each, medians=each.medians or layout.medians) for each in given]
    same = {"kvk_id": kvk_id, "fingerprint": layout.fingerprint}
    connection.execute(layouts.delete().filter_by(**same))
    connection.execute(layouts.insert().values(answers=as_json(answers), **same))


def _answers(connection: Connection, kvk_id: int, fingerprint: str) -> list[Answer]:
    stored = connection.scalar(select(layouts.c.answers).filter_by(kvk_id=kvk_id, fingerprint=fingerprint))
    return msgspec.json.decode(stored or "[]", type=list[Answer])


def _has_drifted(answer: Answer, medians: Mapping[str, float]) -> bool:
    ratios = {name: medians[name] / then for name, then in answer.medians.items() if name in medians}
    return any(
        not 1 / limit <= geometric_mean([ratios[name] for name in names if name in ratios] or [1]) <= limit
        for names, limit in MAX_DRIFT.items()
        if any(name in names for name, _ in answer.units)
    )


def _asking(layout: Layout, questions: Iterable[Problem], answers: Sequence[Answer]) -> Layout:
    """Adds the questions that are still open."""
    read = {(each.header, each.name) for each in layout.columns if each.role == "value"}
    covered = {(each.name, each.choices) for each in (*_questions(answers, layout), *layout.queries)}
    still_open = (
        each
        for each in questions
        if (each.column, each.name) in read and (each.name, each.choices) not in covered
    )
    return replace(layout, queries=(*layout.queries, *still_open))


def _questions(answers: Sequence[Answer], layout: Layout) -> Iterator[Problem]:
    """Those that the answers settle."""
    for column in (each for each in layout.columns if each.role == "value"):
        name = column.name
        given = {unit.lower() for answer in answers for own, unit in answer.units if own == name}
        if given.difference(forms_of(name)):
            yield Problem("unit_changed", column.header, name, choices=units_of(name))
        if given.intersection(forms_of(name)):
            yield Problem("oxide_changed", column.header, name, choices=forms_of(name))
