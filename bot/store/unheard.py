"""The messages that the dialog did not understand."""

import re
from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, func, select

from bot.dialog.messages import NotUnderstood
from bot.store.tables.hearing import unheard
from bot.wording.tokens import spelling_of

MAX_KEPT = 10  # for each contact

# A phone, Aadhaar or account number, whole or in groups.
_LONG_NUMBER = re.compile(r"\d(?:[ .()-]{0,2}\d){9,}|\d{6,}")


class Unheard(Struct, frozen=True):
    text: str
    asked: str
    farmers: int
    last_at: datetime


def keep(connection: Connection, contact_id: int, message: NotUnderstood, now: datetime) -> None:
    text = _LONG_NUMBER.sub("•••", message.text.replace("\0", ""))
    row = {"text": text, "spelling": spelling_of(text), "asked": message.asked, "kvk_id": message.kvk_id}
    connection.execute(unheard.insert(), row | {"contact_id": contact_id, "created_at": now})
    newest = select(unheard.c.id).filter_by(contact_id=contact_id).order_by(unheard.c.id.desc())
    connection.execute(unheard.delete().where(unheard.c.id.in_(newest.offset(MAX_KEPT))))


def commonest(connection: Connection, kvk_id: int, with_unclaimed: bool, limit: int) -> list[Unheard]:
    """By how many farmers wrote each, so that one who repeats a message cannot fill the list."""
    ours = unheard.c.kvk_id == kvk_id
    farmers = func.count(unheard.c.contact_id.distinct())
    query = (
        select(func.min(unheard.c.text), func.max(unheard.c.asked), farmers, func.max(unheard.c.created_at))
        .where(ours | unheard.c.kvk_id.is_(None) if with_unclaimed else ours)
        .group_by(unheard.c.spelling)
        .order_by(farmers.desc(), func.max(unheard.c.id).desc())
    )
    return [Unheard(*row) for row in connection.execute(query.limit(limit))]


def forget_those_with(connection: Connection, spelling: str) -> None:
    padded = " " + unheard.c.spelling + " "
    connection.execute(unheard.delete().where(padded.contains(f" {spelling} ", autoescape=True)))
