"""The questions that collect a soil card."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.card import PARAMETERS, Parameter
from advisory.units import Reading
from bot.dialog.card_checks import confirmation
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import card as wording

MAIN: tuple[Parameter, ...] = ("ph", "ec", "n", "p", "k")
OTHERS = tuple(parameter for parameter in PARAMETERS if parameter not in MAIN)
# Unlabelled numbers are taken in the card's own order, if there are just as many as one of these.
_ORDERS = {len(order): order for order in (MAIN, PARAMETERS[:6], PARAMETERS)}


def next_question(scene: Scene) -> Screen | None:
    draft = scene.draft
    given = {reading.parameter for reading in draft.readings}

    def missing(parameters: Sequence[Parameter]) -> Parameter | None:
        return next(
            (name for name in parameters if name not in given and f"value:{name}" not in draft.settled), None
        )

    if not draft.in_one_line and "card" not in draft.settled:
        one_by_one = "one_by_one" in draft.settled
        if not given and not one_by_one:
            return card(scene)
        # With no N, organic carbon stands in for it.
        if parameter := missing(MAIN if "n" in given else (*MAIN, "oc")):
            return value(parameter, scene)
        if one_by_one and "others" not in draft.settled:
            return _any_others(scene)
        if one_by_one and (parameter := missing(OTHERS)):
            return value(parameter, scene)
    return confirmation(scene)


def with_new_card(draft: Draft, readings: Sequence[Reading]) -> Draft:
    """A whole card replaces the one before it, and what it lacks is not asked for."""
    return without_card(draft).reading(*readings).settling("card").but(check_card=True)


def in_card_order(numbers: Sequence[Reading]) -> list[Reading]:
    order = _ORDERS.get(len(numbers), ())
    return [replace(number, parameter=parameter) for number, parameter in zip(numbers, order, strict=False)]


def without_card(draft: Draft) -> Draft:
    settled = tuple(
        name for name in draft.settled if name not in ("card", "one_by_one", "others") and ":" not in name
    )
    return draft.but(readings=(), settled=settled)


def card(scene: Scene) -> Screen:
    say, blank = scene.say, without_card(scene.draft)
    hint = say("Add OC, S, Zn, B, Fe, Mn and Cu if the card has them.")
    no_card = blank.settling("card")
    return Screen(
        name="card",
        text=say("Send your soil card (N, P, K in kg/ha) like this:\npH 7.2 EC 0.3 N 210 P 18 K 300"),
        hint=hint if scene.by_sms else hint + " " + say("Or send a photo of the card."),
        choices=[
            Choice("yes", say("One by one"), blank.settling("one_by_one").but(in_one_line=False)),
            Choice("no", say("I have no card"), no_card),
        ],
        skip=no_card,
    )


def value(parameter: Parameter, scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    skip = draft.settling(f"value:{parameter}")
    name, unit = wording.label(say, parameter), wording.inside_unit(say, parameter)
    text = (
        say("{name} on the card, in {unit}?", name=name, unit=unit)
        if unit
        else say("{name} on the card?", name=name)
    )
    return Screen(
        name=f"value:{parameter}",
        text=text,
        hint=say("If it is not there, send: don't know") if scene.by_sms else "",
        choices=[Choice("no", say("Not on my card"), skip)],
        on_number=lambda number: draft.reading(replace(number, parameter=parameter)),
        skip=skip,
    )


def _any_others(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    done = draft.settling("card")
    return Screen(
        name="others",
        text=say("Does the card also have OC, S, Zn, B, Fe, Mn or Cu?"),
        choices=[Choice("yes", say("Yes"), draft.settling("others")), Choice("no", say("No"), done)],
        skip=done,
    )
