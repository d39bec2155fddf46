"""The reports that wait to be pushed. The route and STOP are looked at as each one leaves."""

from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, exists

from advisory.knowledge import Knowledge
from bot.pictures import letters
from bot.reports.context import Context
from bot.reports.pusher import TELEGRAM_ATTEMPTS, Attempt, Composed, Errand, Round, begin, next_try
from bot.reports.routes import Addressee, Way, around_telegram, messages, ways
from bot.reports.views import Reason
from bot.sending import Failure, Kind, Tries
from bot.store import contacts, outbox
from bot.store import reports as stored
from bot.store.outbox import Draft
from bot.store.tables.reports import reports

_REASONS: dict[Kind, Reason] = {
    "passing": "unreachable",
    "unknown": "unconfirmed",
    "refused": "refused",
    "closed": "blocked",
    "postponed": "over_budget",
}


class ReportQueue:
    def __init__(self, context: Context) -> None:
        self._context = context

    def lease(self, connection: Connection, limit: int, taken: Round) -> None:
        context, now, ahead = self._context, self._context.clock(), reports.alias()
        first_for_its_phone = ~exists().where(
            ahead.c.recipient == reports.c.recipient, ahead.c.id < reports.c.id, ahead.c.due_at.is_not(None)
        )
        query = stored.WITH_KVK.where(reports.c.due_at <= now, first_for_its_phone).order_by(
            *reports.c["due_at", "id"]
        )
        due = connection.execute(query.limit(limit).with_for_update(of=reports, skip_locked=True)).all()
        if not due:
            return
        addressees = [Addressee(row.kvk_id, row.recipient, row.phone) for row in due]
        for row, way in zip(due, ways(connection, addressees, context.channels), strict=True):
            if row.attempts >= TELEGRAM_ATTEMPTS:
                way = around_telegram(way, row.phone, context.channels)
            if way.to is None:
                stored.update(connection, row.id, **stored.resting("held", way.reason))
            elif way.to not in taken:
                attempt = begin(connection, reports, row, way.to, now)
                stored.update(connection, row.id, channel=way.to.channel)
                taken[way.to] = Errand(
                    attempt,
                    partial(_message, row, way, context.kvk_knowledge.get(connection, row.kvk_id)),
                    partial(self._settle, row, attempt),
                )

    def _settle(
        self,
        row: Row[Any],
        attempt: Attempt,
        connection: Connection,
        composed: Composed,
        failure: Failure | None,
    ) -> None:
        now, to = self._context.clock(), attempt.to
        if (current := attempt.locked(connection)) is None:
            return
        if current.revision != row.revision:  # it was corrected or disowned meanwhile
            if current.leased:
                stored.update(connection, row.id, leased=False, due_at=now)
            return
        if attempt.holds(current):
            tries = attempt.end(connection, failure)
            if failure:
                due_at = next_try(connection, to, failure, tries, now)
                stored.update(connection, row.id, **_after(failure, tries, due_at))
                return
            stored.mark_sent(connection, row.id, to.channel, now)
        elif current.reason != "delivered":
            return
        contact_id = contacts.load(connection, [to], now)[to].contact_id
        drafts = [Draft(contact_id, None, composed.reply, None, report_id=row.id)]
        if composed.picture:
            drafts.append(outbox.picture(contact_id, composed.picture, now, row.id))
        outbox.add(connection, drafts, now)


def _after(failure: Failure, tries: Tries, due_at: datetime | None) -> dict[str, object]:
    reason = "unconfirmed" if tries.repeated_enough else _REASONS[failure.kind]
    if due_at is None:
        return stored.resting("failed", reason, failure.reason)
    return {"reason": reason, "detail": failure.reason, "due_at": due_at}


def _message(row: Row[Any], way: Way, knowledge: Knowledge) -> Composed:
    report = stored.report_of(row)
    (reply,) = messages([report], [way], knowledge)
    if way.route != "telegram":
        return Composed(reply)
    return Composed(reply, letters.after_push(report, way.language or report.language, knowledge))
