"""Words for dates: what to apply now, and reminders."""

from collections.abc import Mapping
from datetime import date

from msgspec import Struct

from advisory.products import Product
from advisory.timing import Season, Step, is_due
from bot.wording.language import Voice, sentence
from bot.wording.plan import amounts


class Reminder(Struct, frozen=True, kw_only=True):
    """It is too late to send after `step.useful_until`."""

    due_on: date
    step: Step
    crop: str
    field_name: str | None = None
    rainfed: bool = False


def dates(say: Voice, step: Step) -> str:
    if step.start is None or step.end is None:
        return stage_name(say, step.when)
    return say.day(step.start) if step.start == step.end else f"{say.day(step.start)} - {say.day(step.end)}"


def stage_name(say: Voice, when: str) -> str:
    return sentence(say.name("stage", when))


def what_now(say: Voice, season: Season, today: date, products: Mapping[str, Product]) -> list[str]:
    """Never more than one split at a time."""
    left, lines = season.remaining(today), []
    if left and is_due(left[0], today):
        lines.append(
            say("Now, if not yet given: {amounts}", amounts=amounts(say, left[0].applications, products))
        )
    elif left:
        lines.append(say("Nothing today."))
    if ahead := [step for step in left if not is_due(step, today)]:
        following = amounts(say, ahead[0].applications, products)
        lines.append(say("Next, {when}: {amounts}", when=dates(say, ahead[0]), amounts=following))
    if len(left) < len(season.steps):
        lines.append(no_catching_up(say, bool(left)))
    return lines


def no_catching_up(say: Voice, any_left: bool) -> str:
    if any_left:
        return say("Do not make up for missed doses.")
    return say("The time for fertiliser is over. Do not add more, even if you missed a dose.")


def reminder(say: Voice, reminder: Reminder, products: Mapping[str, Product]) -> str:
    crop = ", ".join(filter(None, [reminder.field_name, sentence(say.name("crop", reminder.crop))]))
    when, what = dates(say, reminder.step), amounts(say, reminder.step.applications, products)
    text = say("Reminder. {crop}, {when}: {amounts}.", crop=crop, when=when, amounts=what)
    moist = say("Only on moist soil.") if reminder.rainfed and reminder.step.when != "basal" else ""
    return " ".join(filter(None, [text, moist, say("To stop: STOP")]))


def bad_date(say: Voice) -> str:
    return say("That date cannot be right. Write the day first, like 25/6.")


def between(say: Voice, first: date, last: date) -> str:
    return say(
        "It must be from {first} to {last}.", first=say.day(first, "d MMM y"), last=say.day(last, "d MMM y")
    )
