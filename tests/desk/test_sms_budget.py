import pytest

from tests.desk.test_pages import upload
from tests.service.conftest import gateway  # noqa: F401


@pytest.fixture
async def bot(harness, gateway):  # noqa: F811
    return await harness.start(**gateway.settings, sms_daily_parts=100)


async def test_the_preview_says_when_the_last_sms_will_go(admin):
    assert "should go on 10 Aug 2026" in (await upload(admin)).text
