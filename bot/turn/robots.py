"""Ends an exchange with an auto-responder, which would go on until the credit is gone."""

from datetime import datetime

from msgspec import structs
from sqlalchemy import Connection

from bot.dialog.engine import Outcome
from bot.dialog.messages import Message, NotUnderstood, ShowReport, Text
from bot.dialog.state import State
from bot.store import limits
from bot.store.contacts import Conversation


def hush(
    connection: Connection, conversation: Conversation, message: Message, outcome: Outcome, now: datetime
) -> Outcome:
    """The outcome, without its replies once too many messages in a row have led nowhere."""
    text = message.text if isinstance(message, Text) else ""
    if _leads_on(conversation.state, text, outcome):
        limits.end_idle_run(connection, conversation.contact_id)
    elif limits.is_robot(connection, conversation.contact_id, text, now):
        return structs.replace(outcome, replies=())
    return outcome


def _leads_on(before: State, text: str, outcome: Outcome) -> bool:
    effects, after, word = set(map(type, outcome.effects)), outcome.state, text.strip()
    if ShowReport in effects or (word.isdecimal() and len(word) <= 2):  # no robot picks from a menu
        return True
    if NotUnderstood in effects:
        return False
    turned = len(after.pages) < len(before.pages)
    return turned or after.draft != before.draft
