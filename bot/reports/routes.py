"""The way that a push would take to its farmer, and the message that a report would go as."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct, structs
from sqlalchemy import Connection, Row, select

from advisory.advice import advise
from advisory.knowledge import Knowledge
from bot.dialog.messages import Reply
from bot.dialog.push import push, wants_plan
from bot.reports.views import Push, Reason, Route
from bot.store.contacts import Address, Channel
from bot.store.tables import contacts
from bot.store.tables.reports import links
from bot.wording.language import Language
from bot.wording.report import Report
from bot.wording.sms import parts

_CONTACT = contacts.c["channel", "address", "language", "stopped", "blocked"]


class Addressee(Struct, frozen=True):
    kvk_id: int
    recipient: str | None
    phone: str | None


class Way(Struct, frozen=True):
    route: Route
    language: Language | None  # the farmer's own choice
    to: Address | None = None
    reason: Reason | None = None  # why there is no address


def ways(connection: Connection, addressees: Sequence[Addressee], channels: Collection[Channel]) -> list[Way]:
    recipients = {each.recipient for each in addressees if each.recipient}
    by_phone = defaultdict(list)
    for row in connection.execute(
        select(contacts.c.phone, *_CONTACT).where(contacts.c.phone.in_(recipients))
    ):
        by_phone[row.phone].append(row)
    linked = select(*links.c["kvk_id", "recipient"], *_CONTACT).join_from(links, contacts)
    by_code = {
        (row.kvk_id, row.recipient): [row]
        for row in connection.execute(linked.where(links.c.recipient.in_(recipients)))
    }
    return [
        _way(by_code.get((each.kvk_id, each.recipient), []) + by_phone[each.recipient], each.phone, channels)
        for each in addressees
    ]


def way_to(connection: Connection, contact_id: int, channels: Collection[Channel], *, own_first: bool) -> Way:
    """To someone who has written to us. With `own_first`, by the channel that they wrote on if it is open."""
    known = select(*contacts.c["id", "phone"], *_CONTACT)
    own = connection.execute(known.filter_by(id=contact_id)).one()
    if not own.phone or (own_first and own.channel in channels and not own.blocked):
        return _way([own], own.phone, channels)
    way = _way(list(connection.execute(known.filter_by(phone=own.phone))), own.phone, channels)
    return structs.replace(way, language=own.language or way.language)


def _way(known: list[Row[Any]], phone: str | None, channels: Collection[Channel]) -> Way:
    known.sort(key=lambda contact: contact.channel != "telegram")
    language = next((contact.language for contact in known if contact.language), None)
    if any(contact.stopped for contact in known):
        return Way("stopped", language, reason="stopped")
    for contact in known:
        if contact.channel in channels and not contact.blocked:
            return Way(contact.channel, language, Address(contact.channel, contact.address))
    if phone and "sms" in channels:
        return Way("sms", language, Address("sms", phone))
    if not (phone or known):
        return Way("no_phone", language, reason="no_phone")
    return Way("held", language, reason="blocked" if any(each.blocked for each in known) else "no_route")


def around_telegram(way: Way, phone: str | None, channels: Collection[Channel]) -> Way:
    """By SMS if it can be, for a push that Telegram keeps failing."""
    if way.route == "telegram" and phone and "sms" in channels:
        return Way("sms", way.language, Address("sms", phone))
    return way


def messages(reports: Sequence[Report], ways: Sequence[Way], knowledge: Knowledge) -> list[Reply]:
    advices = iter(advise([report.field for report in reports if wants_plan(report)], knowledge))
    return [
        push(
            report,
            next(advices) if wants_plan(report) else None,
            way.language or report.language,
            "chat" if way.route == "telegram" else "sms",
            knowledge,
        )
        for report, way in zip(reports, ways, strict=True)
    ]


def previews(reports: Sequence[Report], ways: Sequence[Way], knowledge: Knowledge) -> list[Push]:
    return [
        Push(
            way.route,
            way.language or report.language,
            reply.text,
            parts(reply.text) if way.route == "sms" else 0,
        )
        for report, way, reply in zip(reports, ways, messages(reports, ways, knowledge), strict=True)
    ]
