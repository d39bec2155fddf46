"""The databases of the tests, among them a real PostgreSQL on loopback.

A test of the service runs on SQLite, and on PostgreSQL too if it is in `ON_BOTH`.
`pytest --database postgresql` runs every one there instead.
"""

import os
import shutil

import pytest

from benchmarks.faults.cluster import Cluster, programs

ON_BOTH = (
    "tests/api/",
    "tests/desk/test_pages.py",
    "tests/reports/",
    "tests/service/test_outbox.py",
    "tests/service/test_sms.py",
    "tests/service/test_telegram.py",
    "tests/service/test_turn.py",
)


def pytest_addoption(parser):
    parser.addoption("--database", choices=("sqlite", "postgresql"), help="run the service's tests on this")


def pytest_generate_tests(metafunc):
    if "dialect" in metafunc.fixturenames:
        if marker := metafunc.definition.get_closest_marker("databases"):
            dialects = marker.args
        elif chosen := metafunc.config.getoption("database"):
            dialects = [chosen]
        else:
            dialects = (
                ["sqlite", "postgresql"] if metafunc.definition.nodeid.startswith(ON_BOTH) else ["sqlite"]
            )
        metafunc.parametrize("dialect", dialects)


def pytest_configure(config):
    config.addinivalue_line("markers", "databases(*dialects): run on exactly these")


@pytest.fixture(scope="session")
def cluster():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with Cluster(durable=False) as running:
        yield running


@pytest.fixture
def postgres_url(cluster):
    """A plain postgresql:// URL of an empty database."""
    with cluster.database() as url:
        yield url


@pytest.fixture
def database_url(dialect, request, tmp_path):
    """A copy of a database that is already migrated, which is quicker than migrating."""
    template = request.getfixturevalue(f"{dialect}_template")
    if dialect == "sqlite":
        yield f"sqlite:///{shutil.copy(template, tmp_path)}"
    else:
        with request.getfixturevalue("cluster").database(template) as url:
            yield url


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "bhumitra.db"
    _migrated(f"sqlite:///{path}")
    return path


@pytest.fixture(scope="session")
def postgresql_template(cluster):
    with cluster.database() as url:
        yield _migrated(url)


def _migrated(url):
    from dbos import DBOS

    from bot.store.database import open_database

    open_database(url).dispose()
    DBOS.migrate(url)
    return url
