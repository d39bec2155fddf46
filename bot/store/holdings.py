"""All that we keep of one contact: for them to see, and to delete."""

import msgspec
from sqlalchemy import Connection, func, select

from advisory.field import Field
from bot.dialog.messages import Contact, Holdings
from bot.store import reports
from bot.store.contacts import Conversation
from bot.store.tables import advice, contacts, farmers, fields, inbox, outbox
from bot.store.tables.followups import questions
from bot.store.tables.hearing import card_files, unheard
from bot.store.tables.reports import links
from bot.store.tables.reports import reports as report_table

ERASED = "null"  # in place of a message, whose key stays as the duplicate check


def read(connection: Connection, contact_id: int) -> Holdings:
    given = connection.execute(
        select(advice.c.field_id, advice.c.asked)
        .select_from(advice.join(fields).join(farmers))
        .where(farmers.c.contact_id == contact_id)
        .order_by(advice.c.id)
    ).all()
    latest = {row.field_id: row.asked for row in given}
    counts = (
        select(func.count()).where(inbox.c.contact_id == contact_id, inbox.c.message != ERASED),
        select(func.count()).where(outbox.c.contact_id == contact_id),
    )
    return Holdings(
        tuple(msgspec.json.decode(asked, type=Field) for asked in latest.values()),
        len(given),
        sum(connection.execute(count).scalar_one() for count in counts),
    )


def delete(connection: Connection, conversation: Conversation) -> None:
    contact_id, phone = conversation.contact_id, conversation.phone
    theirs = select(report_table.c.id).where(reports.addressed_to(contact_id, phone))
    reports.detach(connection, connection.scalars(theirs).all(), "deleted")
    for table in (farmers, questions, outbox, links, unheard, card_files):
        connection.execute(table.delete().filter_by(contact_id=contact_id))
    connection.execute(inbox.update().filter_by(contact_id=contact_id).values(message=ERASED, error=None))
    deletions = func.coalesce(contacts.c.deletions, 0) + 1
    connection.execute(contacts.update().filter_by(id=contact_id).values(language=None, deletions=deletions))
    if phone:
        connection.execute(contacts.update().filter_by(phone=phone, channel="telegram").values(phone=None))
    conversation.contact = Contact(stopped=conversation.contact.stopped)
    conversation.phone = connection.scalar(select(contacts.c.phone).filter_by(id=contact_id))
    conversation.has_reports, conversation.kvk_id = False, None
