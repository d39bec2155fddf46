from contextlib import asynccontextmanager

import pytest

from tests.desk.fixtures import Visitor, admin, other_admin  # noqa: F401
from tests.service.conftest import bot, harness, no_settings_from_outside, telegram  # noqa: F401


@asynccontextmanager
async def with_key(url, maker):
    async with Visitor(url + "/api/v1") as client:
        client.headers["Authorization"] = "Bearer " + await maker.secret("/desk/admin/keys", name="Lab")
        yield client


@pytest.fixture
async def api(bot, admin):  # noqa: F811
    async with with_key(bot.url, admin) as client:
        yield client


@pytest.fixture
async def other_api(bot, other_admin):  # noqa: F811
    async with with_key(bot.url, other_admin) as client:
        yield client
