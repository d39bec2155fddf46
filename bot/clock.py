"""The time, passed as an argument so that it can be moved."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone

IST = timezone(timedelta(hours=5, minutes=30))

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)
