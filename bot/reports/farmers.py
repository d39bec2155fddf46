"""Finds a KVK's farmers, and shows what it may see of them."""

import re
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Select, exists, func, select

from advisory.advice import Advice
from advisory.field import Field
from bot.dialog.messages import Message, Reply, Text
from bot.reports import matching, villages
from bot.reports.context import PAGE_ROWS, Context
from bot.reports.deliveries import delivery_of, find_report
from bot.reports.views import ChatFarmer, Farmer, Found, GivenAdvice, NotFound, Said, Village
from bot.sheets import cells
from bot.store import reports as stored
from bot.store.tables import advice, contacts, farmers, fields, inbox, outbox
from bot.store.tables.reports import links, report_terms, reports
from bot.store.tables.staff import kvk_districts
from bot.wording.tokens import normalise

MAX_QUERY_WORDS = 6
MAX_MESSAGES = 200
_LAST_LETTER = "\U0010ffff"
_FIELDS = fields.join(farmers).join(contacts)
REAL = contacts.c.channel.not_in(("try_chat", "try_sms"))


class Farmers:
    def __init__(self, context: Context) -> None:
        self._read = context.reader.run

    async def search(self, kvk_id: int, query: str, limit: int = PAGE_ROWS) -> Found:
        """By the starts of words in a name, village or sample id, or of a phone. Else the newest."""
        return await self._read(_search, kvk_id, query[: cells.MAX_CELL_CHARS], limit)

    async def of_report(self, kvk_id: int, report_id: int) -> Farmer:
        def read(connection: Connection) -> Farmer:
            row = find_report(connection, kvk_id, report_id)
            linked = select(links.c.contact_id).filter_by(kvk_id=kvk_id, recipient=row.recipient)
            known = select(contacts).where((contacts.c.phone == row.recipient) | contacts.c.id.in_(linked))
            return _farmer(
                connection,
                kvk_id,
                row.phone,
                list(connection.execute(known)),
                reports.c.recipient == row.recipient,
            )

        return await self._read(read)

    async def of_contact(self, kvk_id: int, contact_id: int) -> Farmer:
        def read(connection: Connection) -> Farmer:
            own = (
                select(contacts).select_from(_FIELDS).where(contacts.c.id == contact_id, owned(kvk_id), REAL)
            )
            if not (row := connection.execute(own.limit(1)).first()):
                raise NotFound
            return _farmer(connection, kvk_id, row.phone, [row], stored.addressed_to(row.id, row.phone))

        return await self._read(read)

    async def advice(self, kvk_id: int, advice_id: int) -> GivenAdvice:
        if found := await self._read(advices, kvk_id, advice.c.id == advice_id):
            return found[0]
        raise NotFound

    async def villages(self, kvk_id: int, upload_id: int | None = None) -> list[Village]:
        """Those with the most samples first."""
        return await self._read(villages.every, kvk_id, upload_id)


def owned(kvk_id: int) -> ColumnElement[bool]:
    """A field is the KVK's that uploaded or linked it, else its district's."""
    by_district = select(kvk_districts.c.kvk_id).where(kvk_districts.c.district == fields.c.district)
    return func.coalesce(fields.c.kvk_id, by_district.scalar_subquery(), 0) == kvk_id


def _search(connection: Connection, kvk_id: int, query: str, limit: int) -> Found:
    digits = re.sub(r"[\s()-]", "", normalise(query))
    number = re.fullmatch(r"(?:\+91|(?:91|0)(?=\d{10}$))?(\d{5,10})", digits)
    words = matching.words(query)[:MAX_QUERY_WORDS]
    ids = [*(_report_ids(connection, kvk_id, [number[1]], limit) if number else ())]
    ids = list(dict.fromkeys(ids + _report_ids(connection, kvk_id, words, limit)))
    found = connection.execute(
        select(reports).where(reports.c.id.in_(ids[:limit])).order_by(reports.c.id.desc())
    )
    deliveries = [delivery_of(row) for row in found]

    chatting = select(contacts.c.id, *contacts.c["channel", "phone"], *fields.c["district", "taluka"])
    chatting = chatting.select_from(_FIELDS).where(REAL).limit(limit + 1)
    queries: list[Select[Any]]
    if number:
        queries = [chatting.where(_starts(contacts.c.phone, f"+91{number[1]}", "9" * 10), owned(kvk_id))]
    else:
        districts = connection.scalars(select(kvk_districts.c.district).filter_by(kvk_id=kvk_id))
        named = cells.word("district", query) if words else None
        newest = chatting.order_by(fields.c.id.desc())
        queries = [
            newest.where(fields.c.district == district, owner)
            for district in districts
            if not words or district == named
            for owner in (fields.c.kvk_id.is_(None), fields.c.kvk_id == kvk_id)
        ]
    chats = {row.id: ChatFarmer(*row) for each in queries for row in connection.execute(each)}
    newest_chats = [chats[contact_id] for contact_id in sorted(chats, reverse=True)]
    return Found(deliveries, newest_chats[:limit], max(len(ids), len(chats)) > limit)


