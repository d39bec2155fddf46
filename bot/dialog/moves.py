"""What a typed message does: a choice, a command, an answer, or facts about the field."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.card import NPK
from bot.dialog import privacy, reports
from bot.dialog.absorb import absorb
from bot.dialog.card_questions import without_card
from bot.dialog.hearing import MAX_LENGTH, Heard, hear
from bot.dialog.layout import MORE
from bot.dialog.messages import SetStopped
from bot.dialog.plots import reopened
from bot.dialog.screen import Move, Scene, Screen, as_move
from bot.dialog.state import Draft
from bot.wording import notices
from bot.wording.tokens import normalise


def choose(choice_id: str, screen: Screen) -> Move | None:
    if choice_id == MORE:
        return Move(command=MORE)
    return next((as_move(choice.then) for choice in screen.choices if choice.id == choice_id), None)


def typed(text: str, scene: Scene, screen: Screen, offered: Sequence[str]) -> Move:
    say = scene.say
    if len(text) > MAX_LENGTH:
        return Move(notes=[say("That message is too long.")])
    text, heard = text.strip(), hear(text, date_asked=screen.on_day is not None)
    return (
        _choice(text, heard, screen, offered)
        or _command(heard, scene, screen)
        or _answer(text, heard, scene, screen)
        or _facts(heard, scene, screen)
        or Move(notes=[notices.not_understood(say, screen.name)] if scene.draft.language else ())
    )


def _choice(text: str, heard: Heard, screen: Screen, offered: Sequence[str]) -> Move | None:
    """By its number, by its label, or by a word that means it."""
    spelt = normalise(text).rstrip(".)")
    if spelt.isdecimal() and len(spelt) < 3 and 0 < int(spelt) <= len(offered):
        return choose(offered[int(spelt) - 1], screen)
    meanings = {term.key for term in heard.sole}
    matching = [
        choice for choice in screen.choices if choice.id in meanings or normalise(choice.label) == spelt
    ]
    return as_move(matching[0].then) if len(matching) == 1 else None


def _command(heard: Heard, scene: Scene, screen: Screen) -> Move | None:
    say, draft = scene.say, scene.draft
    fresh = Draft(language=draft.language)
    if language := heard.only("language"):
        return Move(draft.but(language=language, screen=None if draft.screen == "language" else draft.screen))
    match command := heard.only("command"):
        case "back" | "more" | "stop":
            return Move(command=command)
        case "start":
            return Move(fresh, effects=(SetStopped(False),) if scene.context.contact.stopped else ())
        case "restart":
            return Move(fresh)
        case "greeting":
            return Move(fresh if draft.advised else None)
        case "thanks":
            return Move(notes=[say("You are welcome.")])
        case "help":
            return Move(notes=[notices.help_text(say)])
        case "language":
            return Move(draft.but(screen="language"))
        case "change" if draft.field.district and draft.field.crop:
            return Move(draft.but(screen="change"))
        case "my_data" | "delete":
            return privacy.ask_for(command, scene)
        case "not_me":
            return reports.not_me(scene)
        case "report" | "link":
            return reports.fetch(command, scene)
        case "no_reminders" if draft.plot:
            return Move(draft.but(remind=False))
        case "skip":
            return Move(screen.skip) if screen.skip else Move(notes=[say("I need this answer to go on.")])
    return None


def _answer(text: str, heard: Heard, scene: Scene, screen: Screen) -> Move | None:
    if screen.on_day and heard.day and not heard.facts:
        return as_move(screen.on_day(heard.day))
    if screen.on_text and screen.takes_any_text:
        return as_move(screen.on_text(text))
    if heard.facts or heard.readings or heard.bad_number or heard.ambiguous:
        return None
    if screen.on_number and len(heard.numbers) == 1:
        return as_move(screen.on_number(heard.numbers[0]))
    if screen.on_text and (move := as_move(screen.on_text(text))):
        return move
    if screen.name == "sowing_month" and (month := heard.only("sowing_month")):
        return Move(scene.draft.knowing(sowing_month=int(month), season=None, planted_on=None))
    if screen.name in ("district", "crop"):
        keys = [term.key for term in heard.sole if term.kind == screen.name]
        if len(keys) > 1:
            return Move(notes=[scene.say("Which one: {names}?", names=scene.say.names(screen.name, keys))])
        if keys:
            heard.facts[screen.name] = keys[0]
    return None


def _facts(heard: Heard, scene: Scene, screen: Screen) -> Move | None:
    intent = heard.words.get("intent")
    if intent == "call_centre" and not heard.readings and "area_acre" not in heard.facts:
        return Move(notes=[notices.call_centre(scene.say)])
    changed, notes = absorb(heard, scene, screen.name)
    draft = changed or scene.draft
    if intent == "which_crop":
        changed = draft.but(goal="which_crop")
    elif intent == "what_now":
        changed = _on_a_saved_field(draft.but(goal="what_now", whole_plan=False), scene)
    elif intent == "last_plan":
        changed = _on_a_saved_field(draft.but(goal="plan", whole_plan=True), scene)
    elif intent == "ask_kvk":
        changed = draft.but(goal="ask_kvk")
    elif intent == "sample" and not changed:
        notes = [notices.how_to_sample(scene.say)]
    elif intent == "no_card":
        changed = without_card(draft).settling("card")
    elif intent == "differs" and draft.readings:
        changed = draft.but(screen="differs")
    elif changed is None and draft.readings and (unit := heard.only("unit")) in ("kg_ha", "kg_acre", "mg_kg"):
        changed = draft.reading(
            *(replace(each, unit=unit) for each in draft.readings if each.parameter in NPK)
        )
    return Move(changed, notes) if changed or notes else None


def _on_a_saved_field(draft: Draft, scene: Scene) -> Draft:
    """A farmer with one field is not asked which."""
    plots = scene.context.plots() if draft.is_blank else ()
    return reopened(plots[0], draft).but(whole_plan=draft.whole_plan) if len(plots) == 1 else draft
