"""A backup is a SQLite database with its schema revision, in gzip, whose checksum shows any damage."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from alembic import command
from sqlalchemy import URL, Connection, MetaData, NullPool, create_engine, event, make_url
from sqlalchemy.exc import DatabaseError

from bot.operations.copying import Refusal, copy_tables, known_revisions, revision_of
from bot.store.database import migration_config

SQLITE_HEADER = b"SQLite format 3\0"
GZIP_LEVEL = 3  # higher ones take far longer for a little less
CONNECT_S = 10


def sqlite_file(url: str | URL) -> Path | None:
    parsed = make_url(url)
    return Path(parsed.database or "") if parsed.get_backend_name() == "sqlite" else None


@contextmanager
def connect(url: str | URL) -> Iterator[Connection]:
    """To the database as it is: unlike a server, it migrates nothing."""
    parsed = make_url(url)
    if on_server := parsed.get_backend_name() != "sqlite":
        parsed = parsed.set(drivername="postgresql+psycopg")
    options = {"connect_timeout": CONNECT_S} if on_server else {"isolation_level": None}
    engine = create_engine(parsed, poolclass=NullPool, hide_parameters=True, connect_args=options)
    with engine.connect() as connection:
        yield connection


@contextmanager
def snapshot(url: str) -> Iterator[Connection]:
    """Sees one moment for as long as it is open, and holds up no writer."""
    if (path := sqlite_file(url)) and not path.is_file():
        raise Refusal(f"There is no database at {path}.")
    with connect(url) as connection:
        connection.exec_driver_sql(
            "BEGIN" if path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        )
        yield connection


def back_up(url: str, file: Path) -> int:
    """Returns the number of rows. An earlier backup of that name stays until this one is on disk."""
    if file.exists() and file.stat().st_size and not _looks_like_backup(file):
        raise Refusal(f"{file} exists and is not a backup. Choose another name.")
    if not file.parent.is_dir():
        raise Refusal(f"There is no folder {file.parent}.")
    with TemporaryDirectory(prefix=".bhumitra-", dir=file.parent) as folder:
        plain, packed = Path(folder, "plain"), Path(folder, "packed")
        with snapshot(url) as source, _scratch(plain) as copy:
            if (revision := revision_of(source)) not in known_revisions(source):
                raise Refusal("The database is empty, or a newer version of Bhumitra has migrated it.")
            command.upgrade(migration_config(copy), str(revision))
            tables = _schema_of(copy).sorted_tables
            for table in tables:  # a migration may have put rows there
                copy.execute(table.delete())
            rows = copy_tables(source, copy, tables)
            copy.commit()
        packed.touch(mode=0o600)
        with plain.open("rb") as content, packed.open("wb") as written:
            with gzip.GzipFile("", "wb", GZIP_LEVEL, written) as packing:
                shutil.copyfileobj(content, packing)
            written.flush()
            os.fsync(written.fileno())
        packed.replace(file)
    _sync(file.parent)
    return rows


@contextmanager
def unpacked(file: Path) -> Iterator[Connection]:
    """A private copy of the backup, checked and brought up to today's schema."""
    if not _looks_like_backup(file):
        raise Refusal(f"{file} is not a backup of Bhumitra.")
    damaged = Refusal(f"{file} is damaged or incomplete.")
    with TemporaryDirectory(prefix="bhumitra-") as folder:
        plain = Path(folder, "plain")
        try:
            with gzip.open(file) as packed, plain.open("wb") as content:
                shutil.copyfileobj(packed, content)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise damaged from None
        with _scratch(plain) as copy:
            try:
                is_sound = copy.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            except DatabaseError:
                is_sound = False
            if not is_sound:
                raise damaged
            if revision_of(copy) not in known_revisions(copy):
                raise Refusal(f"{file} is from another program, or from a newer version of Bhumitra.")
            command.upgrade(migration_config(copy), "head")
            copy.commit()
            copy.exec_driver_sql("PRAGMA foreign_keys=ON")  # a deletion that is replayed must cascade
            copy.exec_driver_sql("BEGIN")
            yield copy


@contextmanager
def _scratch(path: Path) -> Iterator[Connection]:
    with connect(URL.create("sqlite", database=str(path))) as connection:
        connection.exec_driver_sql("BEGIN")
        yield connection


def _schema_of(connection: Connection) -> MetaData:
    """As the migrations made it, so that a database can be backed up before it is upgraded."""
    schema = MetaData()

    @event.listens_for(schema, "column_reflect")
    def for_any_database(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        column["type"] = column["type"].as_generic()

    schema.reflect(connection, only=lambda name, _: name != "alembic_version")
    return schema


def _looks_like_backup(file: Path) -> bool:
    try:
        with gzip.open(file) as packed:
            return packed.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
