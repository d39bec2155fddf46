"""The turns of one transaction. They are read and written together, so most turns add no statement."""

import secrets
from collections.abc import Callable, Collection
from functools import cache, partial

from msgspec import structs
from sqlalchemy import Connection

from bot.dialog.engine import Outcome
from bot.dialog.messages import Context, DeleteData, Message, Reply, SaveAdvice, SetStopped, no_kvk
from bot.dialog.state import State
from bot.pictures import letters
from bot.reports.context import Context as Shared
from bot.reports.reminders import Reminders
from bot.store import contacts, farms, followups, holdings, inbox, outbox, reports
from bot.store.contacts import Channel, Conversation
from bot.store.kvk_finder import KvkFinder
from bot.store.local_words import LocalWords
from bot.store.outbox import Draft
from bot.turn import effects, robots
from bot.turn.admission import admit
from bot.turn.incoming import Incoming, Turn

PICTURE_CHANNELS = ("telegram", "try_chat")

Step = Callable[[State, Message, Context], Outcome]


class Batch:
    def __init__(
        self,
        connection: Connection,
        shared: Shared,
        reminders: Reminders,
        local_words: LocalWords,
        by_courier: Collection[Channel],
    ) -> None:
        self._connection = connection
        self._shared = shared
        self._reminders = reminders
        self._local_words = partial(local_words.get, connection)
        self._by_courier = by_courier
        self._now = shared.clock()
        self._kvks = KvkFinder(connection, shared.kvk_knowledge)
        self._entries: list[inbox.Entry] = []  # these two are written at the end
        self._drafts: list[Draft] = []

    def play(self, messages: list[Incoming], step: Step, error: str | None = None) -> list[Turn]:
        """With an `error` the message is being set aside, and nothing else is tried on its behalf."""
        conversations = contacts.load(self._connection, {each.sender for each in messages}, self._now)
        keys = [inbox.key(conversations[each.sender].contact_id, each.id) for each in messages]
        seen = inbox.seen(self._connection, keys)
        turns = []
        for incoming, key in zip(messages, keys, strict=True):
            conversation = conversations[incoming.sender]
            if key in seen:
                turns.append(self._repeat(conversation.contact_id, key))
            else:
                turns.append(self._take(conversation, incoming, key, step, error))
                seen.add(key)
        parcels = self._write(conversations.values())
        for incoming, turn in zip(messages, turns, strict=True):
            turn.parcel = parcels.pop(conversations[incoming.sender].contact_id, None)
        return turns

    def _repeat(self, contact_id: int, key: str) -> Turn:
        unwritten = tuple(draft.reply for draft in self._drafts if draft.inbox_key == key)
        return Turn(unwritten or outbox.replies_to(self._connection, contact_id, key), repeated=True)

    def _take(
        self, conversation: Conversation, incoming: Incoming, key: str, step: Step, error: str | None
    ) -> Turn:
        connection, now, channel = self._connection, self._now, incoming.sender.channel
        message, card_row, is_first_file = admit(connection, conversation, incoming, now)
        self._entries.append(inbox.Entry(key, conversation.contact_id, message, error))
        if message is None:
            return Turn(card_row=card_row)
        if conversation.blocked:
            contacts.save(connection, conversation.contact_id, blocked=False)
        if conversation.has_reports and not error:
            reports.refresh(connection, conversation)

        context = self._context(conversation, incoming)
        outcome = step(conversation.state, message, context)
        if channel == "sms":
            outcome = robots.hush(connection, conversation, message, outcome, now)
        if incoming.before_card:
            outcome = _without_plan(outcome)

        conversation.state = outcome.state
        replies = effects.apply(connection, conversation, outcome, channel, self._reminders, now)
        if conversation.has_held and not error and SetStopped(True) not in outcome.effects:
            replies = (*self._held(conversation, context), *replies)
        if DeleteData() in outcome.effects:
            self._forget(conversation.contact_id)
        turn = Turn(replies, outcome.effects, outcome.toast, card_row=card_row, is_first_file=is_first_file)
        if channel in PICTURE_CHANNELS:
            turn.picture = letters.after_turn(outcome.effects, context, conversation.contact.language)
        self._post(turn, conversation.contact_id, key, channel in self._by_courier and not incoming.inline)
        return turn

    def _context(self, conversation: Conversation, incoming: Incoming) -> Context:
        """The store is read only for what the dialog asks, and once."""
        channel, contact = incoming.sender.channel, conversation.contact
        is_real = channel in effects.REAL_CHANNELS
        return Context(
            self._now,
            incoming.medium,
            contact if channel in self._shared.channels else structs.replace(contact, reachable=False),
            self._shared.knowledge,
            partial(holdings.read, self._connection, conversation.contact_id),
            _new_code,
            cache(lambda: farms.plots(self._connection, conversation.contact_id)),
            cache(lambda *place: self._kvks.find(conversation, *place)) if is_real else no_kvk,
            self._local_words,
        )

    def _held(self, conversation: Conversation, context: Context) -> list[Reply]:
        """The reminders and officers' answers that had no route."""
        contact, conversation.has_held = conversation.contact, False
        rows = followups.take_held(self._connection, conversation.contact_id, contact.stopped, self._now)
        by_sms = context.medium == "sms"
        return [followups.message(row, contact.language, by_sms, context.knowledge) for row in rows]

    def _forget(self, contact_id: int) -> None:
        """A deletion also takes what this batch has yet to write."""
        self._entries = [
            structs.replace(each, message=None) if each.contact_id == contact_id else each
            for each in self._entries
        ]
        self._drafts = [draft for draft in self._drafts if draft.contact_id != contact_id]

    def _post(self, turn: Turn, contact_id: int, key: str, by_courier: bool) -> None:
        """What goes in the caller's response is kept too, for when the message is repeated."""
        due_at = self._now if by_courier else None
        self._drafts += (Draft(contact_id, key, reply, due_at) for reply in turn.replies)
        if turn.picture and by_courier:
            self._drafts.append(outbox.picture(contact_id, turn.picture, self._now))
        elif turn.picture:
            self._drafts.append(Draft(contact_id, inbox.picture_key(key), turn.picture, None))

    def _write(self, conversations: Collection[Conversation]) -> dict[int, outbox.Parcel]:
        """Returns what the courier can send at once, by contact."""
        if not self._entries:
            return {}
        inbox.add(self._connection, self._entries, self._now)
        contacts.save_states(self._connection, conversations)
        outbox.add(self._connection, self._drafts, self._now)
        waiting = {draft.contact_id for draft in self._drafts if draft.due_at}
        return outbox.lease(self._connection, waiting, self._now) if waiting else {}


def _without_plan(outcome: Outcome) -> Outcome:
    """The facts are kept, but a general dose must not go out just before the one that fits the card."""
    others = tuple(each for each in outcome.effects if not isinstance(each, SaveAdvice))
    if len(others) == len(outcome.effects):
        return outcome
    return structs.replace(outcome, replies=outcome.replies[:-1], effects=others)


def _new_code() -> str:
    return f"{secrets.randbelow(10_000):04}"