def _starts(column: ColumnElement[Any], start: str, last: str = _LAST_LETTER) -> ColumnElement[bool]:
    return (column >= start) & (column <= start + last)  # a range, which an index serves


def _report_ids(connection: Connection, kvk_id: int, words: list[str], limit: int) -> list[int]:
    if not words:
        newest = select(reports.c.id).filter_by(kvk_id=kvk_id).order_by(reports.c.id.desc())
        return list(connection.scalars(newest.limit(limit + 1)))

    def having(word: str) -> Select[Any]:
        return (
            select(report_terms.c.report_id)
            .filter_by(kvk_id=kvk_id)
            .where(_starts(report_terms.c.term, word))
        )

    def commonness(word: str) -> int:
        return connection.execute(
            select(func.count()).select_from(having(word).limit(5000).subquery())
        ).scalar_one()

    rarest, *others = sorted(words, key=commonness) if words[1:] else words
    query, also = having(rarest), report_terms.alias()
    for word in others:
        query = query.where(
            exists().where(also.c.report_id == report_terms.c.report_id, _starts(also.c.term, word))
        )
    return list(connection.scalars(query.order_by(report_terms.c.term).limit(2 * limit + 1)))


def _farmer(
    connection: Connection, kvk_id: int, phone: str | None, known: list[Row[Any]], theirs: ColumnElement[bool]
) -> Farmer:
    newest = select(reports).where(theirs).order_by(reports.c.id.desc()).limit(MAX_MESSAGES)
    own = connection.execute(newest.where(reports.c.kvk_id + 0 == kvk_id)).all()  # "+ 0": not by that index
    open_chats = [each.id for each in known if only_ours(connection, kvk_id, each)]
    return Farmer(
        phone=phone,
        on_telegram=any(each.channel == "telegram" for each in known),
        stopped=any(each.stopped for each in known),
        reports=[delivery_of(row) for row in own],
        advices=advices(connection, kvk_id, farmers.c.contact_id.in_([each.id for each in known])),
        messages=_messages(connection, open_chats, [row.id for row in own]),
    )


def only_ours(connection: Connection, kvk_id: int, contact: Row[Any]) -> bool:
    """A conversation cannot be split by field, so one that touches another KVK's is shown to neither."""
    others = (
        select(fields.c.id).join(farmers).where(farmers.c.contact_id == contact.id, ~owned(kvk_id)),
        select(reports.c.id).where(
            stored.addressed_to(contact.id, contact.phone), reports.c.kvk_id != kvk_id
        ),
    )
    return not any(connection.scalar(query.limit(1)) for query in others)


def advices(
    connection: Connection, kvk_id: int, which: ColumnElement[bool], limit: int = PAGE_ROWS
) -> list[GivenAdvice]:
    query = select(advice, fields.c.report_id).select_from(
        advice.join(_FIELDS, advice.c.field_id == fields.c.id)
    )
    query = query.where(which, owned(kvk_id), REAL).order_by(advice.c.id.desc()).limit(limit)
    return [
        GivenAdvice(
            row.id,
            msgspec.json.decode(row.asked, type=Field),
            msgspec.json.decode(row.given, type=Advice),
            row.report_id,
            row.created_at,
        )
        for row in connection.execute(query)
    ]


def _messages(connection: Connection, contact_ids: list[int], report_ids: list[int]) -> list[Said]:
    """A farmer's message comes with its replies, so the replies' order serves for both."""
    query = (
        select(outbox, contacts.c.channel, inbox.c.message)
        .select_from(outbox.join(contacts).outerjoin(inbox, inbox.c.key == outbox.c.inbox_key))
        .where(outbox.c.contact_id.in_(contact_ids) | outbox.c.report_id.in_(report_ids))
        .order_by(outbox.c.id.desc())
    )
    found, said = connection.execute(query.limit(MAX_MESSAGES)).all(), []
    for row, older in zip(found, [*found[1:], None], strict=False):
        said.append(Said(False, row.channel, msgspec.json.decode(row.reply, type=Reply).text, row.created_at))
        if row.message and not (older and older.inbox_key == row.inbox_key):
            message = _decode_message(row.message)
            if isinstance(message, Text):
                said.append(Said(True, row.channel, message.text, row.created_at))
    return said


_decode_message = msgspec.json.Decoder(Message | None).decode
