"""Contacts, and where each one's dialog stands."""

import logging
from collections.abc import Collection
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct, structs
from sqlalchemy import Connection, bindparam, select

from bot.dialog.messages import Contact
from bot.dialog.state import State
from bot.store.tables import contacts, dialogs

log = logging.getLogger(__name__)

Channel = Literal["telegram", "sms", "try_chat", "try_sms"]


class Address(Struct, frozen=True):
    channel: Channel
    address: str


class Conversation(Struct):
    contact_id: int
    contact: Contact
    state: State


_FIND = (
    select(*contacts.c["id", "channel", "address", "language", "stopped"], dialogs.c.state)
    .join(dialogs)
    .where(contacts.c.address.in_(bindparam("addresses")))
)
_ADD = contacts.insert().returning(contacts.c.id)
_SAVE_CONTACT = contacts.update().where(contacts.c.id == bindparam("contact_id"))
_SAVE_STATE = dialogs.update().where(dialogs.c.contact_id == bindparam("id"))


def load(
    connection: Connection, addresses: Collection[Address], now: datetime
) -> dict[Address, Conversation]:
    """The conversation at each address. Someone new becomes a contact."""
    rows = connection.execute(_FIND, {"addresses": [each.address for each in addresses]})
    known = {
        Address(row.channel, row.address): Conversation(
            row.id, Contact(row.language, row.stopped), _read_state(row.state)
        )
        for row in rows
    }
    return {address: known.get(address) or _add(connection, address, now) for address in addresses}


def save_contact(connection: Connection, conversation: Conversation) -> None:
    contact = structs.asdict(conversation.contact)
    connection.execute(_SAVE_CONTACT, {"contact_id": conversation.contact_id, **contact})


def save_states(connection: Connection, conversations: Collection[Conversation]) -> None:
    rows = [
        {"id": each.contact_id, "state": msgspec.json.encode(each.state).decode()} for each in conversations
    ]
    connection.execute(_SAVE_STATE, rows)


def _add(connection: Connection, address: Address, now: datetime) -> Conversation:
    row = {**structs.asdict(address), "stopped": False, "created_at": now}
    contact_id, state = connection.execute(_ADD, row).scalar_one(), State()
    connection.execute(
        dialogs.insert(), {"contact_id": contact_id, "state": msgspec.json.encode(state).decode()}
    )
    return Conversation(contact_id, Contact(), state)


def _read_state(stored: str) -> State:
    try:
        return msgspec.json.decode(stored, type=State)
    except msgspec.DecodeError as error:  # else this farmer could never be answered again
        log.warning("A stored dialog no longer fits, and starts again: %s", error)
        return State()
