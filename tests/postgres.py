"""A real PostgreSQL of the tests' own, on loopback. Ask for the `postgres_url` fixture."""

import os

import pytest

from benchmarks.faults.cluster import Cluster, programs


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
