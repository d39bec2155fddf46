"""Reports that a KVK pushes, and how a farmer takes one up. A push itself never touches the dialog."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.advice import Advice, advise
from advisory.card import Card
from advisory.knowledge import Knowledge
from advisory.suitability import UNSUITABLE
from advisory.units import as_readings
from bot.dialog import layout
from bot.dialog.absorb import absorb
from bot.dialog.hearing import hear
from bot.dialog.messages import Button, DisownReport, Linked, Medium, Message, OpenReport, Reply, Tap, Text
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import advice as advice_wording
from bot.wording import card, suitability
from bot.wording import report as wording
from bot.wording.language import Language, Voice, voice
from bot.wording.report import Report
from bot.wording.sms import plain
from bot.wording.telling import Telling

# These buttons outlive the question on the screen, so they carry the report's id instead of a serial.
OPEN, DISOWN = "open", "disown"
_KNOCKS = (None, "greeting", "more", "thanks")  # messages that only mean "go on"


def wants_plan(report: Report) -> bool:
    field = report.field
    return None not in (field.district, field.crop, field.area_acre)


def push(
    report: Report, advice: Advice | None, language: Language, medium: Medium, knowledge: Knowledge
) -> Reply:
    """The one message that a report is pushed as. `advice` is that of its field, if it `wants_plan`."""
    say, readings = voice(language), as_readings(report.field.card)
    ratings = knowledge.ratings.rate(report.field.card)
    if advice is None:
        lines = (
            wording.in_plain_words(say, ratings)
            if medium == "sms"
            else card.value_lines(say, readings, ratings, ())
        )
        lead, rest = "\n".join(lines[:1]), lines[1:]
    elif advice.suitability.current in UNSUITABLE:
        lead, rest = advice_wording.headline(say, advice), suitability.reasons(say, advice.suitability)
    else:
        told = Telling(say, advice, knowledge, readings)
        lead, rest = told.in_brief() if medium == "sms" else told.in_full()
    lines = [wording.heading(say, report), lead]
    if medium == "sms":
        return Reply(_as_sms(say, lines, rest, has_plan=advice is not None))
    onward = say("Continue") if advice else say("Get a fertiliser plan")
    buttons = (Button(onward, f"{OPEN}:{report.id}"), Button(say("Not me"), f"{DISOWN}:{report.id}"))
    return Reply("\n".join([*lines, *rest]), buttons)


def _as_sms(say: Voice, lines: Sequence[str], optional: Sequence[str], has_plan: bool) -> str:
    fits = layout.within(layout.ANSWER_PARTS, say)
    if has_plan:
        footers = [say("Reply: MORE / NOT ME / STOP"), say("Reply: MORE / NOT ME")]
    else:
        footers = [say("For a fertiliser plan, reply with your crop. Or: NOT ME / STOP")]
    lead, footers = plain("\n".join(lines)), [*map(plain, footers)]
    optional = [plain(line) for line in optional if line]
    candidates = (
        "\n".join([lead, *optional[:count], footer])
        for footer in footers
        for count in range(len(optional), -1, -1)
    )
    return next(filter(fits, candidates), f"{lead}\n{footers[-1]}")


def pushes(reports: Sequence[Report], scene: Scene) -> list[Reply]:
    knowledge, medium = scene.knowledge, scene.context.medium
    advices = iter(advise([report.field for report in reports if wants_plan(report)], knowledge))
    return [
        push(report, next(advices) if wants_plan(report) else None, scene.say.language, medium, knowledge)
        for report in reports
    ]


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
