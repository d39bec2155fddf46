from tests.desk.fixtures import admin, browser, other_admin, page, stranger  # noqa: F401
from tests.service.conftest import bot, harness, no_settings_from_outside, telegram  # noqa: F401
