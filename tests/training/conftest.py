from tests.api.conftest import api  # noqa: F401
from tests.desk.fixtures import admin, browser, other_admin, page  # noqa: F401
from tests.service.conftest import gateway, harness, no_settings_from_outside, telegram  # noqa: F401
