"""What a restore must not undo. It is read from the live database and applied to the copy of the backup.

A row is the same in both only if more than its id agrees, since the two may be unrelated.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, bindparam, func, select

from bot.dialog.state import State
from bot.operations.copying import ROWS_AT_ONCE, copy_rows
from bot.store import contacts as stored_contacts
from bot.store import holdings
from bot.store import reports as stored_reports
from bot.store.contacts import Address
from bot.store.tables import contacts, outbox
from bot.store.tables.followups import followups
from bot.store.tables.reports import report_terms, reports, upload_files, upload_rows, uploads
from bot.store.tables.sending import sms_days
from bot.store.tables.staff import api_keys, staff, staff_links, staff_sessions

_DELIVERY = frozenset(
    ("status", "reason", "detail", "channel", "attempts", "doubts", "sent_as", "sent_at")
) | {"due_at", "wakes_on", "leased", "leased_until"}


def carry_over(live: Connection, backup: Connection) -> None:
    _reports_filed(live, backup)
    _reports_changed(live, backup)
    _sends(live, backup, outbox, "contact_id", "created_at")
    _sends(live, backup, followups, "contact_id", "question_id", "field_id")
    _stops_and_deletions(live, backup)
    _lost_access(live, backup)
    _sms_spent(live, backup)


def _stops_and_deletions(live: Connection, backup: Connection) -> None:
    for row in _each(live, select(contacts).where(contacts.c.stopped | (contacts.c.deletions > 0))):
        address = Address(row.channel, row.address)
        conversation = stored_contacts.load(backup, [address], row.created_at)[address]
        if row.stopped:
            stored_contacts.set_stopped(backup, conversation, True)
        known = select(func.coalesce(contacts.c.deletions, 0)).filter_by(id=conversation.contact_id)
        if (row.deletions or 0) > backup.execute(known).scalar_one():
            holdings.delete(backup, conversation)
            conversation.state = State()
            stored_contacts.save_states(backup, [conversation])
            stored_contacts.save(backup, conversation.contact_id, deletions=row.deletions)


def _reports_changed(live: Connection, backup: Connection) -> None:
    """Disowned, deleted, corrected, cancelled or sent."""
    for old, new in _pairs(live, backup, reports, select(reports), "created_at"):
        if new.revision == old.revision:
            if old.status in ("waiting", "held", "failed") or (new.status == "failed" and new.sent_at):
                _take_delivery(backup, reports, old, new)
        elif new.revision > old.revision:
            if new.refused_by and new.recipient != old.recipient:
                reason = new.reason if new.reason in ("deleted", "disowned") else "disowned"
                stored_reports.detach(backup, [old.id], reason)
                stored_reports.update(backup, old.id, refused_by=new.refused_by)
            elif old.status in ("waiting", "held", "failed"):  # it would undo its own correction
                stored_reports.update(backup, old.id, **stored_reports.resting("cancelled"))
            stored_reports.update(backup, old.id, revision=new.revision)


def _reports_filed(live: Connection, backup: Connection) -> None:
    """An upload that has filed reports since stays as it is now, or its job would send them again."""
    for old, _ in list(_pairs(live, backup, uploads, select(uploads), "created_at", "digest")):
        ours = reports.c.upload_id == old.id
        known = set(backup.scalars(select(reports.c.id).where(ours)))
        filed = set(live.scalars(select(reports.c.id).where(ours))) - known
        if later := [each for each in filed if not _has_report(backup, each)]:
            _keep_upload(live, backup, old.id, sorted(later))


def _has_report(backup: Connection, report_id: int) -> bool:
    return backup.scalar(select(reports.c.id).filter_by(id=report_id)) is not None


def _keep_upload(live: Connection, backup: Connection, upload_id: int, report_ids: Sequence[int]) -> None:
    upload = live.execute(select(uploads).filter_by(id=upload_id)).one()
    backup.execute(uploads.update().filter_by(id=upload_id), upload._asdict())
    for start in range(0, len(report_ids), ROWS_AT_ONCE):
        some = report_ids[start : start + ROWS_AT_ONCE]
        copy_rows(live, backup, reports, select(reports).where(reports.c.id.in_(some)))
        copy_rows(live, backup, report_terms, select(report_terms).where(report_terms.c.report_id.in_(some)))
    for table in (upload_files, upload_rows):
        backup.execute(table.delete().filter_by(upload_id=upload_id))
    unnumbered = (column for column in upload_rows.c if column.name != "id")
    copy_rows(live, backup, upload_rows, select(*unnumbered).filter_by(upload_id=upload_id))
    of_lost_reports = upload_rows.c.report_id.not_in(select(reports.c.id))
    backup.execute(upload_rows.delete().filter_by(upload_id=upload_id).where(of_lost_reports))


def _sends(live: Connection, backup: Connection, table: Table, *same: str) -> None:
    unsent = select(table).where(table.c.status.in_(("asleep", "waiting", "held")))
    for old, new in _pairs(live, backup, table, unsent, *same):
        _take_delivery(backup, table, old, new)


def _take_delivery(backup: Connection, table: Table, old: Row[Any], new: Row[Any]) -> None:
    before = old._asdict()
    if changed := {
        name: now for name, now in new._asdict().items() if name in _DELIVERY and now != before[name]
    }:
        backup.execute(table.update().filter_by(id=old.id).values(changed))


def _lost_access(live: Connection, backup: Connection) -> None:
    for key in _each(live, select(api_keys).where(api_keys.c.revoked_at.is_not(None))):
        backup.execute(
            api_keys.update().filter_by(token_hash=key.token_hash).values(revoked_at=key.revoked_at)
        )
    for old, new in _pairs(live, backup, staff, select(staff), "username", "created_at"):
        if new.disabled or new.password_hash != old.password_hash:
            values = {"disabled": old.disabled or new.disabled, "password_hash": new.password_hash}
            backup.execute(staff.update().filter_by(id=old.id).values(values))
            for tokens in (staff_sessions, staff_links):
                backup.execute(tokens.delete().filter_by(staff_id=old.id))


def _sms_spent(live: Connection, backup: Connection) -> None:
    if last_day := live.scalar(select(func.max(sms_days.c.day))):
        backup.execute(sms_days.delete().filter_by(day=last_day))
        copy_rows(live, backup, sms_days, select(sms_days).filter_by(day=last_day))


def _each(connection: Connection, query: Select[Any]) -> Iterator[Row[Any]]:
    yield from connection.execute(query.execution_options(yield_per=ROWS_AT_ONCE))


def _pairs(
    live: Connection, backup: Connection, table: Table, query: Select[Any], *same: str
) -> Iterator[tuple[Row[Any], Row[Any]]]:
    """Each row that the query finds in the backup, with what it has become."""
    page = query.where(table.c.id > bindparam("after")).order_by(table.c.id).limit(ROWS_AT_ONCE)
    after = 0
    while olds := {row.id: row for row in backup.execute(page, {"after": after})}:
        after = max(olds)
        for new in live.execute(select(table).where(table.c.id.in_(olds))).all():
            if all(getattr(new, name) == getattr(olds[new.id], name) for name in same):
                yield olds[new.id], new
