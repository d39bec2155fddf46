"""Deletes old messages and the rows of old uploads. Fields, cards, advice and reports are never touched."""

import asyncio
import logging
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Select, func, select

from bot.reports.context import BATCH_ROWS, Context
from bot.store.tables import inbox, outbox
from bot.store.tables.hearing import unheard
from bot.store.tables.reports import upload_rows, uploads

log = logging.getLogger(__name__)

FIRST_AFTER_S = 600  # a server that has just started has a backlog to answer
EVERY_S = 24 * 3600


class Retention:
    """It keeps no state, so every server may run it, and may be stopped at any point."""

    def __init__(self, context: Context, days: int) -> None:
        self._context = context
        self._kept_for = timedelta(days=days)

    async def keep_purging(self) -> None:
        await asyncio.sleep(FIRST_AFTER_S)
        while True:
            try:
                log.info("Deleted %d old rows", await self.purge())
            except Exception:
                log.exception("Old messages could not be deleted")
            await asyncio.sleep(EVERY_S)

    async def purge(self) -> int:
        cutoff = self._context.clock() - self._kept_for
        await self._context.writer.run(_close_uploads, cutoff)
        closed = select(uploads.c.id).where(
            _idle_since(cutoff), uploads.c.status.in_(("confirmed", "discarded"))
        )
        expired = (
            (inbox.c.key, inbox.c.created_at < cutoff),
            (outbox.c.id, (outbox.c.created_at < cutoff) & outbox.c.due_at.is_(None)),
            (unheard.c.id, unheard.c.created_at < cutoff),
            (upload_rows.c.id, upload_rows.c.upload_id.in_(closed)),
        )
        return sum([await self._delete(key, is_old) for key, is_old in expired])

    async def _delete(self, key: Column[Any], is_old: ColumnElement[bool]) -> int:
        """A reader does the searching, so a turn waits only for the deletion of one batch."""
        page = first = select(key).where(is_old).order_by(key).limit(BATCH_ROWS)
        deleted = 0
        while keys := await self._context.reader.run(_found, page):
            deleted += await self._context.writer.run(_delete_named, key, keys, is_old)
            page = first.where(key > keys[-1])
        return deleted


def _idle_since(cutoff: datetime) -> ColumnElement[bool]:
    return func.coalesce(uploads.c.confirmed_at, uploads.c.created_at) < cutoff


def _close_uploads(connection: Connection, cutoff: datetime) -> None:
    """Without its rows, an upload must not offer to be confirmed."""
    left_open = uploads.update().where(_idle_since(cutoff), uploads.c.status.in_(("asking", "ready")))
    connection.execute(left_open.filter_by(confirmed_at=None).values(status="discarded"))
    connection.execute(left_open.values(status="confirmed"))


def _found(connection: Connection, query: Select[Any]) -> list[Any]:
    return list(connection.scalars(query))


def _delete_named(
    connection: Connection, key: Column[Any], keys: list[Any], is_old: ColumnElement[bool]
) -> int:
    return connection.execute(key.table.delete().where(key.in_(keys), is_old)).rowcount
