"""The reminders and answers that wait to be pushed. Each is judged afresh as it leaves."""

from functools import partial
from typing import Any

from sqlalchemy import Connection, Row

from bot.courier import Failure
from bot.reports.context import Context
from bot.reports.pusher import Composed, Errand, Round, backoff, has_blocked_us
from bot.reports.routes import Way, way_to
from bot.store import contacts, outbox
from bot.store import followups as stored
from bot.store.contacts import Address
from bot.store.outbox import LEASE, Draft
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
            if not stored.is_wanted(row, way.route == "stopped", now):
                stored.drop(connection, row.id)
            elif way.to is None:
                stored.rest(connection, row.id, "held")
            elif way.to in taken:  # to the back, so that one farmer's many do not fill the next round
                stored.update(connection, row.id, due_at=now)
            else:
                stored.update(connection, row.id, leased=True, due_at=now + LEASE)
                taken[way.to] = Errand(
                    f"followup-{row.id}",
                    partial(self._message, row, way),
                    partial(self._settle, row, way.to),
                )

    def _message(self, row: Row[Any], way: Way) -> Composed:
        return Composed(stored.message(row, way.language, way.route == "sms", self._context.knowledge))

    def _settle(
        self, row: Row[Any], to: Address, connection: Connection, composed: Composed, failure: Failure | None
    ) -> None:
        now, attempts = self._context.clock(), row.attempts + 1
        leased = followups.update().filter_by(id=row.id, leased=True)
        if not connection.execute(leased.values(leased=False, due_at=now, attempts=attempts)).rowcount:
            return  # it was replaced or deleted meanwhile
        contact_id = contacts.load(connection, [to], now)[to].contact_id
        if failure is None:
            stored.rest(connection, row.id, "sent")
            outbox.add(connection, [Draft(row.contact_id, None, composed.reply, None)], now)
        elif has_blocked_us(to, failure):  # the next round finds another way, or holds it
            contacts.save(connection, contact_id, blocked=True)
        elif wait := backoff(failure, attempts):
            stored.update(connection, row.id, due_at=now + wait)
        else:
            stored.rest(connection, row.id, "held")
