"""One turn: a message's duplicate check, new state, effects and replies, committed as one."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import cast

from msgspec import Struct, structs
from sqlalchemy import Connection

from bot import effects, robots
from bot.courier import Courier
from bot.dialog.engine import Outcome, step
from bot.dialog.messages import (
    Attachment,
    CardRead,
    Context,
    DeleteData,
    Effect,
    Linked,
    Medium,
    Message,
    Reply,
    SaveAdvice,
    SetStopped,
    Text,
    no_kvk,
)
from bot.dialog.state import State
from bot.effects import REAL_CHANNELS
from bot.logs import redact
from bot.pace import Pace
from bot.pictures import letters
from bot.reports.context import Context as Shared
from bot.reports.reminders import Reminders
from bot.store import card_files, contacts, farms, followups, holdings, inbox, links, outbox, reports
from bot.store.contacts import Address, Conversation
from bot.store.kvk_finder import KvkFinder
from bot.store.local_words import LocalWords
from bot.store.outbox import Draft, Parcel
from bot.wording.notices import apology

log = logging.getLogger(__name__)

PICTURE_CHANNELS = ("telegram", "try_chat")

Step = Callable[[State, Message, Context], Outcome]


class SharedContact(Struct, frozen=True):
    own_phone: str | None  # None if the card is not the sender's own


class CardFile(Struct, frozen=True):
    """A photo or PDF that is still at Telegram."""

    file_id: str
    in_album: bool = False


class FilesRead(Struct, frozen=True):
    row_ids: tuple[int, ...]
    read: CardRead


Received = Message | SharedContact | CardFile | FilesRead


class Incoming(Struct, frozen=True):
    sender: Address
    id: str  # the same each time that the channel delivers this message
    message: Received
    medium: Medium
    before_card: bool = False  # the caption of a card that is yet to be read
    inline: bool = False  # the replies go in the caller's response, though the courier serves the channel


class Turn(Struct):
    """What a message led to. A repeated message has its first replies and no effects."""

    replies: tuple[Reply, ...] = ()
    effects: tuple[Effect, ...] = ()
    toast: str | None = None
    parcel: Parcel | None = None
    picture: Reply | None = None
    card_to_read: int | None = None  # its row in `card_files`
    repeated: bool = False


class Turns:
    def __init__(self, shared: Shared, courier: Courier, reminders: Reminders) -> None:
        self._shared = shared
        self._courier = courier
        self._reminders = reminders
        self.pace = Pace(shared.clock)
        self.local_words = LocalWords()
        self.on_card_file: Callable[[Connection, int], None] | None = None  # within the turn

    async def take(self, incoming: Incoming) -> Turn:
        """Returns once the turn is on disk, and only then may the channel be acknowledged.

        The courier sends the replies if it serves the channel; otherwise they go in the caller's response.
        """
        return self._dispatched(await self._write(incoming))

    async def take_each(self, batch: list[Incoming]) -> list[Turn]:
        """In order, with no other message between them."""
        return [self._dispatched(turn) for turn in await asyncio.gather(*map(self._write, batch))]

    def _write(self, incoming: Incoming) -> asyncio.Future[Turn]:
        joins_two = isinstance(incoming.message, SharedContact)
        contact = None if joins_two else incoming.sender.address
        return self._shared.writer.write(self._answer, incoming, self._set_aside, contact)

    def _dispatched(self, turn: Turn) -> Turn:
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
        now, kvks = self._shared.clock(), KvkFinder(connection, self._shared.kvk_knowledge)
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
                turns.append(Turn(unsaved or outbox.replies_to(connection, contact_id, key), repeated=True))
                continue
            seen.add(key)
            if isinstance(incoming.message, CardFile):
                message, to_read = self._admit(connection, contact_id, incoming.message, now)
            else:
                message, to_read = _heard(connection, conversation, incoming, now), None
            if message is None:
                entries.append(inbox.Entry(key, contact_id, None))
                turns.append(Turn())
                continue
            if conversation.blocked:
                contacts.save(connection, contact_id, blocked=False)
            if conversation.has_reports and not error:
                reports.refresh(connection, conversation)
            channel = incoming.sender.channel
            context = self._context(connection, conversation, incoming, kvks, now)
            outcome = step(conversation.state, message, context)
            if channel == "sms":
                outcome = robots.hush(connection, conversation, message, outcome, now)
            if incoming.before_card:
                outcome = _without_plan(outcome)
            conversation.state = outcome.state
            replies = effects.apply(connection, conversation, outcome, channel, self._reminders, now)
            if conversation.has_held and not error and SetStopped(True) not in outcome.effects:
                replies = (*self._held(connection, conversation, context), *replies)
            due_at = now if channel in self._courier.senders and not incoming.inline else None
            entries.append(inbox.Entry(key, contact_id, message, error))
            if DeleteData() in outcome.effects:  # also what this batch has yet to write
                entries = [
                    structs.replace(each, message=None) if each.contact_id == contact_id else each
                    for each in entries
                ]
                drafts = [draft for draft in drafts if draft.contact_id != contact_id]
            drafts += (Draft(contact_id, key, reply, due_at) for reply in replies)
            picture = None
            if channel in PICTURE_CHANNELS:
                picture = letters.after_turn(outcome.effects, context, conversation.contact.language)
            if picture and due_at:
                drafts.append(outbox.picture(contact_id, picture, now))
            elif picture:
                drafts.append(Draft(contact_id, inbox.picture_key(key), picture, None))
            turns.append(Turn(replies, outcome.effects, outcome.toast, picture=picture, card_to_read=to_read))

        if entries:
            inbox.add(connection, entries, now)
            contacts.save_states(connection, conversations.values())
            outbox.add(connection, drafts, now)
        if waiting := {draft.contact_id for draft in drafts if draft.due_at}:
            parcels = outbox.lease(connection, waiting, now)
            for incoming, turn in zip(batch, turns, strict=True):
                turn.parcel = parcels.pop(conversations[incoming.sender].contact_id, None)
        return turns

    def _admit(
        self, connection: Connection, contact_id: int, file: CardFile, now: datetime
    ) -> tuple[Message | None, int | None]:
        """What the dialog hears, which is nothing for the rest of an album, and the row to start reading."""
        admission, row_id = card_files.admit(connection, contact_id, file.file_id, now)
        if row_id and self.on_card_file:
            self.on_card_file(connection, row_id)
        if admission == "first":
            return Attachment("card"), row_id
        if admission == "refused":
            return CardRead(failure="busy"), None
        return None if file.in_album else Attachment("card"), None

    def _context(
        self,
        connection: Connection,
        conversation: Conversation,
        incoming: Incoming,
        kvks: KvkFinder,
        now: datetime,
    ) -> Context:
        """The store is read only for what the dialog asks, and once."""
        channel, contact = incoming.sender.channel, conversation.contact
        return Context(
            now,
            incoming.medium,
            contact if channel in self._shared.channels else structs.replace(contact, reachable=False),
            self._shared.knowledge,
            partial(holdings.read, connection, conversation.contact_id),
            _new_code,
            cache(partial(farms.plots, connection, conversation.contact_id)),
            cache(partial(kvks.find, conversation)) if channel in REAL_CHANNELS else no_kvk,
            partial(self.local_words.get, connection),
        )

    def _held(self, connection: Connection, conversation: Conversation, context: Context) -> list[Reply]:
        contact, conversation.has_held = conversation.contact, False
        return [
            followups.message(row, contact.language, context.medium == "sms", context.knowledge)
            for row in followups.take_held(connection, conversation.contact_id, contact.stopped, context.now)
        ]


def _heard(
    connection: Connection, conversation: Conversation, incoming: Incoming, now: datetime
) -> Message | None:
    """Acts on a shared contact or a link code, so that the dialog and the inbox see only the result."""
    match incoming.message:
        case FilesRead(row_ids, read):
            return read if card_files.finish(connection, row_ids) else None
        case SharedContact(None):
            return Linked("not_own_contact")
        case SharedContact(str(phone)):
            links.by_phone(connection, conversation, phone, now)
            return Linked("linked")
        case Text(text) if code := links.code_in(text):
            real = incoming.sender.channel in REAL_CHANNELS
            return Linked(
                "linked" if real and links.by_code(connection, conversation, code, now) else "bad_link"
            )
    return cast(Message, incoming.message)


def _without_plan(outcome: Outcome) -> Outcome:
    """The facts are kept, but a general dose must not go out just before the one that fits the card."""
    others = tuple(each for each in outcome.effects if not isinstance(each, SaveAdvice))
    if len(others) == len(outcome.effects):
        return outcome
    return structs.replace(outcome, replies=outcome.replies[:-1], effects=others)


def _new_code() -> str:
    return f"{secrets.randbelow(10_000):04}"
