import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.postgres"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="rewrite the golden transcripts and pictures")


@pytest.fixture(scope="session")
def shared():
    """Reference material that is kept beside the checkout, because it is not ours to publish."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material is not at ../shared")
    return folder


@pytest.fixture(scope="session")
def knowledge():
    from advisory.knowledge import load_knowledge

    return load_knowledge()


@pytest.fixture(scope="session")
def program():
    """Finds an outside program. Where it is missing the test skips, except in CI."""

    def find(name):
        if path := shutil.which(name):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find
