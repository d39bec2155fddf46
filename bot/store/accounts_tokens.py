"""Sessions, one-time links, API keys and tries at a password. A token is returned once and never stored."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, func, select

from bot.store.tables.staff import api_keys, kvks, login_attempts, staff, staff_links, staff_sessions

SESSION_LIFE = timedelta(hours=12)
LINK_LIFE = timedelta(hours=48)
TRY_WINDOW = timedelta(minutes=15)
TRIES_FOR_NAME_FROM_ADDRESS = 5
TRIES_FOR_NAME = 25  # more, so that one stranger cannot lock an officer out
TRIES_FROM_ADDRESS = 100
KEY_PREFIX = "bhm_"

Purpose = Literal["first_kvk", "kvk", "password"]


class Link(Struct, frozen=True):
    purpose: Purpose
    staff_id: int | None
    username: str | None


class ApiKey(Struct, frozen=True):
    name: str
    kvk_id: int
    staff_id: int


def digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def open_session(connection: Connection, staff_id: int, now: datetime) -> str:
    connection.execute(staff_sessions.delete().where(staff_sessions.c.expires_at <= now))
    token = token_urlsafe()
    row = {"token_hash": digest(token), "staff_id": staff_id, "expires_at": now + SESSION_LIFE}
    connection.execute(staff_sessions.insert(), row)
    return token


def session_holder(connection: Connection, token: str, now: datetime) -> Row[*tuple[Any, ...]] | None:
    query = (
        select(
            *staff.c["id", "username", "name", "role", "is_operator", "language", "kvk_id"],
            kvks.c.name.label("kvk_name"),
        )
        .select_from(staff_sessions.join(staff).join(kvks))
        .where(staff_sessions.c.token_hash == digest(token), staff_sessions.c.expires_at > now)
        .where(~staff.c.disabled)
    )
    return connection.execute(query).first()


def close_session(connection: Connection, token: str) -> None:
    connection.execute(staff_sessions.delete().filter_by(token_hash=digest(token)))


def shut_out(connection: Connection, staff_id: int) -> None:
    """Ends their sessions, the links to their account, and the links that they gave to others."""
    connection.execute(staff_sessions.delete().filter_by(staff_id=staff_id))
    theirs = (staff_links.c.staff_id == staff_id) | (staff_links.c.issuer_id == staff_id)
    connection.execute(staff_links.delete().where(theirs))


def add_link(
    connection: Connection,
    purpose: Purpose,
    now: datetime,
    staff_id: int | None = None,
    issuer_id: int | None = None,
) -> str:
    """A new link to an account replaces the one before it."""
    connection.execute(staff_links.delete().where(staff_links.c.expires_at <= now))
    if staff_id:
        connection.execute(staff_links.delete().filter_by(staff_id=staff_id))
    token = token_urlsafe()
    row = {"purpose": purpose, "staff_id": staff_id, "issuer_id": issuer_id, "expires_at": now + LINK_LIFE}
    connection.execute(staff_links.insert(), {**row, "token_hash": digest(token)})
    return token


def find_link(connection: Connection, token: str, now: datetime) -> Link | None:
    query = (
        select(*staff_links.c["purpose", "staff_id"], staff.c.username)
        .outerjoin(staff, staff.c.id == staff_links.c.staff_id)
        .where(staff_links.c.token_hash == digest(token), staff_links.c.expires_at > now)
    )
    row = connection.execute(query).first()
    return Link(row.purpose, row.staff_id, row.username) if row else None


def spend_link(connection: Connection, token: str) -> bool:
    """False if someone else was first."""
    return bool(connection.execute(staff_links.delete().filter_by(token_hash=digest(token))).rowcount)


def drop_links(connection: Connection, purpose: Purpose) -> None:
    connection.execute(staff_links.delete().filter_by(purpose=purpose))


def take_try(connection: Connection, username: str, address: str, now: datetime) -> bool:
    """Counts a try before the password is checked, so that tries made at once count too."""
    connection.execute(login_attempts.delete().where(login_attempts.c.created_at <= now - TRY_WINDOW))
    for_name = login_attempts.c.username_hash == digest(username)
    from_address = login_attempts.c.address == address

    def tries(which: ColumnElement[bool]) -> int:
        return connection.execute(select(func.count()).where(which)).scalar_one()

    if (
        tries(for_name & from_address) >= TRIES_FOR_NAME_FROM_ADDRESS
        or tries(for_name) >= TRIES_FOR_NAME
        or tries(from_address) >= TRIES_FROM_ADDRESS
    ):
        return False
    row = {"username_hash": digest(username), "address": address, "created_at": now}
    connection.execute(login_attempts.insert(), row)
    return True


def forget_tries(connection: Connection, username: str) -> None:
    connection.execute(login_attempts.delete().filter_by(username_hash=digest(username)))


def add_key(connection: Connection, key: ApiKey, now: datetime) -> str:
    token = KEY_PREFIX + token_urlsafe()
    row = {"kvk_id": key.kvk_id, "staff_id": key.staff_id, "name": key.name, "created_at": now}
    connection.execute(api_keys.insert(), {**row, "token_hash": digest(token), "ending": token[-4:]})
    return token


def find_key(connection: Connection, token: str) -> ApiKey | None:
    query = select(*api_keys.c["name", "kvk_id", "staff_id"]).filter_by(
        token_hash=digest(token), revoked_at=None
    )
    row = connection.execute(query).first()
    return ApiKey(*row) if row else None


def keys_of(connection: Connection, kvk_id: int) -> Sequence[Row[*tuple[Any, ...]]]:
    query = (
        select(*api_keys.c["id", "name", "ending", "created_at"], staff.c.name.label("maker"))
        .join(staff, staff.c.id == api_keys.c.staff_id)
        .where(api_keys.c.kvk_id == kvk_id, api_keys.c.revoked_at.is_(None))
        .order_by(api_keys.c.id.desc())
    )
    return connection.execute(query).all()


def revoke_key(connection: Connection, kvk_id: int, key_id: int, now: datetime) -> str | None:
    """The key's name, or None if this KVK has no such key."""
    revoke = api_keys.update().filter_by(id=key_id, kvk_id=kvk_id).values(revoked_at=now)
    return connection.execute(revoke.returning(api_keys.c.name)).scalar()


def revoke_keys_made_by(connection: Connection, staff_id: int, now: datetime) -> None:
    """For an admin who is one no longer, and may have kept a copy."""
    connection.execute(api_keys.update().filter_by(staff_id=staff_id, revoked_at=None).values(revoked_at=now))
