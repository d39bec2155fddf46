"""Puts what a message holds into the draft, whatever question was asked."""

from bot.dialog.card_questions import in_card_order
from bot.dialog.field_questions import growing, is_plot
from bot.dialog.hearing import Heard
from bot.dialog.plots import next_season
from bot.dialog.screen import Scene
from bot.dialog.season import planted
from bot.dialog.shop import with_stock
from bot.dialog.state import Draft
from bot.wording import notices
from bot.wording.season import bad_date

_A_WHOLE_FIELD = {"crop", "district", "area_acre", "water"}


def absorb(heard: Heard, scene: Scene, asked: str) -> tuple[Draft | None, list[str]]:
    """Returns the new draft, or None if the message changed nothing; and what to tell the farmer of it."""
    say, draft = scene.say, scene.draft
    facts, readings, loose = dict(heard.facts), list(heard.readings.values()), heard.numbers
    if asked == "card" and not readings and (readings := in_card_order(loose)):
        loose = []
    if "other_crop" in heard.words and "crop" not in facts:
        return None, [notices.crop_not_covered(say, heard.words["other_crop"])]

    notes = []
    if heard.bad_number:
        notes.append(notices.bad_number(say, heard.bad_number))
    elif "area" in heard.words and "area_acre" in heard.ambiguous:
        notes.append(say("That land measure differs from place to place. Please give acres or cents."))
    elif heard.ambiguous:
        notes.append(say("You gave two answers for one thing, so I took neither."))
    if "area_acre" in facts and not is_plot(facts["area_acre"]):
        del facts["area_acre"]
        notes.append(notices.bad_area(say))
    if not (facts or readings or heard.day or heard.have or heard.lacking):
        return None, notes
    if loose:
        notes.append(say("I left out {value}: I could not tell what it stands for.", value=loose[0].value))

    # After an advice, a whole new field or another district must not inherit the last field's card.
    known = draft.field.district
    moved = known is not None and facts.get("district", known) != known and asked != "district"
    whole = facts.keys() >= _A_WHOLE_FIELD
    if (draft.advised and (whole or moved)) or (draft.report_id and moved):
        draft = Draft(language=draft.language)
    elif asked == "plot" and (facts or readings):
        draft = next_season(draft)
    if heard.words.get("intent") == "what_now":
        draft = draft.but(goal="what_now")
    if crop := facts.pop("crop", None):
        draft = growing(draft, crop)
    if "season" in facts or "sowing_month" in facts:
        facts = {"season": None, "sowing_month": None, "planted_on": None} | facts
    draft = draft.knowing(**facts).reading(*readings) if readings else draft.knowing(**facts)
    if heard.have or heard.lacking:
        draft = with_stock(draft, heard.have, heard.lacking)
    if heard.day:
        dated = planted(draft, heard.day, scene)
        draft, notes = (dated, notes) if dated else (draft, [*notes, bad_date(say)])
    if whole or notes:
        # With part of the message not understood, we ask for the rest rather than assume it.
        draft = draft.but(in_one_line=not notes)
    return draft, notes
