"""A KVK's trained models, and the stack of those that it has activated."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from advisory.training.results import Kind
from bot.store.tables.models import activations, models
from bot.store.tables.staff import kvks

_LISTED = (
    *models.c["id", "kvk_id", "kind", "name", "percent", "created_at", "is_trained"],
    models.c.outcome.is_(None).label("is_training"),
)


class Active(NamedTuple):
    kind: Kind
    part: str  # the nutrient, or "" for a whole model
    model_id: int


def add(connection: Connection, kvk_id: int, kind: Kind, name: str, file: bytes, now: datetime) -> int:
    values = {"kvk_id": kvk_id, "kind": kind, "name": name, "file": file, "created_at": now}
    return int(connection.execute(models.insert().returning(models.c.id), values).scalar_one())


def update(connection: Connection, /, model_id: int, **values: object) -> None:
    connection.execute(models.update().filter_by(id=model_id).values(values))


def delete(connection: Connection, model_id: int) -> bool:
    """One that is in use, or that a rollback would bring back, stays."""
    held = select(activations).filter_by(model_id=model_id).exists()
    return bool(connection.execute(models.delete().filter_by(id=model_id).where(~held)).rowcount)


def one(connection: Connection, model_id: int, *columns: str) -> Row[Any] | None:
    query = select(*_LISTED, *(models.c[name] for name in columns))
    return connection.execute(query.where(models.c.id == model_id)).first()


def of_kvk(connection: Connection, kvk_id: int) -> Sequence[Row[Any]]:
    query = select(*_LISTED).where(models.c.kvk_id == kvk_id)
    return connection.execute(query.order_by(models.c.id.desc())).all()


def loaded(connection: Connection, actives: Iterable[Active]) -> list[tuple[Kind, bytes, list[str]]]:
    """Each model once, with the parts of it that are in use."""
    parts: dict[tuple[Kind, int], list[str]] = {}
    for kind, part, model_id in actives:
        parts.setdefault((kind, model_id), []).append(part)
    return [
        (kind, connection.execute(select(models.c.model).filter_by(id=model_id)).scalar_one(), own)
        for (kind, model_id), own in parts.items()
    ]


def in_use(connection: Connection, kvk_id: int) -> tuple[Active, ...]:
    """Oldest first. A tree replaces only its own crops' branches, so the trees before it stay in use."""
    query = select(*activations.c["kind", "part", "model_id"]).filter_by(kvk_id=kvk_id)
    stack = [Active(*row) for row in connection.execute(query.order_by(activations.c.id))]
    newest = {(each.kind, each.part): each for each in stack}
    return tuple(each for each in stack if each.kind == "suitability" or each in newest.values())


def lock(connection: Connection, kvk_id: int) -> None:
    """Until the commit, no other server changes this KVK's models."""
    connection.execute(select(kvks.c.id).filter_by(id=kvk_id).with_for_update(key_share=True))


def activate(connection: Connection, kvk_id: int, active: Active) -> None:
    connection.execute(activations.insert(), {"kvk_id": kvk_id, **active._asdict()})


def roll_back(connection: Connection, kvk_id: int, active: Active) -> None:
    newest = select(func.max(activations.c.id)).filter_by(kvk_id=kvk_id, **active._asdict())
    connection.execute(activations.delete().where(activations.c.id == connection.scalar(newest)))
