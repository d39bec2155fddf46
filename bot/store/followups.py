"""What we owe a farmer later: reminders, and answers to their questions."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, bindparam, select

from advisory.knowledge import Knowledge
from bot.clock import IST
from bot.dialog.messages import Reply
from bot.store.farms import OUTDATED
from bot.store.tables import fields
from bot.store.tables.followups import followups, questions
from bot.store.tables.staff import kvks
from bot.wording import notices, season
from bot.wording.language import Language, voice
from bot.wording.season import Reminder
from bot.wording.sms import plain

IN_FULL = select(
    followups, questions.c.answer, kvks.c.name.label("kvk"), OUTDATED.label("outdated")
).select_from(
    followups.outerjoin(fields)
    .outerjoin(questions, questions.c.id == followups.c.question_id)
    .outerjoin(kvks, kvks.c.id == questions.c.kvk_id)
)
_OF_FIELD = select(*followups.c["id", "reminder"]).where(followups.c.field_id == bindparam("field_id"))
_decode_reminder = msgspec.json.Decoder(Reminder).decode


def replace_reminders(
    connection: Connection, contact_id: int, field_id: int, reminders: Sequence[Reminder]
) -> set[date]:
    """Returns the days that had no reminder before. An unchanged split keeps its row, so is told once."""
    wanted = {(each.crop, each.step): each for each in reminders}
    for row in connection.execute(_OF_FIELD, {"field_id": field_id}).all():
        old = _decode_reminder(row.reminder)
        if (new := wanted.pop((old.crop, old.step), None)) is None:
            drop(connection, row.id)
        elif new != old:
            update(connection, row.id, reminder=msgspec.json.encode(new).decode())
    if not wanted:
        return set()
    new_days = {each.due_on for each in wanted.values() if not _any_wake_on(connection, each.due_on)}
    rows = [
        {"reminder": msgspec.json.encode(each).decode(), "wakes_on": each.due_on} for each in wanted.values()
    ]
    connection.execute(
        followups.insert().values(contact_id=contact_id, field_id=field_id, status="asleep"), rows
    )
    return new_days


def _any_wake_on(connection: Connection, day: date) -> bool:
    return connection.scalar(select(followups.c.id).filter_by(wakes_on=day).limit(1)) is not None


def wake(connection: Connection, day: date, due_at: datetime, limit: int) -> int:
    """Queues some reminders of this day or an earlier one, and says how many."""
    some = select(followups.c.id).where(followups.c.wakes_on <= day).limit(limit)
    woken = followups.update().where(followups.c.id.in_(some))
    return connection.execute(woken.values(status="waiting", wakes_on=None, due_at=due_at)).rowcount


def is_wanted(row: Row[Any], stopped: bool, now: datetime) -> bool:
    """Of a row of `IN_FULL`. An answer always is."""
    if row.reminder is None:
        return True
    last_day = _decode_reminder(row.reminder).step.useful_until
    return not (stopped or row.outdated or (last_day and now.astimezone(IST).date() > last_day))


def message(row: Row[Any], language: Language | None, by_sms: bool, knowledge: Knowledge) -> Reply:
    if row.reminder is None:
        return answer_message(row.kvk, row.answer, language)
    text = season.reminder(voice(language or "en"), _decode_reminder(row.reminder), knowledge.products)
    return Reply(plain(text) if by_sms else text)


def answer_message(kvk: str, answer: str, language: Language | None) -> Reply:
    """The officer's words go as typed."""
    return Reply(notices.kvk_answer(voice(language or "en"), kvk, answer))


def take_held(connection: Connection, contact_id: int, stopped: bool, now: datetime) -> list[Row[Any]]:
    """Those that had no route, for the replies of a turn."""
    held = IN_FULL.where(followups.c.contact_id == contact_id, followups.c.status == "held")
    wanted = []
    for row in connection.execute(held.order_by(followups.c.id)).all():
        if is_wanted(row, stopped, now):
            rest(connection, row.id, "sent")
            wanted.append(row)
        else:
            drop(connection, row.id)
    return wanted


def update(connection: Connection, followup_id: int, **values: object) -> None:
    connection.execute(followups.update().filter_by(id=followup_id).values(**values))


def rest(connection: Connection, followup_id: int, status: str) -> None:
    update(connection, followup_id, status=status, due_at=None, leased=False)


def drop(connection: Connection, followup_id: int) -> None:
    connection.execute(followups.delete().filter_by(id=followup_id))
