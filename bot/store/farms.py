"""Farmers, their fields and cards, and the advice that they were given."""

import logging
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct, structs
from sqlalchemy import Connection, Executable, Table, bindparam, exists, select

from advisory.field import Field
from bot.dialog.messages import Plot, SaveAdvice
from bot.store.tables import advice, cards, farmers, fields
from bot.store.tables.followups import followups
from bot.store.tables.reports import reports

log = logging.getLogger(__name__)

FIELDS_PER_CONTACT = 200  # past that, the one longest unused goes

# A field that grew from a report holds the wrong values once that report is corrected.
OUTDATED = exists().where(reports.c.id == fields.c.report_id, reports.c.revision != fields.c.report_revision)

_LAND = [name for name in Field.__struct_fields__ if name in fields.c]
_PLOTS = (
    select(fields.c.plot)
    .join(farmers)
    .where(farmers.c.contact_id == bindparam("contact_id"), fields.c.number.is_not(None), ~OUTDATED)
    .order_by(fields.c.recency.desc())
)
_OF_FARMER = (
    select(*fields.c["id", "number", "recency", "kvk_id", "report_id", "district"])
    .where(fields.c.farmer_id == bindparam("farmer_id"))
    .order_by(fields.c.recency.desc())
)
_ADD = fields.insert().returning(fields.c.id)
_ADD_ADVICE = advice.insert()
_SAVE = fields.update().where(fields.c.id == bindparam("field_id"))
_decode_plot = msgspec.json.Decoder(Plot).decode


class Origin(Struct, frozen=True):
    """Whose a field is, if not its district's, and what it grew from."""

    kvk_id: int | None
    report_id: int | None = None
    report_revision: int | None = None


def plots(connection: Connection, contact_id: int) -> list[Plot]:
    """The latest first."""
    found = []
    for stored in connection.scalars(_PLOTS, {"contact_id": contact_id}).all():
        try:
            found.append(_decode_plot(stored))
        except msgspec.DecodeError as error:  # else this farmer could never be answered again
            log.warning("A stored field no longer fits, and is left out: %s", error)
    return found


def save_advice(
    connection: Connection, contact_id: int, saved: SaveAdvice, origin: Origin, now: datetime
) -> int:
    """Records the advice, and returns its field's id. A card that the field has is not stored again."""
    asked, given = saved.plot.field, saved.advice
    farmer_id = _find_or_add(connection, farmers, now, contact_id=contact_id)
    plot = structs.replace(saved.plot, report_id=origin.report_id)
    field_id = _save_field(connection, farmer_id, plot, origin, now)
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
    connection.execute(_ADD_ADVICE, row)
    return field_id


def _save_field(connection: Connection, farmer_id: int, plot: Plot, origin: Origin, now: datetime) -> int:
    """A field that changes hands leaves its old row behind, so that no KVK gains another's history."""
    known = connection.execute(_OF_FARMER, {"farmer_id": farmer_id}).all()
    values = {
        **{name: getattr(plot.field, name) for name in _LAND},
        **structs.asdict(origin),
        "number": plot.number,
        "name": plot.name,
        "plot": msgspec.json.encode(plot).decode(),
        "recency": known[0].recency + 1 if known else 1,
    }
    if old := next((row for row in known if row.number == plot.number), None):
        if all(getattr(old, name) == values[name] for name in ("kvk_id", "report_id", "district")):
            connection.execute(_SAVE, {"field_id": old.id, **values})
            return int(old.id)
        connection.execute(_SAVE, {"field_id": old.id, "number": None})
        connection.execute(followups.delete().filter_by(field_id=old.id))
    if unused := [row.id for row in known[FIELDS_PER_CONTACT - 1 :]]:
        connection.execute(fields.delete().where(fields.c.id.in_(unused)))
    return int(connection.execute(_ADD, {**values, "farmer_id": farmer_id, "created_at": now}).scalar_one())


def _find_or_add(connection: Connection, table: Table, now: datetime, **values: Any) -> int:
    find, add = _statements(table, *values)
    return int(connection.scalar(find, values) or connection.scalar(add, {**values, "created_at": now}))


@cache
def _statements(table: Table, owner: str, *others: str) -> tuple[Executable, Executable]:
    """Built once, since SQLAlchemy takes longer to recognise a new statement than to run it."""
    same = (table.c[name].is_not_distinct_from(bindparam(name)) for name in others)
    find = select(table.c.id).where(table.c[owner] == bindparam(owner), *same)
    return find.order_by(table.c.id).limit(1), table.insert().returning(table.c.id)
