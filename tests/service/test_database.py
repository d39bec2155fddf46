import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import ArgumentError

from bot.store.database import open_database
from bot.store.tables import metadata


@pytest.fixture
def connection(tmp_path):
    engine = open_database(f"sqlite:///{tmp_path}/new folder/bhumitra.db")
    with engine.connect() as connection:
        yield connection
    engine.dispose()


def test_the_migrations_build_the_tables_that_the_code_expects(connection):
    assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_commits_are_durable_and_references_are_enforced(connection):
    pragmas = ("journal_mode", "synchronous", "foreign_keys")
    assert [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in pragmas] == ["wal", 2, 1]


def test_only_its_owner_can_read_the_database(connection, tmp_path):
    assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "new folder").iterdir()} == {0o600}


def test_a_database_that_would_vanish_is_refused():
    with pytest.raises(ArgumentError, match="needs a file"):
        open_database("sqlite://")
