"""The dialog as one pure function. It reads no clock, database or network."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from bot.dialog import layout, moves
from bot.dialog.flow import screen_for
from bot.dialog.messages import (
    Attachment,
    Context,
    Edit,
    Effect,
    Message,
    Reply,
    SetLanguage,
    SetStopped,
    Tap,
    Text,
)
from bot.dialog.moves import Move
from bot.dialog.screen import Scene
from bot.dialog.state import Draft, State
from bot.wording import card, notices

EXPIRY = timedelta(days=3)
STEPS_BACK = 12


class Outcome(Struct, frozen=True):
    state: State
    replies: tuple[Reply, ...] = ()
    effects: tuple[Effect, ...] = ()
    toast: str | None = None  # the only answer to a stale tap


def step(state: State, message: Message, context: Context) -> Outcome:
    draft = replace(state.draft, language=state.draft.language or context.contact.language)
    state = replace(state, draft=draft)
    scene = Scene(draft, context)
    say = scene.say
    move = _read(message, state, scene)
    if move is None:
        return Outcome(state, toast=say("That button is from an earlier question."))
    if move.command == "stop":
        goodbye = Reply(say("Stopped. I will send nothing unless you ask. Send START to begin again."))
        return Outcome(state, (goodbye,), (SetStopped(True),))
    if _has_expired(state, context):
        return _start_afresh(state, message, context)
    if move.command == "more" and state.pages:
        page, *pages = state.pages
        return Outcome(
            replace(state, choices=page.choices, pages=tuple(pages), spoke_at=context.now),
            (Reply(page.text),),
        )
    if move.command == "back":
        earlier = replace(state.history[-1], language=draft.language) if state.history else draft
        return _show(
            replace(state, history=state.history[:-1], serial=state.serial + 1), Scene(earlier, context), ()
        )
    if move.draft is None:
        return _show(state, scene, move.notes)

    onward = replace(state, history=(*state.history, draft)[-STEPS_BACK:], serial=state.serial + 1)
    if not (move.draft.field.district or move.draft.field.crop or move.draft.readings):
        onward = replace(onward, history=())
    resumed = (SetStopped(False),) if move.command == "start" and context.contact.stopped else ()
    scene, refusals = _without_impossible_values(Scene(move.draft, context))
    return _show(onward, scene, [*move.notes, *refusals], resumed)


def _read(message: Message, state: State, scene: Scene) -> Move | None:
    """None for a tap on a button that is no longer in force."""
    say = scene.say
    match message:
        case Text(text):
            return moves.typed(text, scene, screen_for(scene), state.choices)
        case Tap(data):
            serial, _, choice = data.partition(":")
            return moves.choose(choice, screen_for(scene)) if serial == str(state.serial) else None
        case Edit():
            return Move(notes=[notices.edited(say)])
        case Attachment():
            return Move(notes=[say("I can only read text. Please type your answer.")])


def _has_expired(state: State, context: Context) -> bool:
    return state.spoke_at is not None and context.now - state.spoke_at > EXPIRY


def _start_afresh(state: State, message: Message, context: Context) -> Outcome:
    """A message that stands on its own is still acted on; an answer to the old question is not."""
    fresh = State(draft=Draft(language=state.draft.language), serial=state.serial + 1)
    scene = Scene(fresh.draft, context)
    move = _read(message, fresh, scene)
    if move and (move.draft or state.draft.advised) and isinstance(message, Text):
        return step(fresh, message, context)
    return _show(fresh, scene, [scene.say("That question has expired. Let us start again.")])


def _without_impossible_values(scene: Scene) -> tuple[Scene, list[str]]:
    """Each is refused with its range, and the first is asked for again."""
    refused = scene.resolved.refused
    if not refused:
        return scene, []
    names = [problem.parameter for problem in refused]
    kept = tuple(reading for reading in scene.draft.readings if reading.parameter not in names)
    draft = scene.draft.but(readings=kept, screen=f"value:{names[0]}")
    return Scene(draft, scene.context), [card.refusal(scene.say, problem) for problem in refused]


def _show(state: State, scene: Scene, notes: Sequence[str], effects: tuple[Effect, ...] = ()) -> Outcome:
    screen, context = screen_for(scene), scene.context
    draft = screen.afterwards or scene.draft
    if draft.language and draft.language != context.contact.language:
        effects += (SetLanguage(draft.language),)
    state = replace(state, draft=draft, spoke_at=context.now)
    if scene.by_sms:
        alone, (page, *pages) = layout.as_sms(screen, notes, scene.say)
        replies = tuple(map(Reply, [*alone, page.text]))
        state = replace(state, choices=page.choices, pages=tuple(pages))
    else:
        replies = (layout.with_buttons(screen, notes, state.serial),)
        state = replace(
            state, choices=() if screen.on_number else tuple(choice.id for choice in screen.choices)
        )
    return Outcome(state, replies, effects + screen.effects)
