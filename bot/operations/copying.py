"""Copies tables from one database to another, a few rows at a time, whichever kinds they are."""

from collections.abc import Iterable
from typing import Any

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, LargeBinary, Select, Table, select

from bot.store.database import migration_config

ROWS_AT_ONCE = 500


class Refusal(Exception):
    """Nothing has been changed. Its text tells the operator why, and what to do."""


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def known_revisions(connection: Connection) -> list[str]:
    """The newest first."""
    scripts = ScriptDirectory.from_config(migration_config(connection))
    return [script.revision for script in scripts.walk_revisions()]


def copy_tables(source: Connection, target: Connection, tables: Iterable[Table]) -> int:
    return sum(copy_rows(source, target, table, select(table)) for table in tables)


def copy_rows(source: Connection, target: Connection, table: Table, query: Select[Any]) -> int:
    holds_files = any(isinstance(column.type, LargeBinary) for column in table.c)
    found = source.execute(query.execution_options(yield_per=1 if holds_files else ROWS_AT_ONCE))
    copied = 0
    for rows in found.partitions():
        target.execute(table.insert(), [row._asdict() for row in rows])
        copied += len(rows)
    return copied
