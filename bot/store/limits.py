"""The limits that all servers share: the rate of pushes, the day's SMS, and replies to robots."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any
from zlib import crc32

from msgspec import Struct
from sqlalchemy import Connection, Row, Table, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from bot.store.tables.sending import idle_runs, push_rounds, sms_days

CLOCK_STEP = timedelta(minutes=1)  # a round further ahead than this was timed by a wrong clock
MAX_IDLE_REPEATS, MAX_IDLE_RUN, IDLE_RUN_LASTS = 5, 30, timedelta(hours=1)

_END_RUN = idle_runs.delete().where(idle_runs.c.contact_id == bindparam("id"))


def round_is_due(connection: Connection, now: datetime, every: timedelta) -> bool:
    """Locks out other servers until the transaction ends."""
    last_at = _locked(connection, push_rounds, {"id": 1}).last_at
    return last_at is None or not now - every < last_at < now + CLOCK_STEP


def note_round(connection: Connection, now: datetime) -> None:
    connection.execute(push_rounds.update().values(last_at=now))


class Budget(Struct, frozen=True):
    """SMS parts a day. Replies may use all of it."""

    parts: int
    push_parts: int

    def spend(self, connection: Connection, day: date, parts: int, live: bool) -> bool:
        """A message larger than a limit goes as the day's first, or it would wait for ever."""
        spent = _locked(connection, sms_days, {"day": day}, parts=0, pushed_parts=0)
        over = spent.parts and spent.parts + parts > self.parts
        if over or (not live and spent.pushed_parts and spent.pushed_parts + parts > self.push_parts):
            return False
        count_sms(connection, day, parts, live)
        return True

    def left_for_pushes(self, connection: Connection, day: date) -> int:
        spent = connection.execute(select(sms_days).filter_by(day=day)).first()
        if spent is None:
            return self.push_parts
        return int(max(0, min(self.parts - spent.parts, self.push_parts - spent.pushed_parts)))


def count_sms(connection: Connection, day: date, parts: int, live: bool) -> None:
    """Negative parts are a refund."""
    _locked(connection, sms_days, {"day": day}, parts=0, pushed_parts=0)
    pushed_parts = sms_days.c.pushed_parts + (0 if live else parts)
    today = sms_days.update().filter_by(day=day)
    connection.execute(today.values(parts=sms_days.c.parts + parts, pushed_parts=pushed_parts))


def end_idle_run(connection: Connection, contact_id: int) -> None:
    connection.execute(_END_RUN, {"id": contact_id})


def is_robot(connection: Connection, contact_id: int, idle_text: str, now: datetime) -> bool:
    """Adds a text that moved the dialog nowhere to its sender's run, and says whether that is too long."""
    key, checksum = {"contact_id": contact_id}, crc32(idle_text.encode())
    run = _locked(connection, idle_runs, key, length=0, checksum=0, repeats=0, last_at=now)
    goes_on = now - run.last_at < IDLE_RUN_LASTS
    length: int = run.length + 1 if goes_on else 1
    repeats: int = run.repeats + 1 if goes_on and run.checksum == checksum else 1
    update = idle_runs.update().filter_by(**key)
    connection.execute(update.values(length=length, checksum=checksum, repeats=repeats, last_at=now))
    return repeats > MAX_IDLE_REPEATS or length > MAX_IDLE_RUN


def _locked(connection: Connection, table: Table, key: Mapping[str, object], **first: object) -> Row[Any]:
    """The row with this key, made if there is none."""
    query = select(table).filter_by(**key).with_for_update()
    if row := connection.execute(query).first():
        return row
    insert = postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)
    connection.execute(insert.values(**key, **first).on_conflict_do_nothing())
    return connection.execute(query).one()
