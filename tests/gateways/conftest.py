import pytest

from tests.reports.lab import Lab
from tests.service.conftest import *  # noqa: F403
from tests.service.fake_vendors import FakeVendors


@pytest.fixture
async def vendors():
    fake = FakeVendors()
    await fake.start()
    yield fake
    await fake.stop()


@pytest.fixture
def lab_on(harness):
    """Starts the service with these settings, and gives its KVK."""

    async def start(**settings):
        return Lab(await harness.start(**settings), "KVK Thanjavur", "thanjavur")

    return start
