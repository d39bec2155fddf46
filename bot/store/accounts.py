"""KVKs, their districts and their staff."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, structs
from sqlalchemy import Connection, Row, select

from bot.store import accounts_tokens as tokens
from bot.store.tables.staff import kvk_districts, kvks, staff

Role = Literal["admin", "staff"]


class Account(Struct, frozen=True):
    kvk_id: int
    username: str
    name: str
    role: Role
    language: str
    is_operator: bool = False
    password_hash: str | None = None


def has_operator(connection: Connection) -> bool:
    return connection.scalar(select(staff.c.id).where(staff.c.is_operator)) is not None


def add_kvk(connection: Connection, name: str, now: datetime) -> int:
    added = connection.execute(kvks.insert().returning(kvks.c.id), {"name": name, "created_at": now})
    return int(added.scalar_one())


def rename_kvk(connection: Connection, kvk_id: int, name: str) -> None:
    connection.execute(kvks.update().filter_by(id=kvk_id).values(name=name))


def all_kvks(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(kvks).order_by(kvks.c.name)).all()


def district_owners(connection: Connection) -> dict[str, int]:
    return {row.district: row.kvk_id for row in connection.execute(select(kvk_districts))}


def set_districts(connection: Connection, kvk_id: int, districts: Collection[str]) -> None:
    connection.execute(kvk_districts.delete().filter_by(kvk_id=kvk_id))
    if districts:
        connection.execute(kvk_districts.insert(), [{"district": key, "kvk_id": kvk_id} for key in districts])


def add(connection: Connection, account: Account, now: datetime) -> int:
    row = {**structs.asdict(account), "created_at": now}
    return int(connection.execute(staff.insert().returning(staff.c.id), row).scalar_one())


def find(connection: Connection, /, **match: object) -> Row[Any] | None:
    return connection.execute(select(staff).filter_by(**match)).first()


def of_kvk(connection: Connection, kvk_id: int) -> Sequence[Row[Any]]:
    query = select(staff).filter_by(kvk_id=kvk_id).order_by(staff.c.disabled, staff.c.name)
    return connection.execute(query).all()


def change(connection: Connection, staff_id: int, **values: object) -> None:
    connection.execute(staff.update().filter_by(id=staff_id).values(values))


def set_password(connection: Connection, staff_id: int, password_hash: str | None) -> None:
    """Whoever got in with the old password is shut out, and the wrong tries are forgotten."""
    update = staff.update().filter_by(id=staff_id).values(password_hash=password_hash)
    tokens.forget_tries(connection, connection.execute(update.returning(staff.c.username)).scalar_one())
    tokens.shut_out(connection, staff_id)
