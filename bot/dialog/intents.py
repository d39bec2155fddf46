"""Routes a message by what the farmer wants."""

from msgspec.structs import replace

from advisory.card import NPK
from bot.dialog import explanations
from bot.dialog.absorb import HOW_GROWN, absorb
from bot.dialog.card_questions import without_card
from bot.dialog.hearing import Heard
from bot.dialog.hearing.spelling import CONFIRMED_KINDS
from bot.dialog.plots import reopened
from bot.dialog.screen import Move, Scene
from bot.dialog.state import Draft
from bot.wording import notices


def respond(heard: Heard, scene: Scene, asked: str) -> Move | None:
    if "now" in heard.intents and ("dose" in heard.intents or heard.products):
        heard.intents.add("what_now")
    _drop_what_is_beside_the_point(heard)
    if aside := _aside(heard, scene, asked):
        return Move(_perhaps_corrected(heard, scene, asked), aside)
    changed, notes = absorb(heard, scene, asked)
    if changed is None and heard.uncovered:
        return Move(notes=notes)
    changed = _wish(heard, changed or scene.draft, scene) or changed
    if "sample" in heard.intents and not heard.readings:
        notes.append(notices.how_to_sample(scene.say))
    return Move(changed, notes) if changed or notes else None


def _perhaps_corrected(heard: Heard, scene: Scene, asked: str) -> Draft | None:
    """ "My seed is hybrid" sounds like a question about seed, but it may mend what a plan assumed."""
    field, said = scene.draft.field, heard.facts
    if not scene.draft.advised or said.get("crop", field.crop) != field.crop:
        return None
    news = {name: said[name] for name in HOW_GROWN if name in said and getattr(field, name) is None}
    return absorb(Heard(facts=news, denied=heard.denied, is_a_story=True), scene, asked)[0]


def _drop_what_is_beside_the_point(heard: Heard) -> None:
    if "which_crop" in heard.intents:  # any crop that is named is the last one, or a candidate
        heard.facts.pop("crop", None)
        heard.rivals.pop("crop", None)
        heard.guesses = [guess for guess in heard.guesses if guess.kind != "crop"]
        heard.uncovered = (
            heard.uncovered if heard.uncovered and heard.uncovered.kind == "other_place" else None
        )
    if heard.intents & {"contents", "what_now"} and not heard.readings.keys() & {"ph", "ec", "oc"}:
        heard.readings.clear()  # "urea has N 46", "I gave N 40"


def _aside(heard: Heard, scene: Scene, asked: str) -> list[str]:
    """An answer that leaves the dialog where it is. The crop in "onion price" is not one to plan for."""
    say, intents = scene.say, heard.intents
    if heard.readings or ("area_acre" in heard.facts and "call_centre" not in intents) or heard.only(asked):
        return []
    if asked in heard.facts and asked not in CONFIRMED_KINDS:
        return []
    if "call_centre" in intents and not ("area_acre" in heard.facts and "dose" in intents):
        return [notices.call_centre(say)]
    if "other_crop" in intents and not heard.uncovered and "crop" not in heard.facts and not heard.guesses:
        return [notices.not_understood(say, "crop")]
    named = heard.products + (heard.have + heard.lacking if "contents" in intents else [])
    wants_dose = bool(intents & {"dose", "what_now"}) or "crop" in heard.facts or bool(heard.uncovered)
    if named and ("contents" in intents or not (wants_dose or heard.have or heard.lacking)):
        return explanations.products(named, scene)
    if intents & {"dose", "what_now", "which_crop", "sample", "explain_card"} or asked in heard.facts:
        return []
    if "when_to_sow" in intents and heard.facts.keys() <= {"crop", "district", "season"}:
        return [explanations.sowing_times(heard, scene)]
    if "symptom" in intents:
        return [notices.symptoms(say)]
    return [notices.call_centre(say)] if "elsewhere" in intents and len(heard.facts) < 3 else []


def _wish(heard: Heard, draft: Draft, scene: Scene) -> Draft | None:
    intents = heard.intents
    if "no_card" in intents:
        draft = without_card(draft).settling("card")
    if "which_crop" in intents:
        return draft.but(goal="which_crop")
    if "what_now" in intents:
        return _on_a_saved_field(draft.but(goal="what_now", whole_plan=False), scene)
    if "last_plan" in intents:
        return _on_a_saved_field(draft.but(goal="plan", whole_plan=True), scene)
    if "ask_kvk" in intents:
        return draft.but(goal="ask_kvk")
    if "differs" in intents and draft.readings:
        return draft.but(screen="differs")
    if "no_card" in intents:
        return draft.but(goal="plan") if draft.goal == "explain_card" else draft
    if (
        "explain_card" in intents
        and "dose" not in intents
        and draft.field.crop == scene.draft.field.crop
        and (draft.advised or not draft.field.crop)
    ):
        saved = _on_a_saved_field(draft, scene)
        return (saved if saved.readings else without_card(saved).but(in_one_line=False)).but(
            goal="explain_card"
        )
    if draft.readings and (unit := heard.only("unit")) in ("kg_ha", "kg_acre", "mg_kg"):
        return draft.reading(*(replace(each, unit=unit) for each in draft.readings if each.parameter in NPK))
    if "dose" in intents:
        return draft.but(goal="what_now" if draft.goal == "what_now" else "plan")
    return draft if "field_details" in intents and draft.is_blank else None


def _on_a_saved_field(draft: Draft, scene: Scene) -> Draft:
    """A farmer with one field is not asked which."""
    plots = scene.context.plots() if draft.is_blank else ()
    return reopened(plots[0], draft).but(whole_plan=draft.whole_plan) if len(plots) == 1 else draft
