"""Carries out what the dialog decided, within the turn's transaction."""

from datetime import datetime
from typing import assert_never

from msgspec import structs
from sqlalchemy import Connection

from bot.dialog.engine import Outcome
from bot.dialog.messages import (
    AskKvk,
    DeleteData,
    DisownReport,
    NotUnderstood,
    OpenReport,
    Reply,
    SaveAdvice,
    SetLanguage,
    SetStopped,
    ShowReport,
)
from bot.reports.reminders import Reminders
from bot.store import contacts, farms, holdings, questions, reports, unheard
from bot.store.contacts import Channel, Conversation
from bot.wording.language import voice
from bot.wording.notices import too_many_questions

REAL_CHANNELS = ("telegram", "sms")


def apply(
    connection: Connection,
    conversation: Conversation,
    outcome: Outcome,
    channel: Channel,
    reminders: Reminders,
    now: datetime,
) -> tuple[Reply, ...]:
    """Returns the replies to send: those of the dialog, unless the store must refuse what they promise."""
    contact_id, replies = conversation.contact_id, outcome.replies
    for effect in outcome.effects:
        match effect:
            case SetLanguage(language):
                conversation.contact = structs.replace(conversation.contact, language=language)
                contacts.save(connection, contact_id, language=language)
            case SetStopped(stopped):
                contacts.set_stopped(connection, conversation, stopped)
            case SaveAdvice(plot):
                origin = reports.origin(connection, conversation, plot.report_id)
                field_id = farms.save_advice(connection, contact_id, effect, origin, now)
                still_theirs = origin.report_id == plot.report_id
                reminders.replace(connection, contact_id, field_id, effect.reminders if still_theirs else ())
            case AskKvk():
                if not questions.ask(connection, contact_id, effect, now):
                    say = voice(conversation.contact.language or "en")
                    shown = sum(isinstance(each, ShowReport) for each in outcome.effects)
                    replies = (*replies[:shown], Reply(too_many_questions(say, questions.MAX_OPEN)))
            case NotUnderstood():
                if channel in REAL_CHANNELS:
                    unheard.keep(connection, contact_id, effect, now)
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
    return replies
