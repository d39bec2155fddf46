import os

import aiohttp
import pytest

from tests.service.fake_gateway import FakeGateway
from tests.service.fake_telegram import FakeTelegram
from tests.service.harness import Harness


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("BHUMITRA_")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def telegram():
    fake = FakeTelegram()
    await fake.start()
    yield fake
    await fake.stop()
    assert not fake.violations


@pytest.fixture
async def gateway():
    """Turn it on with `await harness.start(**gateway.settings)`."""
    fake = FakeGateway()
    await fake.start()
    yield fake
    await fake.stop()


@pytest.fixture
async def harness(database_url, knowledge, telegram, monkeypatch):
    """The service, not yet started: `await harness.start(setting=value)`."""
    monkeypatch.setattr("bot.courier.LULL_TRIES", 0)  # a test keeps the process too busy for a lull
    async with aiohttp.ClientSession() as http:
        harness = Harness(database_url, knowledge, telegram, http)
        yield harness
        await harness.stop()


@pytest.fixture
async def bot(harness):
    """The running service, with both webhooks on."""
    return await harness.start()
