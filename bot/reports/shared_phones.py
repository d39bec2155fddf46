"""Phones that stand in several villages of one upload: often a clerk's or a dealer's, typed in for others.

Their rows are marked as they are checked, so that no page has to search a whole upload.
"""

from sqlalchemy import ColumnElement, Connection, Select, distinct, func, select

from bot.reports.context import PAGE_ROWS
from bot.reports.views import SharedPhone
from bot.store.reports import decode_sample
from bot.store.tables.reports import upload_rows

MAX_VILLAGES = 10

_MARKED = upload_rows.c.shared.is_(True)


def unmarked(connection: Connection, upload_id: int, *among: ColumnElement[bool]) -> list[int]:
    """The ids of the rows that are yet to be marked."""
    sharing = upload_rows.c.phone.in_(_phones(upload_id, *among))
    query = select(upload_rows.c.id).filter_by(upload_id=upload_id, shared=False).where(sharing)
    return list(connection.scalars(query))


def mark(connection: Connection, row_ids: list[int]) -> None:
    connection.execute(upload_rows.update().where(upload_rows.c.id.in_(row_ids)).values(shared=True))


def commonest(connection: Connection, upload_id: int) -> list[SharedPhone]:
    """A mark is never taken off, so the villages are counted again."""
    query = _phones(upload_id, _MARKED).add_columns(func.count()).order_by(func.count().desc())
    return [
        SharedPhone(phone, _villages(connection, upload_id, phone), count)
        for phone, count in connection.execute(query.limit(PAGE_ROWS)).all()
    ]


def _phones(upload_id: int, *among: ColumnElement[bool]) -> Select[str]:
    return (
        select(upload_rows.c.phone)
        .where(upload_rows.c.upload_id == upload_id, upload_rows.c.phone.is_not(None), *among)
        .group_by(upload_rows.c.phone)
        .having(func.count(distinct(upload_rows.c.village_key)) > 1)
    )


def _villages(connection: Connection, upload_id: int, phone: str) -> list[str]:
    firsts = select(func.min(upload_rows.c.id)).filter_by(upload_id=upload_id, phone=phone)
    firsts = firsts.where(upload_rows.c.village_key.is_not(None)).group_by(upload_rows.c.village_key)
    query = (
        select(upload_rows.c.sample).where(upload_rows.c.id.in_(firsts.limit(MAX_VILLAGES))).order_by("id")
    )
    return [sample.village for sample in map(decode_sample, connection.scalars(query)) if sample.village]
