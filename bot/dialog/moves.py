"""What a message does: a choice, a command, an answer, or facts about the field."""

from collections.abc import Sequence

from advisory.card import NPK
from bot.dialog import privacy, reports
from bot.dialog.card_questions import with_new_card
from bot.dialog.hearing import MAX_LENGTH, Heard, hear
from bot.dialog.intents import respond
from bot.dialog.layout import MORE
from bot.dialog.messages import CardRead, NotUnderstood, SetStopped
from bot.dialog.screen import Move, Scene, Screen, as_move
from bot.dialog.state import Draft
from bot.wording import notices
from bot.wording.tokens import normalise

MAX_LISTED = 300
_SAID_IN_SENTENCES = ("stop", "skip", "help", "language", "not_me", "my_data", "delete", "greeting", "thanks")


def choose(choice_id: str, screen: Screen) -> Move | None:
    if choice_id == MORE:
        return Move(command=MORE)
    return next((as_move(choice.then) for choice in screen.choices if choice.id == choice_id), None)


def card_read(read: CardRead, scene: Scene) -> Move:
    if read.failure or not read.readings:
        note = notices.unread_card(scene.say, read.failure or "poor_photo")
        return Move(scene.draft.but(screen="card"), [note])
    draft = with_new_card(scene.draft, read.readings)
    unit_unknown = read.ask_unit and any(each.parameter in NPK for each in read.readings)
    return Move(draft.but(screen="unit") if unit_unknown else draft)


def typed(text: str, scene: Scene, screen: Screen, offered: Sequence[str]) -> Move:
    say = scene.say
    if len(text) > MAX_LENGTH:
        return Move(notes=[say("That message is too long.")])
    text, heard = text.strip(), hear(text, screen.name, scene.context.local_words())
    return (
        _choice(text, heard, screen, offered)
        or _command(heard, scene, screen)
        or _answer(text, heard, screen)
        or respond(heard, scene, screen.name)
        or _in_a_sentence(heard, scene, screen)
        or _not_understood(text, scene, screen)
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


def _answer(text: str, heard: Heard, screen: Screen) -> Move | None:
    """What only the question on the screen can make sense of."""
    if screen.on_day and heard.day and not heard.facts:
        return as_move(screen.on_day(heard.day))
    if screen.on_text and screen.takes_any_text:
        return as_move(screen.on_text(text))
    if heard.tells_something or heard.bad_number or heard.rivals or heard.local_measure:
        return None
    if screen.on_number and len(heard.numbers) == 1 and heard.is_bare_number:
        return as_move(screen.on_number(heard.numbers[0]))
    return as_move(screen.on_text(text)) if screen.on_text else None


def _in_a_sentence(heard: Heard, scene: Scene, screen: Screen) -> Move | None:
    """As in "please stop these messages" or "yes that is right", when the message holds nothing else."""
    commands = [term for term in heard.asides if term.kind == "command" and term.key in _SAID_IN_SENTENCES]
    meant = commands or [term for term in heard.asides if term.kind == "answer" and not heard.numbers]
    if len(meant) != 1:
        return None
    alone = Heard(sole=tuple(meant))
    return _choice("", alone, screen, ()) or _command(alone, scene, screen)


def _not_understood(text: str, scene: Scene, screen: Screen) -> Move:
    if scene.draft.language is None:
        return Move()
    listed = NotUnderstood(text[:MAX_LISTED], screen.name, scene.kvk.id if scene.kvk else None)
    note = notices.not_understood(scene.say, screen.name if len(text.split()) < 3 else "")
    return Move(notes=[note], effects=(listed,) if any(map(str.isalpha, text)) else (), understood=False)
