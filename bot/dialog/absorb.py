"""Puts what a message holds into the draft, whatever question was asked."""

from typing import Any

from bot.dialog.card_questions import MAIN, in_card_order, with_new_card
from bot.dialog.changes import growing, moved_to
from bot.dialog.field_questions import is_plot
from bot.dialog.hearing import Heard
from bot.dialog.hearing.spelling import CONFIRMED_KINDS
from bot.dialog.plots import next_season
from bot.dialog.screen import Scene
from bot.dialog.season import planted
from bot.dialog.shop import with_stock
from bot.dialog.state import Draft
from bot.wording import notices
from bot.wording.field import fact
from bot.wording.language import Voice
from bot.wording.season import bad_date

_A_WHOLE_FIELD = {"crop", "district", "area_acre", "water"}
HOW_GROWN = ("water", "variety", "duration", "establishment", "ratoon")
_CONFIRMED = ("district", "crop", *HOW_GROWN, "soil_type", "area_acre")
_NOTED = ("district", "crop", "sowing_month", "water", "soil_type", "area_acre")


def absorb(heard: Heard, scene: Scene, asked: str) -> tuple[Draft | None, list[str]]:
    """Returns the new draft, or None if the message changed nothing; and what to tell the farmer of it."""
    say, draft = scene.say, scene.draft
    if heard.uncovered:
        return None, [notices.not_covered(say, heard.uncovered)]
    facts = _kind_of_crop(heard, scene) | heard.facts
    readings, loose = list(heard.readings.values()), heard.numbers
    if asked == "card" and not readings and (readings := in_card_order(loose)):
        loose = []
    doubt = _doubt(heard)
    notes = _troubles(heard, doubt[0] if doubt else None, say)
    if "area_acre" in facts and not is_plot(facts["area_acre"]):
        del facts["area_acre"]
        notes.append(notices.bad_area(say))
    reopened = [
        name
        for name, value in heard.denied
        if name not in facts and getattr(draft.field, name) in (value, None)
    ]
    if not (facts or readings or doubt or reopened or heard.day or heard.have or heard.lacking):
        return None, notes
    if loose and (readings or "area_acre" not in facts) and not heard.is_a_story:
        notes.append(say("I left out {value}: I could not tell what it stands for.", value=loose[0].value))

    unsure = tuple(
        name for name in _CONFIRMED if (heard.is_a_story if name in facts else name in draft.unsure)
    )
    whole = {*facts, *(doubt or ())[:1]} >= _A_WHOLE_FIELD
    if draft.advised and whole:  # a new field must not inherit the card of the last one
        draft, unsure = Draft(language=draft.language), tuple(name for name in unsure if name in facts)
    elif asked == "plot" and (facts or readings):
        draft = next_season(draft)
    draft = _with_facts(draft, facts, asked)
    if heard.check_card and len(readings) >= len(MAIN) - 1:
        draft = with_new_card(draft, readings)
    elif readings:
        draft = draft.reading(*readings).but(
            check_card=draft.check_card or heard.check_card or heard.is_a_story or bool(loose)
        )
    if heard.have or heard.lacking:
        draft = with_stock(draft, heard.have, heard.lacking)
    if "what_now" in heard.intents:
        draft = draft.but(goal="what_now")
    if heard.day:
        dated = planted(draft, heard.day, scene)
        draft, notes = (dated, notes) if dated else (draft, [*notes, bad_date(say)])
    if draft.report_id and draft.field.district:  # the lab has named the district for them
        whole = {*heard.facts, "district"} >= _A_WHOLE_FIELD
    if reopened:
        draft = draft.knowing(**dict.fromkeys(reopened))
    if whole or notes or reopened:
        # With part of the message denied or not understood, we ask for the rest rather than assume it.
        draft = draft.but(in_one_line=not (notes or reopened))
    if asked in _NOTED and getattr(draft.field, asked) is None and not (draft.in_one_line or unsure):
        notes += _noted(heard, draft, say)
    return draft.but(doubt=doubt, unsure=unsure), notes


def _kind_of_crop(heard: Heard, scene: Scene) -> dict[str, Any]:
    """A common word counts where the crop has a dose for it: in "big onions", but not "a big rice field"."""
    rows = [row for row in scene.knowledge.doses.rows.values() if row.crop == heard.facts.get("crop")]
    return {
        kind: key
        for kind, key in heard.qualifiers
        if kind == "variety" and any(key in row.variety for row in rows)
    }


def _with_facts(draft: Draft, facts: dict[str, Any], asked: str) -> Draft:
    if district := facts.pop("district", None):
        draft = draft.knowing(district=district) if asked == "district" else moved_to(draft, district)
    if crop := facts.pop("crop", None):
        draft = growing(draft, crop)
    if "season" in facts or "sowing_month" in facts:
        facts = {"season": None, "sowing_month": None, "planted_on": None} | facts
    return draft.knowing(**facts) if facts else draft.but()


def _doubt(heard: Heard) -> tuple[str, tuple[str, ...]] | None:
    for name in (*CONFIRMED_KINDS, "establishment"):  # "direct seeded" may be wet or dry
        if keys := heard.rivals.get(name) or [guess.key for guess in heard.guesses if guess.kind == name]:
            return name, tuple(keys[:3])
    return None


def _troubles(heard: Heard, doubted: str | None, say: Voice) -> list[str]:
    if heard.bad_number:
        return [notices.bad_number(say, heard.bad_number)]
    if heard.local_measure:
        return [say("That land measure differs from place to place. Please give acres or cents.")]
    if heard.ratings_alone and not heard.readings:
        return [say("I need the numbers on the card, not only low or high.")]
    if heard.rivals.keys() - {*CONFIRMED_KINDS, doubted}:
        return [say("You gave two answers for one thing, so I took neither.")]
    return []


def _noted(heard: Heard, draft: Draft, say: Voice) -> list[str]:
    """The same question comes again, so the farmer must see that they were heard."""
    taken = [
        fact(say, name, value) for name, value in heard.facts.items() if getattr(draft.field, name) == value
    ]
    return [say("Noted: {list}.", list=", ".join(taken))] if taken and "season" not in heard.facts else []
