"""What a KVK's officers see of their farmers' questions, and of messages that we could not answer."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, exists, select

from bot.dialog.messages import Message, Text
from bot.reports.context import PAGE_ROWS, Context
from bot.reports.farmers import REAL, advices, only_ours, owned
from bot.reports.routes import way_to
from bot.reports.views import GivenAdvice, NotFound, Page, Route
from bot.store.followups import answer_message
from bot.store.tables import contacts, farmers, fields, inbox
from bot.store.tables.followups import followups, questions
from bot.store.tables.reports import links, reports
from bot.store.tables.staff import kvks
from bot.wording.language import Language
from bot.wording.sms import parts

_IN_FULL = (
    select(questions, *contacts.c["channel", "phone"], kvks.c.name.label("kvk"), followups.c.status)
    .join_from(questions, contacts)
    .join(kvks, kvks.c.id == questions.c.kvk_id)
    .outerjoin(followups, followups.c.question_id == questions.c.id)
)


class Question(Struct, frozen=True, kw_only=True):
    id: int
    contact_id: int
    phone: str | None
    kvk: str
    text: str
    created_at: datetime
    answer: str | None
    answered_by: str | None
    answered_at: datetime | None
    status: str | None  # of the answer
    language: Language | None
    route: Route
    by_sms: bool
    last_advice: GivenAdvice | None  # on a field of this KVK

    def message(self, answer: str) -> str:
        return answer_message(self.kvk, answer, self.language).text

    def sms_parts(self, answer: str) -> int:
        return parts(self.message(answer)) if self.by_sms else 0


class SetAside(Struct, frozen=True):
    contact_id: int
    phone: str | None
    text: str | None  # None for a tap or an attachment
    at: datetime


class Questions:
    def __init__(self, context: Context) -> None:
        self._read = context.reader.run
        self._channels = context.channels

    async def page(self, kvk_id: int, answered: bool, after: int | None, limit: int) -> Page[Question]:
        """The open ones oldest first, and the answered ones newest first."""
        query, number = _IN_FULL.where(questions.c.kvk_id == kvk_id), questions.c.id
        if answered:
            query = query.where(questions.c.answered_at.is_not(None)).order_by(number.desc())
        else:
            query = query.where(questions.c.answered_at.is_(None)).order_by(number)
        if after:
            query = query.where(number < after if answered else number > after)

        def read(connection: Connection) -> Page[Question]:
            found = connection.execute(query.limit(limit + 1)).all()
            items = [self._question(connection, row) for row in found[:limit]]
            return Page(items, items[-1].id if found[limit:] else None)

        return await self._read(read)

    async def get(self, kvk_id: int, question_id: int) -> Question:
        def read(connection: Connection) -> Question:
            query = _IN_FULL.where(questions.c.id == question_id, questions.c.kvk_id == kvk_id)
            if row := connection.execute(query).first():
                return self._question(connection, row)
            raise NotFound

        return await self._read(read)

    async def set_aside(self, kvk_id: int, with_unclaimed: bool) -> list[SetAside]:
        """The newest. `with_unclaimed` adds those of farmers who have no field or report yet."""
        return await self._read(_set_aside, kvk_id, with_unclaimed)

    def _question(self, connection: Connection, row: Row[Any]) -> Question:
        way = way_to(connection, row.contact_id, self._channels, own_first=True)
        given = advices(connection, row.kvk_id, farmers.c.contact_id == row.contact_id, limit=1)
        return Question(
            **{name: getattr(row, name) for name in Question.__struct_fields__ if name in row._fields},
            language=way.language,
            route=way.route,
            by_sms=(way.to or row).channel == "sms",
            last_advice=given[0] if given else None,
        )


def _set_aside(connection: Connection, kvk_id: int, with_unclaimed: bool) -> list[SetAside]:
    field = exists().where(farmers.c.contact_id == contacts.c.id, fields.c.farmer_id == farmers.c.id)
    report = exists().where(reports.c.recipient == contacts.c.phone)
    link = exists().where(links.c.contact_id == contacts.c.id)
    ours = (
        field.where(owned(kvk_id))
        | report.where(reports.c.kvk_id == kvk_id)
        | link.where(links.c.kvk_id == kvk_id)
    )
    query = (
        select(*contacts.c["id", "phone"], *inbox.c["message", "created_at"])
        .join_from(inbox, contacts)
        .where(inbox.c.error.is_not(None), REAL, ours | ~(field | report | link) if with_unclaimed else ours)
        .order_by(inbox.c.created_at.desc())
    )
    return [
        SetAside(row.id, row.phone, _text(row.message), row.created_at)
        for row in connection.execute(query.limit(PAGE_ROWS)).all()
        if only_ours(connection, kvk_id, row)
    ]


def _text(stored: str) -> str | None:
    message = msgspec.json.decode(stored, type=Message | None)
    return message.text if isinstance(message, Text) else None
