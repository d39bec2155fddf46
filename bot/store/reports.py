"""Reports as their farmers meet them: shown, taken up, disowned."""

import hashlib
from collections.abc import Collection
from datetime import datetime
from secrets import token_hex
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, select

from bot.sheets.samples import Sample
from bot.store.contacts import Channel, Conversation
from bot.store.farms import Origin
from bot.store.tables import fields, outbox
from bot.store.tables.reports import link_codes, links, report_terms, reports, upload_rows
from bot.store.tables.staff import kvks
from bot.wording.report import Report

REPORTS_PER_CONTACT = 9
UNSHOWN = ("held", "failed")

WITH_KVK = select(reports, kvks.c.name.label("kvk")).join_from(reports, kvks)
decode_sample = msgspec.json.Decoder(Sample).decode


def sample_of(row: Row[Any]) -> Sample:
    return msgspec.structs.replace(decode_sample(row.sample), phone=row.phone)


def report_of(row: Row[Any]) -> Report:
    """From a row of `WITH_KVK`."""
    sample = decode_sample(row.sample)
    return Report(
        id=row.id,
        kvk=row.kvk,
        field=sample.field,
        language=row.language,
        sample_id=sample.sample_id,
        sampled_on=sample.sample_date,
        correction=row.correction,
        shown=row.status not in UNSHOWN,
        opened=row.opened,
        issued_at=row.issued_at,
    )


def addressed_to(contact_id: int, phone: str | None) -> ColumnElement[bool]:
    linked = select(links.c.recipient).filter_by(contact_id=contact_id)
    same_kvk = linked.filter_by(recipient=reports.c.recipient, kvk_id=reports.c.kvk_id).exists()
    by_code = reports.c.recipient.in_(linked) & same_kvk  # the first finds them by index
    return by_code | (reports.c.recipient == phone) if phone else by_code


def refresh(connection: Connection, conversation: Conversation) -> None:
    """Gives the contact its newest reports. Those never shown get a place first, so each has its turn."""
    query = (
        WITH_KVK.where(
            addressed_to(conversation.contact_id, conversation.phone), reports.c.status != "cancelled"
        )
        .order_by(reports.c.status.not_in(UNSHOWN), reports.c.issued_at.desc(), reports.c.id.desc())
        .limit(REPORTS_PER_CONTACT)
    )
    rows = sorted(connection.execute(query), key=lambda row: (row.issued_at, row.id), reverse=True)
    conversation.contact = msgspec.structs.replace(conversation.contact, reports=tuple(map(report_of, rows)))


def update(connection: Connection, report_id: int, **values: object) -> None:
    connection.execute(reports.update().filter_by(id=report_id).values(**values))


def mark_sent(connection: Connection, report_id: int, channel: Channel, now: datetime) -> None:
    update(connection, report_id, **resting("sent"), channel=channel, sent_at=now)


def resting(status: str, reason: str | None = None, detail: str | None = None) -> dict[str, object]:
    """The columns of a report that is out of the queue."""
    return {"status": status, "reason": reason, "detail": detail, "due_at": None, "leased": False}


def origin(connection: Connection, conversation: Conversation, report_id: int | None) -> Origin:
    """The report may have been corrected, or taken from this number, since the dialog opened it."""
    if report_id is not None:
        query = select(*reports.c["kvk_id", "revision", "opened"]).filter_by(id=report_id)
        theirs = addressed_to(conversation.contact_id, conversation.phone)
        if row := connection.execute(query.where(theirs)).first():
            return Origin(row.kvk_id, report_id, row.revision if row.opened else row.revision - 1)
    return Origin(conversation.kvk_id)


def new_recipient(phone: str | None) -> str:
    return phone or token_hex(8)


def phone_hash(report_id: int, phone: str | None) -> str:
    return hashlib.sha256(f"{report_id}{phone}".encode()).hexdigest()[:32]


def phone_term(phone: str) -> str:
    return phone.removeprefix("+91")


def detach(connection: Connection, report_ids: Collection[int], reason: str) -> None:
    """Leaves the lab's records with no way to their phone or chat, and remembers not to send there again."""
    named = select(*reports.c["id", "kvk_id", "phone", "recipient"]).where(reports.c.id.in_(report_ids))
    for row in connection.execute(named).all():
        update(
            connection,
            row.id,
            **resting("failed", reason),
            phone=None,
            recipient=new_recipient(None),
            refused_by=phone_hash(row.id, row.phone),
            revision=reports.c.revision + 1,
            correction=False,
            opened=False,
            sent_at=None,
        )
        connection.execute(report_terms.delete().filter_by(report_id=row.id, term=phone_term(row.recipient)))
        same = {"kvk_id": row.kvk_id, "recipient": row.recipient}
        if not connection.scalar(select(reports.c.id).filter_by(**same).limit(1)):
            connection.execute(links.delete().filter_by(**same))
            connection.execute(link_codes.delete().filter_by(**same))
    copies = upload_rows.c.report_id.in_(report_ids) & upload_rows.c.verdict.in_(("filed", "duplicate"))
    connection.execute(upload_rows.delete().where(copies))
    connection.execute(outbox.delete().where(outbox.c.report_id.in_(report_ids)))
    connection.execute(fields.delete().where(fields.c.report_id.in_(report_ids)))
