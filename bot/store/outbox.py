"""Everything that we send.

A contact's letters of one priority form a queue. Whoever leases the front of a queue sends it, and nobody
else touches that queue until the lease is settled or runs out. That keeps the order, across restarts too.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from itertools import groupby, islice, takewhile
from operator import attrgetter
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs
from sqlalchemy import ColumnElement, Connection, Executable, Row, bindparam, case, exists, select

from bot.dialog.messages import Reply
from bot.sending import Tries
from bot.store.contacts import Address, Channel
from bot.store.tables import contacts, outbox

LIVE = 0  # the priority of a reply that a farmer is waiting for
PICTURE = 9  # pictures wait for every text, and are leased only by `lease_pictures`
LEASE = timedelta(seconds=60)
LETTERS_PER_LEASE = 4  # few enough to go within the lease, even if each is slow


class Draft(Struct, frozen=True):
    contact_id: int
    inbox_key: str | None
    reply: Reply
    due_at: datetime | None  # None: it left in the response to the request that it answers
    priority: int = LIVE
    report_id: int | None = None


class Letter(Struct, frozen=True):
    id: int
    reply: Reply
    tries: Tries
    created_at: datetime


class Parcel(Struct, frozen=True):
    """The leased front of one queue, in order."""

    contact_id: int
    to: Address
    letters: tuple[Letter, ...]


class Receipt(Struct, frozen=True):
    letter: Letter
    status: Literal["waiting", "sent", "failed", "unknown"]
    tries: Tries
    reason: str | None = None
    due_at: datetime | None = None


def _is_free(now: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
    return outbox.c.leased_until.is_(None) | (outbox.c.leased_until <= now)


_ADD = outbox.insert()
_UNSENT = (
    select(
        *outbox.c["id", "contact_id", "priority", "reply", "created_at"],
        *outbox.c["attempts", "doubts", "due_at", "leased_until"],
        *contacts.c["channel", "address"],
    )
    .join(contacts)
    .where(outbox.c.contact_id.in_(bindparam("contact_ids")), outbox.c.due_at.is_not(None))
    .order_by(outbox.c.contact_id, outbox.c.priority, outbox.c.id)
)
_IS_PICTURE = outbox.c.priority + 0 == PICTURE  # the sum keeps a query off the index of the whole backlog
_UNSENT_TEXTS = _UNSENT.where(outbox.c.priority != PICTURE)
_UNSENT_PICTURES = _UNSENT.where(_IS_PICTURE)
_DROP_PICTURES = outbox.delete().where(
    outbox.c.contact_id.in_(bindparam("contact_ids")),
    outbox.c.due_at.is_not(None),
    _IS_PICTURE,
    outbox.c.leased_until.is_(None),
)
_STILL_FREE = (
    select(outbox.c.id)
    .where(
        outbox.c.id.in_(bindparam("ids")),
        outbox.c.due_at <= bindparam("now"),
        _is_free(bindparam("now")),
    )
    .with_for_update(skip_locked=True)
)
_LEASE = (
    outbox.update()
    .where(outbox.c.id.in_(_STILL_FREE))
    .values(
        leased_until=bindparam("until"),
        doubts=outbox.c.doubts + case((outbox.c.leased_until.is_(None), 0), else_=1),  # it ran out mid-send
    )
    .returning(*outbox.c["id", "attempts", "doubts"])
)
# A server that took over has raised the doubts, and a failed delivery has emptied the due time.
_SETTLE = (
    outbox.update()
    .where(
        outbox.c.id == bindparam("letter_id"),
        outbox.c.doubts == bindparam("doubts_before"),
        outbox.c.due_at.is_not(None),
    )
    .values(leased_until=None)
)


def message_id(letter_id: int, created_at: datetime) -> str:
    """A gateway drops an id that it has seen, and a row's own id can come again after a restore."""
    return f"reply-{letter_id}-{int(created_at.timestamp() * 1000):x}"


def picture(contact_id: int, reply: Reply, now: datetime, report_id: int | None = None) -> Draft:
    return Draft(contact_id, None, reply, now, PICTURE, report_id)


def add(connection: Connection, drafts: Collection[Draft], now: datetime) -> None:
    """A picture replaces an unsent one, and so does a report's text, which may be its correction."""
    newest = {draft.contact_id: draft for draft in drafts if draft.priority == PICTURE}
    if newest:
        connection.execute(_DROP_PICTURES, {"contact_ids": list(newest)})
    for draft in drafts:
        if draft.report_id:
            outdated = _DROP_PICTURES.where(outbox.c.report_id == draft.report_id)
            connection.execute(outdated, {"contact_ids": [draft.contact_id]})
    rows = [
        {
            **structs.asdict(draft),
            "reply": msgspec.json.encode(draft.reply).decode(),
            "status": "waiting" if draft.due_at else "sent",
            "attempts": 0,
            "doubts": 0,
            "created_at": now,
        }
        for draft in drafts
        if draft.priority != PICTURE or draft is newest[draft.contact_id]
    ]
    if rows:
        connection.execute(_ADD, rows)


def replies_to(connection: Connection, contact_id: int, inbox_key: str) -> tuple[Reply, ...]:
    query = select(outbox.c.reply).filter_by(contact_id=contact_id, inbox_key=inbox_key).order_by(outbox.c.id)
    return tuple(msgspec.json.decode(reply, type=Reply) for reply in connection.scalars(query))


