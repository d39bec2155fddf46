"""Replaces a database's content with a backup's, in one transaction."""

from pathlib import Path

from alembic import command
from sqlalchemy import Connection, func, inspect, select, table, text
from sqlalchemy.exc import OperationalError

from bot.operations.backup import connect, sqlite_file, unpacked
from bot.operations.carry_over import carry_over
from bot.operations.copying import Refusal, copy_tables, known_revisions, revision_of
from bot.store.database import migration_config
from bot.store.tables import metadata
from bot.store.tables.operations import restores
from bot.store.tables.servers import servers

IN_USE = "The database is in use. Stop every server, and anything else that has it open, then restore."
_OTHER_CLIENTS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
    " AND usesysid IS NOT NULL AND coalesce(backend_type, 'client backend') = 'client backend'"
)


def restore(url: str, file: Path) -> int:
    """Returns the number of rows."""
    with unpacked(file) as backup:
        if (path := sqlite_file(url)) and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with connect(url) as live:
            _be_alone(live)
            if revision_of(live) not in (None, *known_revisions(live)):
                raise Refusal("A newer version of Bhumitra has migrated the database. Restore with that one.")
            command.upgrade(migration_config(live), "head")
            if not path:  # a server that starts now has to wait
                live.exec_driver_sql(f"LOCK {_all_tables(live)}")
            carry_over(live, backup)
            backup.execute(servers.delete())
            _empty(live)
            rows = copy_tables(backup, live, metadata.sorted_tables)
            _advance_sequences(live)
            live.execute(restores.insert())
            live.commit()
    return rows


def _be_alone(live: Connection) -> None:
    """A server's caches and sends under way would outlive the rows that they came from."""
    if live.dialect.name != "sqlite":
        if live.scalar(_OTHER_CLIENTS):
            raise Refusal(IN_USE)
        return
    try:
        for statement in ("PRAGMA busy_timeout=500", "PRAGMA locking_mode=EXCLUSIVE", "BEGIN EXCLUSIVE"):
            live.exec_driver_sql(statement)
    except OperationalError as error:
        if "locked" in str(error.orig):
            raise Refusal(IN_USE) from None
        raise


def _empty(live: Connection) -> None:
    """Its jobs go too, since they name rows that are gone. `resume` queues those that the backup needs."""
    on_sqlite = live.dialect.name == "sqlite"
    if on_sqlite:
        for each in metadata.sorted_tables:
            live.execute(each.delete())
    else:
        live.exec_driver_sql(f"TRUNCATE {_all_tables(live)}")
    jobs = table("workflow_status", schema=None if on_sqlite else "dbos")
    schema = inspect(live)
    if not schema.has_table(jobs.name, jobs.schema):
        return
    for name in schema.get_table_names(jobs.schema):
        if any(column["name"] == "workflow_uuid" for column in schema.get_columns(name, jobs.schema)):
            live.execute(table(name, schema=jobs.schema).delete())


def _all_tables(live: Connection) -> str:
    return ", ".join(map(live.dialect.identifier_preparer.format_table, metadata.sorted_tables))


def _advance_sequences(live: Connection) -> None:
    """Never backwards, so that a page left open cannot name a new row by an old id. SQLite needs no help."""
    if live.dialect.name == "sqlite":
        return
    for each in metadata.sorted_tables:
        if (key := each.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(each.name, key.name)
            highest = select(func.max(key)).scalar_subquery()
            live.execute(select(func.setval(sequence, func.greatest(highest, func.nextval(sequence)))))
