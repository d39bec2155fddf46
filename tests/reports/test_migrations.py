"""What the first release stored opens whole."""

from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, select

from bot.reports import shared_phones
from bot.reports.views import SharedPhone
from bot.store.database import connect, migration_config, open_database
from bot.store.tables import metadata

UPLOAD = {"kvk_id": 1, "name": "lab.csv", "digest": "d", "is_file": True, "large": False, "status": "ready"}
UPLOAD |= {"send": False, "tables": "[]", "skipped": "[]", "fill": "{}", "total": 0, "done": 0}
UPLOAD |= {"seen_report_id": 0, "created_at": datetime(2026, 8, 1, tzinfo=UTC)}
CLERK, FARMER = "+919000000001", "+919000000002"
ROWS = [
    (1, CLERK, "Orathur"), (1, CLERK, "Budalur"), (1, CLERK, "Budalur"), (1, FARMER, "Orathur"),
    (1, None, "Orathur"), (1, None, "Budalur"), (2, FARMER, "Budalur"), (2, CLERK, "Orathur"),
]  # fmt: skip


def row(position, upload_id, phone, village):
    sample = f'{{"row":{position + 2},"village":"{village}","field":{{}}}}'
    return (
        {"upload_id": upload_id, "position": position, "table_index": 0, "raw": "[2,[]]", "sample": sample}
        | {"verdict": "new", "chosen": False, "sms_parts": 2}
        | {"phone": phone, "village_key": village.lower()}
    )


def content(connection, schema):
    return {
        name: connection.execute(select(table).order_by(*table.primary_key)).all()
        for name, table in schema.tables.items()
        if name != "alembic_version"
    }


@pytest.fixture
def empty_url(dialect, request, tmp_path):
    return f"sqlite:///{tmp_path}/old.db" if dialect == "sqlite" else request.getfixturevalue("postgres_url")


def test_the_first_schema_keeps_its_rows_and_its_shared_phones(empty_url):
    engine, first = connect(empty_url), MetaData()
    with engine.begin() as connection:
        command.upgrade(migration_config(connection), "0001")
        first.reflect(connection)
        connection.execute(first.tables["kvks"].insert(), {"name": "KVK Thanjavur"})
        connection.execute(first.tables["uploads"].insert(), [UPLOAD, UPLOAD])
        rows = [row(position, *each) for position, each in enumerate(ROWS)]
        connection.execute(first.tables["upload_rows"].insert(), rows)
        before = content(connection, first)
    engine.dispose()

    engine = open_database(empty_url)
    with engine.connect() as connection:
        assert content(connection, first) == before
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert shared_phones.commonest(connection, 1) == [SharedPhone(CLERK, ["Orathur", "Budalur"], 3)]
        assert shared_phones.commonest(connection, 2) == []
    engine.dispose()
