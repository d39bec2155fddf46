import pytest

from tests.dialog.farmer import Farmer


@pytest.fixture
def farmer(knowledge):
    return lambda language="en", medium="chat": Farmer(knowledge, language, medium)
