"""Opens the database and brings its schema up to date."""

import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, QueuePool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from bot.store import postgres

BUSY_TIMEOUT_MS = 5000
MAX_EXTRA_CONNECTIONS = 45  # more than the threads that read, so the writer always gets one


def open_database(url: str) -> Engine:
    engine = connect(url)
    with engine.begin() as connection:  # holds the write lock, so servers that start together take turns
        command.upgrade(migration_config(connection), "head")
    return engine


def connect(url: str) -> Engine:
    """A transaction holds the one write lock, unless it has the execution option `reading` or `contacts`."""
    parsed = make_url(url)
    options = {"hide_parameters": True, "poolclass": QueuePool, "max_overflow": MAX_EXTRA_CONNECTIONS}
    if parsed.get_backend_name() in ("postgresql", "postgres"):
        return postgres.create(parsed, **options)
    if parsed.get_backend_name() != "sqlite":
        raise ArgumentError("the URL must start with sqlite:// or postgresql://")
    _create_private_file(parsed.database)
    engine = create_engine(parsed, **options)
    event.listen(engine, "connect", _make_durable)
    event.listen(engine, "begin", _begin_immediate)
    return engine


def migration_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    return config


def _create_private_file(name: str | None) -> None:
    if name in (None, "", ":memory:"):
        raise ArgumentError("a SQLite database needs a file, such as sqlite:///bhumitra.db")
    path = Path(str(name))
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    for pragma in (
        f"busy_timeout={BUSY_TIMEOUT_MS}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_immediate(connection: Connection) -> None:
    """A transaction that takes its write lock late fails at once, whatever the busy timeout."""
    reading = connection.get_execution_options().get("reading")
    connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")
