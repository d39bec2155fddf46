"""How a farmer takes up, fetches or disowns a report that a KVK has pushed."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.card import Card
from advisory.units import as_readings
from bot.dialog.absorb import absorb
from bot.dialog.hearing import hear
from bot.dialog.messages import DisownReport, Linked, Message, OpenReport, Tap, Text
from bot.dialog.push import DISOWN, OPEN, wants_plan
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import report as wording
from bot.wording.language import Voice
from bot.wording.report import Report

_KNOCKS = (None, "greeting", "more", "thanks")  # messages that only mean "go on"


def is_only_a_knock(message: Message) -> bool:
    if isinstance(message, Text):
        heard = hear(message.text)
        return not (heard.tells_something or heard.intents) and heard.only("command") in (
            *_KNOCKS,
            "start",
            "report",
        )
    return message == Linked("linked")


def take_up(message: Message, scene: Scene, idle: bool, pages_wait: bool) -> Move | None:
    """What the message does, if it answers a push and not the question on the screen."""
    reports = scene.context.contact.reports
    if isinstance(message, Tap):
        action, _, number = message.data.partition(":")
        report = next((each for each in reports if str(each.id) == number), None)
        if report and action == DISOWN:
            return _disown([report], scene)
        return _open(report, scene) if report and action == OPEN else None
    unopened = [report for report in reports if not report.opened]
    if not unopened or not isinstance(message, Text):
        return None
    heard = hear(message.text)
    command = heard.only("command")
    if command not in _KNOCKS or heard.only("language") or heard.readings or heard.intents - {"dose"}:
        return None
    if not idle and (command != "more" or pages_wait):
        return None
    if len(unopened) > 1:
        return None if heard.facts.get("district") else Move(scene.draft.but(screen="report"))
    opened = _open(unopened[0], scene)
    assert opened.draft is not None
    draft, notes = absorb(heard, Scene(opened.draft, scene.context), "report")
    return Move(draft or opened.draft, notes, opened.effects)


def _open(report: Report, scene: Scene) -> Move:
    draft = Draft(
        language=scene.draft.language,
        field=replace(report.field, card=Card(), sampled_on=report.sampled_on),
        in_one_line=wants_plan(report),
        report_id=report.id,
    ).with_settled_card(as_readings(report.field.card))
    return Move(draft, effects=(OpenReport(report.id),))


def _disown(reports: Sequence[Report], scene: Scene) -> Move:
    ids, draft = [report.id for report in reports], scene.draft
    kept = Draft(language=draft.language) if draft.report_id in ids else draft.resumed()
    note = scene.say("Sorry. I have taken your number off that sample. Do not use its advice.")
    return Move(kept, [note], tuple(map(DisownReport, ids)))


def not_me(scene: Scene) -> Move:
    reports = scene.context.contact.reports
    if len(reports) == 1:
        return _disown(reports, scene)
    return Move(scene.draft.but(screen="not_me")) if reports else Move(notes=[_no_report(scene.say)])


def fetch(command: str, scene: Scene) -> Move:
    contact = scene.context.contact
    if not scene.by_sms and not contact.linked and (command == "link" or not contact.reports):
        return Move(scene.draft.but(screen="link"))
    if len(contact.reports) == 1:
        return _open(contact.reports[0], scene)
    return Move(scene.draft.but(screen="report")) if contact.reports else Move(notes=[_no_report(scene.say)])


def which_report(scene: Scene) -> Screen:
    say, reports = scene.say, scene.context.contact.reports
    choices = [Choice(str(report.id), wording.label(say, report), _open(report, scene)) for report in reports]
    return _sample_menu("report", say("Which sample?"), choices, scene)


def which_is_not_mine(scene: Scene) -> Screen:
    say, reports = scene.say, scene.context.contact.reports
    choices = [
        Choice(str(report.id), wording.label(say, report), _disown([report], scene)) for report in reports
    ]
    every = Choice("all", say("None of them is mine"), _disown(reports, scene))
    return _sample_menu("not_me", say("Which sample is not yours?"), [every, *choices], scene)


def _sample_menu(name: str, text: str, choices: Sequence[Choice], scene: Scene) -> Screen:
    back = scene.draft.resumed()
    choices = [*choices, Choice("no", scene.say("Go back"), back)]
    return Screen(name=name, text=text, choices=choices, more=(), skip=back)


def link(scene: Scene) -> Screen:
    say = scene.say
    return Screen(
        name="link",
        text=say(
            "To get your KVK's reports here, share your phone number with the button below. Or send BACK."
        ),
        share_contact=say("Share my number"),
        skip=scene.draft.resumed(),
    )


def _no_report(say: Voice) -> str:
    return say("I have no KVK report for this number.")
