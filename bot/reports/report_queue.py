"""The reports that wait to be pushed. The route and STOP are looked at as each one leaves."""

from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, exists

from advisory.knowledge import Knowledge
from bot.courier import Failure
from bot.pictures import letters
from bot.reports.context import Context
from bot.reports.pusher import Composed, Errand, Round, backoff, has_blocked_us
from bot.reports.routes import Addressee, Way, messages, ways
from bot.store import contacts, outbox
from bot.store import reports as stored
from bot.store.contacts import Address
from bot.store.outbox import LEASE, Draft
from bot.store.tables.reports import reports


class ReportQueue:
    def __init__(self, context: Context) -> None:
        self._context = context

    def lease(self, connection: Connection, limit: int, taken: Round) -> None:
        context, now, ahead = self._context, self._context.clock(), reports.alias()
        first_for_its_phone = ~exists().where(
            ahead.c.recipient == reports.c.recipient, ahead.c.id < reports.c.id, ahead.c.due_at.is_not(None)
        )
        query = stored.WITH_KVK.where(reports.c.due_at <= now, first_for_its_phone).order_by(reports.c.due_at)
        due = connection.execute(query.limit(limit).with_for_update(of=reports, skip_locked=True)).all()
        if not due:
            return
        addressees = [Addressee(row.kvk_id, row.recipient, row.phone) for row in due]
        for row, way in zip(due, ways(connection, addressees, context.channels), strict=True):
            if way.to is None:
                stored.update(connection, row.id, **stored.resting("held", way.reason))
            elif way.to not in taken:
                stored.update(connection, row.id, leased=True, due_at=now + LEASE)
                taken[way.to] = Errand(
                    f"report-{row.id}-{row.revision}",
                    partial(_message, row, way, context.kvk_knowledge.get(connection, row.kvk_id)),
                    partial(self._settle, row, way.to),
                )

    def _settle(
        self, row: Row[Any], to: Address, connection: Connection, composed: Composed, failure: Failure | None
    ) -> None:
        now, attempts = self._context.clock(), row.attempts + 1
        leased = reports.update().filter_by(id=row.id, leased=True)
        release = leased.values(leased=False, due_at=now).returning(reports.c.revision)
        if connection.scalar(release) != row.revision:
            return  # it was corrected or disowned meanwhile
        contact_id = contacts.load(connection, [to], now)[to].contact_id
        stored.update(connection, row.id, attempts=attempts, channel=to.channel)
        if failure is None:
            stored.mark_sent(connection, row.id, to.channel, now)
            drafts = [Draft(contact_id, None, composed.reply, None, report_id=row.id)]
            if composed.picture:
                drafts.append(outbox.picture(contact_id, composed.picture, now, row.id))
            outbox.add(connection, drafts, now)
        elif has_blocked_us(to, failure):  # the next round finds another way, or holds it
            contacts.save(connection, contact_id, blocked=True)
            stored.update(connection, row.id, reason="blocked", detail=failure.reason)
        elif wait := backoff(failure, attempts):
            stored.update(connection, row.id, reason="unreachable", detail=failure.reason, due_at=now + wait)
        else:
            reason = "refused" if failure.permanent else "unreachable"
            stored.update(connection, row.id, **stored.resting("failed", reason, failure.reason))


def _message(row: Row[Any], way: Way, knowledge: Knowledge) -> Composed:
    report = stored.report_of(row)
    (reply,) = messages([report], [way], knowledge)
    if way.route != "telegram":
        return Composed(reply)
    return Composed(reply, letters.after_push(report, way.language or report.language, knowledge))
