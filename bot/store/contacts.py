"""Contacts, and where each one's dialog stands."""

import logging
from collections.abc import Collection
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct, structs
from sqlalchemy import Connection, bindparam, exists, select

from bot.dialog.messages import Contact
from bot.dialog.state import State
from bot.store.tables import contacts, dialogs
from bot.store.tables.followups import followups
from bot.store.tables.reports import links, reports

log = logging.getLogger(__name__)

Channel = Literal["telegram", "sms", "try_chat", "try_sms"]


class Address(Struct, frozen=True):
    channel: Channel
    address: str


class Conversation(Struct):
    contact_id: int
    contact: Contact
    state: State
    phone: str | None = None
    blocked: bool = False
    has_reports: bool = False
    kvk_id: int | None = None  # of a KVK whose code linked it
    has_held: bool = False  # a reminder or an answer that had no route


_FIND = (
    select(
        *contacts.c["id", "channel", "address", "phone", "language", "stopped", "blocked"],
        dialogs.c.state,
        exists().where(reports.c.recipient == contacts.c.phone).label("has_reports"),
        select(links.c.kvk_id).where(links.c.contact_id == contacts.c.id).limit(1).label("kvk_id"),
        exists()
        .where(followups.c.contact_id == contacts.c.id, followups.c.status == "held")
        .label("has_held"),
    )
    .join_from(contacts, dialogs)
    .where(contacts.c.address.in_(bindparam("addresses")))
)
_ADD = contacts.insert().returning(contacts.c.id, exists().where(reports.c.recipient == bindparam("number")))
_ADD_DIALOG = dialogs.insert()
_SAVE_CONTACT = contacts.update().where(contacts.c.id == bindparam("contact_id"))
_SAVE_STATE = dialogs.update().where(dialogs.c.contact_id == bindparam("id"))


def load(
    connection: Connection, addresses: Collection[Address], now: datetime
) -> dict[Address, Conversation]:
    """The conversation at each address. Someone new becomes a contact."""
    rows = connection.execute(_FIND, {"addresses": [each.address for each in addresses]})
    known = {
        Address(row.channel, row.address): Conversation(
            row.id,
            Contact(
                row.language, row.stopped, linked=bool(row.kvk_id or (row.phone and row.channel != "sms"))
            ),
            _read_state(row.state),
            row.phone,
            row.blocked,
            bool(row.has_reports or row.kvk_id),
            row.kvk_id,
            bool(row.has_held),
        )
        for row in rows
    }
    return {address: known.get(address) or _add(connection, address, now) for address in addresses}


def save(connection: Connection, contact_id: int, **values: object) -> None:
    connection.execute(_SAVE_CONTACT, {"contact_id": contact_id, **values})


def set_stopped(connection: Connection, conversation: Conversation, stopped: bool) -> None:
    """A chat and its phone are one person."""
    phone = conversation.phone
    same = contacts.c.phone == phone if phone else contacts.c.id == conversation.contact_id
    connection.execute(contacts.update().where(same).values(stopped=stopped))
    conversation.contact = structs.replace(conversation.contact, stopped=stopped)


def save_states(connection: Connection, conversations: Collection[Conversation]) -> None:
    rows = [
        {"id": each.contact_id, "state": msgspec.json.encode(each.state).decode()} for each in conversations
    ]
    connection.execute(_SAVE_STATE, rows)


def _add(connection: Connection, address: Address, now: datetime) -> Conversation:
    phone, state = address.address if address.channel == "sms" else None, State()
    row = {**structs.asdict(address), "phone": phone, "number": phone, "stopped": False, "created_at": now}
    contact_id, has_reports = connection.execute(_ADD, row).one()
    connection.execute(_ADD_DIALOG, {"contact_id": contact_id, "state": msgspec.json.encode(state).decode()})
    return Conversation(contact_id, Contact(), state, phone, has_reports=has_reports)


def _read_state(stored: str) -> State:
    try:
        return msgspec.json.decode(stored, type=State)
    except msgspec.DecodeError as error:  # else this farmer could never be answered again
        log.warning("A stored dialog no longer fits, and starts again: %s", error)
        return State()
