"""Staff's answers about a lab's columns, remembered for the next sheet with the same headers."""

from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Connection, select

from advisory.knowledge import Knowledge
from bot.reports.context import as_json
from bot.reports.views import UploadTable
from bot.sheets.files import Row
from bot.sheets.layout import Layout, answered, judge
from bot.sheets.tables import Table
from bot.store.tables.reports import layouts

MAX_ANSWERS = 100

Answer = tuple[Mapping[str, str], Sequence[tuple[str, str]]]  # names and units


def corrected(layout: Layout, answers: Sequence[Answer], rows: Sequence[Row], knowledge: Knowledge) -> Layout:
    columns = list(layout.columns)
    for names, units in answers:
        columns = answered(columns, names, units)
    return judge(columns, rows, knowledge)


def recalled(connection: Connection, kvk_id: int, table: Table, knowledge: Knowledge) -> UploadTable:
    answers = _answers(connection, kvk_id, table.layout.fingerprint)
    layout = corrected(table.layout, answers, table.rows, knowledge) if answers else table.layout
    return UploadTable(table.tab, layout, bool(answers))


def remember(connection: Connection, kvk_id: int, fingerprint: str, answer: Answer) -> None:
    answers = [*_answers(connection, kvk_id, fingerprint), answer][-MAX_ANSWERS:]
    same = {"kvk_id": kvk_id, "fingerprint": fingerprint}
    connection.execute(layouts.delete().filter_by(**same))
    connection.execute(layouts.insert().values(answers=as_json(answers), **same))


def _answers(connection: Connection, kvk_id: int, fingerprint: str) -> list[Answer]:
    stored = connection.scalar(select(layouts.c.answers).filter_by(kvk_id=kvk_id, fingerprint=fingerprint))
    return msgspec.json.decode(stored or "[]", type=list[Answer])