def lease(connection: Connection, contact_ids: Collection[int], now: datetime) -> dict[int, Parcel]:
    """For each of these contacts, the front of their most urgent queue that can go now."""
    return _lease(connection, _UNSENT_TEXTS, contact_ids, now)


def lease_pictures(connection: Connection, now: datetime, limit: int) -> list[Parcel]:
    """The oldest pictures of contacts who have had all their replies. STOP ends those not asked for."""
    ahead = outbox.alias()
    waits = exists().where(
        ahead.c.contact_id == outbox.c.contact_id,
        ahead.c.due_at.is_not(None),
        (ahead.c.priority == LIVE) | ((ahead.c.priority == PICTURE) & (ahead.c.id < outbox.c.id)),
    )
    query = (
        select(outbox.c.contact_id, (contacts.c.stopped & outbox.c.report_id.is_not(None)).label("unwanted"))
        .join(contacts)
        .where(outbox.c.priority == PICTURE, outbox.c.due_at <= now, _is_free(now), ~waits)
        .order_by(outbox.c.due_at)
        .limit(limit)
    )
    due = connection.execute(query).all()
    if unwanted := [row.contact_id for row in due if row.unwanted]:
        connection.execute(_DROP_PICTURES.where(outbox.c.report_id.is_not(None)), {"contact_ids": unwanted})
    return (
        list(_lease(connection, _UNSENT_PICTURES, [row.contact_id for row in due], now).values())
        if due
        else []
    )


def _lease(
    connection: Connection, letters_of: Executable, contact_ids: Collection[int], now: datetime
) -> dict[int, Parcel]:
    fronts: dict[int, list[Row[Any]]] = {}
    unsent = connection.execute(letters_of, {"contact_ids": list(contact_ids)}).all()
    for (contact_id, _), queue in groupby(unsent, attrgetter("contact_id", "priority")):
        ready = takewhile(lambda row: row.due_at <= now and (row.leased_until or now) <= now, queue)
        if contact_id not in fronts and (rows := list(islice(ready, LETTERS_PER_LEASE))):
            # A crash puts a whole parcel in doubt, so a last chance is taken alone.
            in_doubt = any(row.doubts or row.leased_until for row in rows)
            fronts[contact_id] = rows[:1] if in_doubt else rows
    if not fronts:
        return {}
    ids = [row.id for rows in fronts.values() for row in rows]
    leased = connection.execute(_LEASE, {"ids": ids, "now": now, "until": now + LEASE})
    won = {row.id: Tries(row.attempts, row.doubts) for row in leased}
    parcels = {}
    for contact_id, rows in fronts.items():
        if letters := tuple(
            Letter(row.id, msgspec.json.decode(row.reply, type=Reply), won.pop(row.id), row.created_at)
            for row in takewhile(lambda row: row.id in won, rows)
        ):
            parcels[contact_id] = Parcel(contact_id, Address(rows[0].channel, rows[0].address), letters)
    if won:  # another server got to the letters ahead of these
        connection.execute(outbox.update().where(outbox.c.id.in_(won)).values(leased_until=None))
    return parcels


def settle(connection: Connection, receipts: Iterable[Receipt]) -> None:
    rows = [
        {
            "letter_id": receipt.letter.id,
            "doubts_before": receipt.letter.tries.doubts,
            "status": receipt.status,
            "reason": receipt.reason,
            "due_at": receipt.due_at,
            **structs.asdict(receipt.tries),
        }
        for receipt in receipts
    ]
    connection.execute(_SETTLE, rows)


def undelivered(connection: Connection, letter_id: int, sent_as: str, reason: str) -> None:
    created_at = connection.scalar(select(outbox.c.created_at).filter_by(id=letter_id))
    if created_at and message_id(letter_id, created_at) == sent_as:
        letter = outbox.update().filter_by(id=letter_id)
        connection.execute(letter.values(status="failed", reason=reason, due_at=None, leased_until=None))


def contacts_due(
    connection: Connection, channels: Collection[Channel], now: datetime, limit: int
) -> list[int]:
    """Contacts with a queue whose front is due and that nobody is sending."""
    ahead = outbox.alias()
    query = (
        select(outbox.c.contact_id)
        .where(
            outbox.c.due_at <= now,
            outbox.c.priority < PICTURE,
            _is_free(now),
            exists().where(contacts.c.id == outbox.c.contact_id, contacts.c.channel.in_(channels)),
            ~exists().where(
                ahead.c.contact_id == outbox.c.contact_id,
                ahead.c.priority == outbox.c.priority,
                ahead.c.id < outbox.c.id,
                ahead.c.due_at.is_not(None),
            ),
        )
        .order_by(outbox.c.priority, outbox.c.due_at)
        .limit(limit)
    )
    return list(connection.scalars(query))


def release_leases(connection: Connection) -> None:
    """For a server that is alone and has just started: whoever held a lease is gone."""
    leased = outbox.c.due_at.is_not(None) & outbox.c.leased_until.is_not(None)
    connection.execute(outbox.update().where(leased).values(leased_until=None, doubts=outbox.c.doubts + 1))
