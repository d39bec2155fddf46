"""What the soils of each village lack: over one upload or, with none named, over all of a KVK's."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, select

from advisory.card import PARAMETERS
from bot.reports import matching, rows
from bot.reports.views import Page, Village
from bot.store.tables.reports import ALL_UPLOADS, VILLAGE_TALLIES, village_counts

_TALLIES = village_counts.c[VILLAGE_TALLIES]
_LARGEST_FIRST = select(village_counts.c.name, *_TALLIES).order_by(
    village_counts.c.samples.desc(), village_counts.c.village_key
)
_TOGETHER = select(*(func.coalesce(func.sum(column), 0) for column in _TALLIES))


def every(connection: Connection, kvk_id: int, upload_id: int | None) -> list[Village]:
    query = _LARGEST_FIRST.where(_scope(connection, kvk_id, upload_id))
    return [_village(name, tallies) for name, *tallies in connection.execute(query)]


def summary(
    connection: Connection, kvk_id: int, upload_id: int | None, text: str, start: int, limit: int
) -> tuple[Village, Page[Village]]:
    """All of them as one, and a page of those whose name holds the text."""
    scope = _scope(connection, kvk_id, upload_id)
    named = village_counts.c.village_key.contains(matching.key(text), autoescape=True)
    query = _LARGEST_FIRST.where(scope, named).offset(start).limit(limit + 1)
    found = [_village(name, tallies) for name, *tallies in connection.execute(query)]
    whole = _village("", connection.execute(_TOGETHER.where(scope)).one())
    return whole, Page(found[:limit], start + limit if found[limit:] else None)


def _scope(connection: Connection, kvk_id: int, upload_id: int | None) -> ColumnElement[bool]:
    upload = ALL_UPLOADS if upload_id is None else int(rows.find_upload(connection, kvk_id, upload_id).id)
    return (village_counts.c.kvk_id == kvk_id) & (village_counts.c.upload_id == upload)


def _village(name: str, tallies: Sequence[int]) -> Village:
    samples, *counts = tallies
    tested, lacking = counts[: len(PARAMETERS)], counts[len(PARAMETERS) :]
    return Village(
        name, samples, dict(zip(PARAMETERS, tested, strict=True)), dict(zip(PARAMETERS, lacking, strict=True))
    )
