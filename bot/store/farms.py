"""Farmers, their fields and cards, and the advice that they were given."""

from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from msgspec import structs
from sqlalchemy import Connection, Select, Table, bindparam, select

from advisory.field import Field
from bot.dialog.messages import SaveAdvice
from bot.store.tables import advice, cards, farmers, fields

_LAND = [name for name in Field.__struct_fields__ if name in fields.c]


def save_advice(
    connection: Connection, contact_id: int, saved: SaveAdvice, kvk_id: int | None, now: datetime
) -> None:
    """Records the advice. A field or a card that the farmer already has is not stored again."""
    asked, given = saved.plot.field, saved.advice
    farmer_id = _find_or_add(connection, farmers, now, contact_id=contact_id)
    land = {name: getattr(asked, name) for name in _LAND} | {
        "kvk_id": kvk_id,
        "report_id": saved.plot.report_id,
    }
    field_id = _find_or_add(connection, fields, now, farmer_id=farmer_id, **land)
    card_id = None
    if asked.card.measured():
        card_id = _find_or_add(connection, cards, now, field_id=field_id, **structs.asdict(asked.card))
    row = {
        "field_id": field_id,
        "card_id": card_id,
        "knowledge_version": given.knowledge_version,
        "asked": msgspec.json.encode(asked).decode(),
        "given": msgspec.json.encode(given).decode(),
        "created_at": now,
    }
    connection.execute(advice.insert(), row)


def _find_or_add(connection: Connection, table: Table, now: datetime, **values: Any) -> int:
    row_id: int | None = connection.scalar(_matching(table, *values), values)
    if row_id is None:
        row_id = connection.execute(
            table.insert().returning(table.c.id), {**values, "created_at": now}
        ).scalar_one()
    return row_id


@cache
def _matching(table: Table, owner: str, *others: str) -> Select[Any]:
    same = (table.c[name].is_not_distinct_from(bindparam(name)) for name in others)
    return select(table.c.id).where(table.c[owner] == bindparam(owner), *same).order_by(table.c.id).limit(1)
