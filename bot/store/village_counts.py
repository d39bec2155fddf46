"""Each village's samples, counted as reports are filed, so that no page has to add up a KVK's reports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from sqlalchemy import Connection, Executable, Integer, bindparam, func, literal, select
from sqlalchemy.dialects import postgresql, sqlite

from advisory.card import PARAMETERS
from bot.store.tables.reports import ALL_UPLOADS, VILLAGE_TALLIES, reports, village_counts


def add(connection: Connection, report_ids: Sequence[int], sign: int = 1) -> None:
    """Counts each report for its upload, and for its KVK as a whole."""
    for statement in _additions(connection.dialect.name):
        connection.execute(statement, {"ids": report_ids, "sign": sign})


@contextmanager
def recounting(connection: Connection, report_id: int) -> Iterator[None]:
    """Around any change to a report's village, card or upload."""
    add(connection, [report_id], -1)
    key = select(*reports.c["kvk_id", "upload_id", "village_key"]).filter_by(id=report_id)
    kvk_id, upload_id, village_key = connection.execute(key).one()
    emptied = village_counts.delete().filter_by(kvk_id=kvk_id, village_key=village_key, samples=0)
    connection.execute(emptied.where(village_counts.c.upload_id.in_((upload_id, ALL_UPLOADS))))
    yield
    add(connection, [report_id])


@cache
def _additions(dialect: str) -> list[Executable]:
    sums = [
        func.sum(column.bitwise_rshift(bit).bitwise_and(1))
        for column in reports.c["tested", "lacking"]
        for bit in range(len(PARAMETERS))
    ]
    village, sign = reports.c["kvk_id", "village_key"], bindparam("sign", type_=Integer)
    tallies = (sign * each for each in (func.count(), *sums))
    counted = select(*village, func.coalesce(func.min(reports.c.village), ""), *tallies)
    counted = counted.where(reports.c.id.in_(bindparam("ids"))).group_by(*village)
    insert = postgresql.insert(village_counts) if dialect == "postgresql" else sqlite.insert(village_counts)
    upsert = insert.on_conflict_do_update(
        index_elements=village_counts.primary_key,
        set_={name: village_counts.c[name] + insert.excluded[name] for name in VILLAGE_TALLIES},
    )
    return [
        upsert.from_select(["kvk_id", "village_key", "name", *VILLAGE_TALLIES, "upload_id"], query)
        for query in (
            counted.add_columns(reports.c.upload_id).group_by(reports.c.upload_id),
            counted.add_columns(literal(ALL_UPLOADS)),
        )
    ]
