"""The reminders and answers that wait to be pushed. Each is judged afresh as it leaves."""

from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, select

from bot.reports.context import Context
from bot.reports.pusher import TELEGRAM_ATTEMPTS, Attempt, Composed, Errand, Round, begin, next_try
from bot.reports.routes import Way, around_telegram, way_to
from bot.sending import Failure
from bot.store import followups as stored
from bot.store import outbox
from bot.store.outbox import Draft
from bot.store.tables import contacts as contact_table
from bot.store.tables.followups import followups


class FollowupQueue:
    def __init__(self, context: Context) -> None:
        self._context = context

    def lease(self, connection: Connection, limit: int, taken: Round) -> None:
        context, now = self._context, self._context.clock()
        query = stored.IN_FULL.where(followups.c.due_at <= now).order_by(*followups.c["due_at", "id"])
        for row in connection.execute(
            query.limit(limit).with_for_update(of=followups, skip_locked=True)
        ).all():
            way = way_to(connection, row.contact_id, context.channels, own_first=row.reminder is None)
            if row.attempts >= TELEGRAM_ATTEMPTS:
                phone = connection.scalar(select(contact_table.c.phone).filter_by(id=row.contact_id))
                way = around_telegram(way, phone, context.channels)
            if not stored.is_wanted(row, way.route == "stopped", now):
                stored.drop(connection, row.id)
            elif way.to is None:
                stored.rest(connection, row.id, "held")
            elif way.to in taken:  # to the back, so that one farmer's many do not fill the next round
                stored.update(connection, row.id, due_at=now)
            else:
                attempt = begin(connection, followups, row, way.to, now)
                settle = partial(self._settle, attempt)
                taken[way.to] = Errand(attempt, partial(self._message, row, way), settle)

    def _message(self, row: Row[Any], way: Way) -> Composed:
        return Composed(stored.message(row, way.language, way.route == "sms", self._context.knowledge))

    def _settle(
        self, attempt: Attempt, connection: Connection, composed: Composed, failure: Failure | None
    ) -> None:
        if not ((row := attempt.locked(connection)) and attempt.holds(row)):
            return
        now, tries = self._context.clock(), attempt.end(connection, failure)
        if failure is None:
            stored.rest(connection, row.id, "sent")
            outbox.add(connection, [Draft(row.contact_id, None, composed.reply, None)], now)
        elif due_at := next_try(connection, attempt.to, failure, tries, now):
            stored.update(connection, row.id, due_at=due_at)
        else:
            stored.rest(connection, row.id, "held")
