"""The photos and PDFs that wait to be read. Only Telegram's id for each is held, and only until then."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, select

from bot.store.tables import contacts
from bot.store.tables.hearing import card_files

MAX_WAITING = 3  # for each contact
MAX_IN_AN_HOUR = 15

Admission = Literal["first", "joined", "dropped", "refused"]

_WAITS = card_files.c.file_id.is_not(None)


def admit(connection: Connection, contact_id: int, file_id: str, now: datetime) -> tuple[Admission, int]:
    """With the new row's id. A file is dropped behind too many that wait, and refused in a flood."""
    theirs = card_files.c.contact_id == contact_id
    connection.execute(card_files.delete().where(theirs, card_files.c.created_at < now - timedelta(hours=1)))
    recent = connection.scalars(select(_WAITS).where(theirs)).all()
    if sum(recent) >= MAX_WAITING or len(recent) >= MAX_IN_AN_HOUR:
        return "dropped" if any(recent) else "refused", 0
    row = card_files.insert().values(contact_id=contact_id, file_id=file_id, created_at=now)
    row_id = connection.execute(row.returning(card_files.c.id)).scalar_one()
    return "joined" if any(recent) else "first", row_id


def finish(connection: Connection, row_ids: Collection[int]) -> bool:
    """False if they no longer wait: another reader was first, or the farmer deleted their data."""
    done = card_files.update().where(card_files.c.id.in_(row_ids), _WAITS).values(file_id=None)
    return bool(connection.execute(done).rowcount)


def waiting_with(connection: Connection, row_id: int) -> tuple[str, dict[int, str]]:
    """The chat that sent this row's file, and all of its files that wait, oldest first."""
    sender = select(card_files.c.contact_id).filter_by(id=row_id).correlate(None).scalar_subquery()
    query = select(contacts.c.address, *card_files.c["id", "file_id"]).join_from(card_files, contacts)
    rows = connection.execute(query.where(contacts.c.id == sender, _WAITS).order_by(card_files.c.id)).all()
    return rows[0].address if rows else "", {row.id: row.file_id for row in rows}
