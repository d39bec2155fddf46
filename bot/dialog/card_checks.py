"""Makes sure of a card before it is used: its units, its odd values, and the farmer's own yes."""

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from advisory.card import NPK, PARAMETERS, Parameter, Rating
from advisory.units import OXIDE_PER_ELEMENT, Problem, Reading, Unit
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import card as wording
from bot.wording.language import sentence

_UNITS: tuple[Unit, ...] = ("kg_ha", "kg_acre", "mg_kg")
_PRINTED: tuple[Rating, ...] = ("low", "medium", "high")


def confirmation(scene: Scene) -> Screen | None:
    draft = scene.draft
    for doubt in scene.resolved.doubted:
        if f"doubt:{doubt.parameter}" not in draft.settled:
            return unit(scene, doubt) if doubt.kind != "unlikely" else _unlikely(scene, doubt)
    if draft.readings and (draft.check_card or not draft.in_one_line) and "check" not in draft.settled:
        return _check(scene)
    return None


def _unlikely(scene: Scene, doubt: Problem) -> Screen:
    say, draft, parameter = scene.say, scene.draft, doubt.parameter
    dropped = draft.but(
        readings=tuple(reading for reading in draft.readings if reading.parameter != parameter)
    )
    return Screen(
        name="unlikely",
        text=say(
            "{name} {value} is unusual. Is that what the card says?",
            name=wording.SYMBOLS[parameter],
            value=doubt.value,
        ),
        choices=[
            Choice("yes", say("Yes"), draft.settling(f"doubt:{parameter}")),
            Choice("no", say("No"), dropped.but(screen=f"value:{parameter}")),
        ],
        skip=dropped.settling(f"value:{parameter}"),
    )


def unit(scene: Scene, doubt: Problem | None = None) -> Screen:
    """With no doubt of ours, the farmer has asked to change the unit of N, P and K."""
    say, draft = scene.say, scene.draft
    npk = [reading for reading in draft.readings if reading.parameter in NPK]
    asked = [
        reading for reading in npk if not doubt or not reading.unit or reading.parameter == doubt.parameter
    ]
    names = ", ".join(wording.SYMBOLS[reading.parameter] for reading in asked)
    text = say("In what unit does the card give {names}?", names=names)
    if doubt and doubt.kind == "rating_differs":
        text = (
            say(
                "That rating does not fit {name} {value}.",
                name=wording.SYMBOLS[doubt.parameter],
                value=doubt.value,
            )
            + f" {text}"
        )
    elif doubt and doubt.parameter == "n" and len(asked) == len(npk):
        text = say("N {value} is very low. Is it per acre?", value=doubt.value) + f" {text}"

    def taken_in(unit: Unit | None) -> Draft:
        stated = draft.reading(*(replace(reading, unit=unit) for reading in asked))
        # An unlikely value is still queried; a rating that fits no unit is not queried twice.
        return (
            stated.settling(f"doubt:{doubt.parameter}")
            if doubt and doubt.kind == "rating_differs"
            else stated
        )

    return Screen(
        name="unit",
        text=text,
        choices=[Choice(unit, say.name("unit", unit), taken_in(unit)) for unit in _UNITS],
        # A value in an unknown unit could be wrong by 2.5 times, so the general dose is the safer one.
        skip=draft.but(
            readings=tuple(reading for reading in draft.readings if reading not in asked)
        ).settling("card"),
    )


def _check(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    readings, ratings = in_order(draft.readings), scene.knowledge.ratings.rate(scene.resolved.card)
    question, preface = say("Does the card say the same?"), ""
    if scene.by_sms:
        # Values go in with the question, as far as they fit; those that set the dose always do.
        npk = [reading for reading in readings if reading.parameter in NPK]
        preface = wording.value_list(say, [reading for reading in readings if reading not in npk], ratings)
        lines = [wording.value_list(say, npk, ratings)]
    else:
        lines = [
            say("I read your card like this:"),
            *wording.value_lines(say, readings, ratings, scene.resolved.oxides),
        ]
    agreed = draft.settling("card", "check").but(check_card=False)
    return Screen(
        name="check",
        text="\n".join(filter(None, [*lines, question])),
        preface=preface,
        hint=say("To mend a value, send it like: pH 6.5"),
        choices=[
            Choice("yes", say("Yes"), agreed),
            Choice("no", say("My card says otherwise"), draft.but(screen="differs")),
        ],
        skip=agreed,
    )


def in_order(readings: Sequence[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda reading: PARAMETERS.index(reading.parameter))


def differs(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    either = [reading for reading in in_order(draft.readings) if reading.parameter in OXIDE_PER_ELEMENT]
    choices = [
        scene.go(
            f"rating:{reading.parameter}", say("Rating of {name}", name=wording.SYMBOLS[reading.parameter])
        )
        for reading in either
    ]
    if any(reading.parameter in NPK for reading in draft.readings):
        choices.append(scene.go("unit", say("The unit")))
    if either:
        as_oxides = draft.reading(*(replace(reading, oxide=True) for reading in either))
        choices.append(Choice("oxides", say("It says P2O5, K2O"), as_oxides))
    choices.append(scene.go("card", say("A number")))
    return Screen(name="differs", text=say("What is different?"), choices=choices, skip=draft.but())


def rating(parameter: str, scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    reading = next(reading for reading in draft.readings if reading.parameter == parameter)
    name = wording.SYMBOLS[cast(Parameter, parameter)]
    return Screen(
        name="rating",
        text=say("What does the card print beside {name} {value}?", name=name, value=reading.value),
        choices=[
            Choice(
                printed,
                sentence(say.name("rating", printed)),
                draft.reading(replace(reading, rating=printed, oxide=None)),
            )
            for printed in _PRINTED
        ],
        skip=draft.but(),
    )
