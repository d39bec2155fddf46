"""The one message that a KVK's report is pushed as. It never touches the dialog's state."""

from collections.abc import Sequence

from advisory.advice import Advice, advise
from advisory.knowledge import Knowledge
from advisory.suitability import UNSUITABLE
from advisory.units import as_readings
from bot.dialog import layout
from bot.dialog.messages import Button, Medium, Reply
from bot.dialog.screen import Scene
from bot.wording import advice as advice_wording
from bot.wording import card, suitability
from bot.wording import report as wording
from bot.wording.language import Language, Voice, voice
from bot.wording.report import Report
from bot.wording.sms import plain
from bot.wording.telling import Answer, Telling

# These buttons outlive the question on the screen, so they carry the report's id instead of a serial.
OPEN, DISOWN = "open", "disown"


def wants_plan(report: Report) -> bool:
    field = report.field
    return None not in (field.district, field.crop, field.area_acre)


def push(
    report: Report, advice: Advice | None, language: Language, medium: Medium, knowledge: Knowledge
) -> Reply:
    """`advice` is that of the report's field, if it `wants_plan`."""
    return (_as_sms if medium == "sms" else _with_buttons)(voice(language), report, advice, knowledge)


def pushes(reports: Sequence[Report], scene: Scene) -> list[Reply]:
    knowledge, medium = scene.knowledge, scene.context.medium
    advices = iter(advise([report.field for report in reports if wants_plan(report)], knowledge))
    return [
        push(report, next(advices) if wants_plan(report) else None, scene.say.language, medium, knowledge)
        for report in reports
    ]


def _with_buttons(say: Voice, report: Report, advice: Advice | None, knowledge: Knowledge) -> Reply:
    readings = as_readings(report.field.card)
    if advice is None:
        lines = card.value_lines(say, readings, knowledge.ratings.rate(report.field.card), ())
    else:
        lead, rest = _warning(say, advice) or Telling(say, advice, knowledge, readings).in_full()
        lines = [lead, *rest]
    onward = say("Continue") if advice else say("Get a fertiliser plan")
    buttons = (Button(onward, f"{OPEN}:{report.id}"), Button(say("Not me"), f"{DISOWN}:{report.id}"))
    return Reply("\n".join([wording.heading(say, report), *lines]), buttons)


def _as_sms(say: Voice, report: Report, advice: Advice | None, knowledge: Knowledge) -> Reply:
    """As many lines as fit, over the fullest footer that fits."""
    fits = layout.within(layout.ANSWER_PARTS, say)

    def sms(*lines: str) -> str:
        return plain("\n".join([wording.heading(say, report), *lines]))

    if advice is None:
        footers = [
            say("For a fertiliser plan, reply MORE. Or: NOT ME / STOP")
            if report.field.crop
            else say("For a fertiliser plan, reply with your crop. Or: NOT ME / STOP")
        ]
        lead, *rest = wording.in_plain_words(say, knowledge.ratings.rate(report.field.card)) or [""]
    else:
        footers = [say("Reply: MORE / NOT ME / STOP"), say("Reply: MORE / NOT ME")]
        told = Telling(say, advice, knowledge, as_readings(report.field.card))
        lead, rest = _warning(say, advice) or told.in_brief(lambda lead: fits(sms(lead, footers[-1])))
    rest = list(filter(None, rest))
    candidates = (sms(lead, *rest[:n], footer) for footer in footers for n in range(len(rest), -1, -1))
    return Reply(next(filter(fits, candidates), sms(lead, footers[-1])))


def _warning(say: Voice, advice: Advice) -> Answer | None:
    """Unsuitable land gets no plan unasked."""
    if advice.suitability.current not in UNSUITABLE:
        return None
    return Answer(advice_wording.headline(say, advice), suitability.reasons(say, advice.suitability))
