"""One turn: a message's duplicate check, new state, effects and replies, committed as one."""

import logging
import secrets
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import assert_never, cast

from msgspec import Struct, structs
from sqlalchemy import Connection

from advisory.knowledge import Knowledge
from bot.clock import Clock
from bot.courier import Courier
from bot.dialog.engine import Outcome, step
from bot.dialog.messages import (
    Context,
    DeleteData,
    DisownReport,
    Effect,
    Linked,
    Medium,
    Message,
    OpenReport,
    Plot,
    Reply,
    SaveAdvice,
    SetLanguage,
    SetStopped,
    ShowReport,
    Text,
)
from bot.dialog.state import State
from bot.logs import redact
from bot.store import contacts, farms, holdings, inbox, links, outbox, reports
from bot.store.contacts import Address, Channel, Conversation
from bot.store.outbox import Draft, Parcel
from bot.store.writer import Writer
from bot.wording.notices import apology

log = logging.getLogger(__name__)

Step = Callable[[State, Message, Context], Outcome]


class SharedContact(Struct, frozen=True):
    own_phone: str | None  # None if the card is not the sender's own


class Incoming(Struct, frozen=True):
    sender: Address
    id: str  # the same each time that the channel delivers this message
    message: Message | SharedContact
    medium: Medium


class Turn(Struct):
    """What a message led to. A repeated message has its first replies and no effects."""

    replies: tuple[Reply, ...] = ()
    effects: tuple[Effect, ...] = ()
    toast: str | None = None
    parcel: Parcel | None = None


class Turns:
    def __init__(self, writer: Writer, courier: Courier, knowledge: Knowledge, clock: Clock) -> None:
        self._writer = writer
        self._courier = courier
        self._knowledge = knowledge
        self._clock = clock

    async def take(self, incoming: Incoming) -> Turn:
        """Returns once the turn is on disk, and only then may the channel be acknowledged.

        The courier sends the replies if it serves the channel; otherwise they go in the caller's response.
        """
        turn = await self._writer.write(self._answer, incoming, rescue=self._set_aside)
        if turn.parcel:
            self._courier.dispatch(turn.parcel)
        return turn

    def _answer(self, connection: Connection, batch: list[Incoming]) -> list[Turn]:
        return self._play(connection, batch, step)

    def _set_aside(self, connection: Connection, incoming: Incoming, error: Exception) -> Turn:
        """Keeps a message that cannot be answered for staff, so that its channel stops repeating it."""

        def apologise(state: State, _: Message, context: Context) -> Outcome:
            return Outcome(state, (Reply(apology(context.contact.language)),), (), None)

        log.error("A message on %s was set aside", incoming.sender.channel, exc_info=error)
        return self._play(connection, [incoming], apologise, redact(repr(error)))[0]

    def _play(
        self, connection: Connection, batch: list[Incoming], step: Step, error: str | None = None
    ) -> list[Turn]:
        """Reads and writes for the whole batch at once, so most turns add no statement."""
        now = self._clock()
        conversations = contacts.load(connection, {incoming.sender for incoming in batch}, now)
        keys = [inbox.key(conversations[incoming.sender].contact_id, incoming.id) for incoming in batch]
        seen = inbox.seen(connection, keys)
        turns: list[Turn] = []
        entries: list[inbox.Entry] = []
        drafts: list[Draft] = []

        for incoming, key in zip(batch, keys, strict=True):
            conversation = conversations[incoming.sender]
            contact_id = conversation.contact_id
            if key in seen:
                unsaved = tuple(draft.reply for draft in drafts if draft.inbox_key == key)
                turns.append(Turn(unsaved or outbox.replies_to(connection, contact_id, key)))
                continue
            seen.add(key)
            message = _heard(connection, conversation, incoming, now)
            if conversation.blocked:
                contacts.save(connection, contact_id, blocked=False)
            if conversation.has_reports and not error:
                reports.refresh(connection, conversation)
            held = partial(holdings.read, connection, contact_id)
            context = Context(now, incoming.medium, conversation.contact, self._knowledge, held, _new_code)
            outcome = step(conversation.state, message, context)
            conversation.state = outcome.state
            for effect in outcome.effects:
                _apply(connection, conversation, effect, incoming.sender.channel, now)
            due_at = now if incoming.sender.channel in self._courier.senders else None
            entries.append(inbox.Entry(key, contact_id, message, error))
            if DeleteData() in outcome.effects:  # also what this batch has yet to write
                entries = [
                    structs.replace(each, message=None) if each.contact_id == contact_id else each
                    for each in entries
                ]
                drafts = [draft for draft in drafts if draft.contact_id != contact_id]
            drafts += (Draft(contact_id, key, reply, due_at) for reply in outcome.replies)
            turns.append(Turn(outcome.replies, outcome.effects, outcome.toast))

        if entries:
            inbox.add(connection, entries, now)
            contacts.save_states(connection, conversations.values())
            outbox.add(connection, drafts, now)
        if waiting := {draft.contact_id for draft in drafts if draft.due_at}:
            parcels = outbox.lease(connection, waiting, now)
            for incoming, turn in zip(batch, turns, strict=True):
                turn.parcel = parcels.pop(conversations[incoming.sender].contact_id, None)
        return turns


def _heard(connection: Connection, conversation: Conversation, incoming: Incoming, now: datetime) -> Message:
    """Acts on a shared contact or a link code, so that the dialog and the inbox see only the result."""
    match incoming.message:
        case SharedContact(None):
            return Linked("not_own_contact")
        case SharedContact(str(phone)):
            links.by_phone(connection, conversation, phone, now)
            return Linked("linked")
        case Text(text) if code := links.code_in(text):
            real = incoming.sender.channel in ("telegram", "sms")
            return Linked(
                "linked" if real and links.by_code(connection, conversation, code, now) else "bad_link"
            )
    return cast(Message, incoming.message)


def _new_code() -> str:
    return f"{secrets.randbelow(10_000):04}"


def _apply(
    connection: Connection, conversation: Conversation, effect: Effect, channel: Channel, now: datetime
) -> None:
    contact_id = conversation.contact_id
    match effect:
        case SetLanguage(language):
            conversation.contact = structs.replace(conversation.contact, language=language)
            contacts.save(connection, contact_id, language=language)
        case SetStopped(stopped):
            contacts.set_stopped(connection, conversation, stopped)
        case SaveAdvice(Plot(report_id=grew_from) as plot):
            # The report may have been taken from this number since the dialog opened it.
            kvk_id = reports.kvk_of(connection, conversation, grew_from) if grew_from else None
            saved = effect if kvk_id else structs.replace(effect, plot=structs.replace(plot, report_id=None))
            farms.save_advice(connection, contact_id, saved, kvk_id or conversation.kvk_id, now)
        case ShowReport(report_id):
            reports.mark_sent(connection, report_id, channel, now)
        case OpenReport(report_id):
            reports.update(connection, report_id, opened=True)
        case DisownReport(report_id):
            reports.detach(connection, [report_id], "disowned")
        case DeleteData():
            holdings.delete(connection, conversation)
        case _:
            assert_never(effect)
