"""Delivery reports. They come in any order, one for each part, and even before the send is recorded.

A failure forgets the message's id, so no later report can undo it.
"""

import re
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, func, literal, select

from bot.store import outbox
from bot.store.reports import resting
from bot.store.tables import Moment
from bot.store.tables import outbox as letters
from bot.store.tables.followups import followups
from bot.store.tables.reports import reports

_MESSAGE_ID = re.compile(r"(reply|reports|followups)-([0-9]{1,15})-[0-9a-f]+")


def failed(connection: Connection, message_id: str, detail: str) -> None:
    """A failed report or follow-up is shown when the farmer next writes."""
    kind, row_id = _read(message_id)
    if kind == "reply":
        outbox.undelivered(connection, row_id, message_id, detail)
    elif kind == "followups":
        push = followups.update().where(_is_push(followups, row_id, message_id))
        connection.execute(push.values(status="held", due_at=None, leased=False, sent_as=None))
    elif kind == "reports":
        push = reports.update().where(_is_push(reports, row_id, message_id), _is_open())
        values = resting("failed", "undelivered", detail)
        if connection.execute(push.values(**values, sent_as=None)).rowcount:
            latest = select(func.max(letters.c.id)).filter_by(report_id=row_id).scalar_subquery()
            logged = letters.update().filter_by(id=latest, status="sent")
            connection.execute(logged.values(status="failed", reason=detail))


def delivered(connection: Connection, message_id: str, now: datetime) -> None:
    """This also settles a push whose outcome was unknown, which is then not repeated."""
    kind, row_id = _read(message_id)
    if kind == "followups":
        push = followups.update().where(_is_push(followups, row_id, message_id)).filter_by(leased=False)
        connection.execute(push.values(status="sent", due_at=None))
    elif kind == "reports":
        push = reports.update().where(_is_push(reports, row_id, message_id), _is_open())
        sent_at = func.coalesce(reports.c.sent_at, literal(now, Moment))
        connection.execute(push.values(**resting("sent", "delivered"), sent_at=sent_at))


def _read(message_id: str) -> tuple[str | None, int]:
    """A gateway also reports on messages that are not ours."""
    found = _MESSAGE_ID.fullmatch(message_id)
    return (found[1], int(found[2])) if found else (None, 0)


def _is_push(table: Table, row_id: int, message_id: str) -> ColumnElement[bool]:
    """With no attempts, it has been queued anew since that id was given."""
    return (table.c.id == row_id) & (table.c.sent_as == message_id) & (table.c.attempts > 0)


def _is_open() -> ColumnElement[bool]:
    undecided = reports.c.status.in_(("waiting", "sent")) | (reports.c.reason == "unconfirmed")
    return undecided & (reports.c.channel == "sms")
