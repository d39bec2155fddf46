"""Every message that has taken effect or been set aside. It is the duplicate check."""

from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from bot.dialog.messages import Message
from bot.store.tables import inbox


class Entry(Struct, frozen=True):
    key: str
    contact_id: int
    message: Message | None  # None once the farmer has deleted their data
    error: str | None = None


_SEEN = select(inbox.c.key).where(inbox.c.key.in_(bindparam("keys")))
_ADD = inbox.insert()


def key(contact_id: int, message_id: str) -> str:
    """A channel's ids need to be unique for one sender only."""
    return f"{contact_id}:{message_id}"


def picture_key(key: str) -> str:
    """Under which the outbox keeps a picture that the sender will fetch."""
    return f"picture:{key}"


def seen(connection: Connection, keys: list[str]) -> set[str]:
    return set(connection.scalars(_SEEN, {"keys": keys}))


def add(connection: Connection, entries: list[Entry], now: datetime) -> None:
    rows = [
        {
            "key": entry.key,
            "contact_id": entry.contact_id,
            "message": msgspec.json.encode(entry.message).decode(),
            "error": entry.error,
            "created_at": now,
        }
        for entry in entries
    ]
    connection.execute(_ADD, rows)
