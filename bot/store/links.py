"""Ties a chat to its reports: by the farmer's own phone number, or by a code from the desk."""

import hashlib
import re
import secrets
from datetime import datetime, timedelta

from msgspec import structs
from sqlalchemy import Connection, func, select

from bot.store import contacts, reports, tables
from bot.store.contacts import Address, Conversation
from bot.store.tables.reports import link_codes, link_guesses, links
from bot.store.tables.reports import reports as report_table

CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is read as another
CODE_LENGTH = 8
CODE_LASTS = timedelta(days=7)
MAX_GUESSES, GUESSES_LAST = 5, timedelta(hours=1)

_OFFERED = re.compile(
    r"\s*(?:/start\s+(\w{8})|(?:/?link|இணை|லிங்க்|लिंक|जोडा)[\s:]+(\w{4}[ -]?\w{4}|(?=\S*\d)[\w-]+))[\s.]*",
    re.IGNORECASE | re.ASCII,
)


def code_in(text: str) -> str | None:
    match = _OFFERED.fullmatch(text)
    return match[1] or match[2] if match else None


def issue(connection: Connection, kvk_id: int, recipient: str, now: datetime) -> str:
    """One more code. The earlier ones may be on paper already, and go on working."""
    code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
    row = {"hash": _hash(code), "expires_at": now + CODE_LASTS, "kvk_id": kvk_id, "recipient": recipient}
    connection.execute(link_codes.insert(), row)
    return code


def reissue(connection: Connection, kvk_id: int, recipient: str, now: datetime) -> str:
    """A new code, which ends every earlier one for this recipient."""
    connection.execute(link_codes.delete().filter_by(kvk_id=kvk_id, recipient=recipient))
    return issue(connection, kvk_id, recipient, now)


def by_code(connection: Connection, conversation: Conversation, code: str, now: datetime) -> bool:
    own = {"contact_id": conversation.contact_id}
    connection.execute(
        link_guesses.delete().filter_by(**own).where(link_guesses.c.created_at <= now - GUESSES_LAST)
    )
    if connection.execute(select(func.count(link_guesses.c.id)).filter_by(**own)).scalar_one() >= MAX_GUESSES:
        return False
    spend = link_codes.delete().where(link_codes.c.hash == _hash(code), link_codes.c.expires_at > now)
    found = connection.execute(spend.returning(*link_codes.c["kvk_id", "recipient"])).first()
    if found is None:
        connection.execute(link_guesses.insert().values(created_at=now, **own))
        return False
    connection.execute(links.delete().filter_by(**found._asdict()))
    connection.execute(links.insert().values(**found._asdict(), **own))
    conversation.kvk_id = found.kvk_id
    _welcome(connection, conversation)
    return True


def by_phone(connection: Connection, conversation: Conversation, phone: str, now: datetime) -> None:
    """The number leaves any other chat. A STOP from either side holds for both."""
    address, table = Address("sms", phone), tables.contacts
    by_sms = contacts.load(connection, [address], now)[address]
    connection.execute(table.update().filter_by(phone=phone, channel="telegram").values(phone=None))
    contacts.save(connection, conversation.contact_id, phone=phone)
    conversation.phone = phone
    if by_sms.contact.stopped or conversation.contact.stopped:
        contacts.set_stopped(connection, conversation, True)
    _welcome(connection, conversation)


def _welcome(connection: Connection, conversation: Conversation) -> None:
    """Whoever links is waiting for their report, so it leaves the queue and comes with the reply."""
    queued = report_table.update().filter_by(status="waiting", leased=False)
    theirs = reports.addressed_to(conversation.contact_id, conversation.phone)
    connection.execute(queued.where(theirs).values(**reports.resting("held", "no_route")))
    conversation.contact = structs.replace(conversation.contact, linked=True)
    conversation.has_reports = True


def _hash(code: str) -> str:
    return hashlib.sha256(re.sub("[ -]", "", code).upper().encode()).hexdigest()
