"""Who did what at each KVK. Entries are only ever added."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from bot.store.tables.staff import audit_trail


def actor(name: str, username: str) -> str:
    return f"{name} ({username})"


def add(connection: Connection, kvk_id: int, actor: str, action: str, subject: str, now: datetime) -> None:
    entry = {"kvk_id": kvk_id, "actor": actor, "action": action, "subject": subject, "created_at": now}
    connection.execute(audit_trail.insert(), entry)


def latest(connection: Connection, kvk_id: int, before_id: int | None, limit: int) -> Sequence[Row[Any]]:
    query = select(audit_trail).filter_by(kvk_id=kvk_id).order_by(audit_trail.c.id.desc()).limit(limit)
    if before_id:
        query = query.where(audit_trail.c.id < before_id)
    return connection.execute(query).all()
