import pytest

from tests.reports.lab import Lab
from tests.service.conftest import gateway, harness, no_settings_from_outside, telegram  # noqa: F401


@pytest.fixture
async def bot(harness, gateway):  # noqa: F811
    return await harness.start(**gateway.settings)


@pytest.fixture
def lab(bot):
    return Lab(bot, "KVK Thanjavur", "thanjavur")


@pytest.fixture
def other_lab(bot, lab):
    return Lab(bot, "KVK Pune", "pune")
