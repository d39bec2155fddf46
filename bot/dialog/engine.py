"""The dialog as one pure function. It reads no clock, database or network."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from bot.dialog import layout, moves, reports
from bot.dialog.flow import screen_for
from bot.dialog.messages import (
    Attachment,
    CardRead,
    Context,
    DeleteData,
    Edit,
    Effect,
    Linked,
    Message,
    Reply,
    SetLanguage,
    SetStopped,
    ShowReport,
    Tap,
    Text,
)
from bot.dialog.push import pushes
from bot.dialog.screen import Move, Scene
from bot.dialog.state import Draft, State
from bot.wording import card, notices
from bot.wording.report import Report

EXPIRY = timedelta(days=3)
STEPS_BACK = 12


class Outcome(Struct, frozen=True):
    state: State
    replies: tuple[Reply, ...] = ()
    effects: tuple[Effect, ...] = ()
    toast: str | None = None  # the only answer to a stale tap


def step(state: State, message: Message, context: Context) -> Outcome:
    """Reports that had no route to the farmer come first; then the message is answered."""
    contact = context.contact
    language = (
        state.draft.language or contact.language or next((each.language for each in contact.reports), None)
    )
    state = replace(state, draft=replace(state.draft, language=language))
    if _rests_on_a_corrected_report(state.draft, contact.reports):
        state = State(draft=Draft(language=language), serial=state.serial + 1)
    outcome = _answer(state, message, context)
    unshown = [report for report in reversed(contact.reports) if not report.shown]
    if (
        not unshown
        or contact.stopped
        or any(isinstance(each, SetStopped | DeleteData) for each in outcome.effects)
    ):
        return outcome
    if _is_idle(state, context) and reports.is_only_a_knock(message):
        outcome = Outcome(state)
    pushed = pushes(unshown, Scene(state.draft, context))
    shown = tuple(ShowReport(report.id) for report in unshown)
    return replace(outcome, replies=(*pushed, *outcome.replies), effects=(*shown, *outcome.effects))


def _answer(state: State, message: Message, context: Context) -> Outcome:
    draft = state.draft
    scene = Scene(draft, context)
    about_a_report = reports.take_up(message, scene, _is_idle(state, context), bool(state.pages))
    move = about_a_report or _read(message, state, scene)
    if move is None:
        return Outcome(state, toast=scene.say("That button is from an earlier question."))
    if move.command == "stop":
        return Outcome(state, (Reply(notices.stopped(scene.say)),), (SetStopped(True),))
    if move.command == "wait":
        return Outcome(state, tuple(map(Reply, move.notes)))
    if _has_expired(state, context) and not about_a_report:
        return _start_afresh(state, message, context)
    if move.command == "more" and state.pages:
        page, *pages = state.pages
        turned = replace(state, choices=page.choices, pages=tuple(pages), spoke_at=context.now)
        return Outcome(turned, (Reply(page.text),))
    if move.command == "back":
        earlier = replace(state.history[-1], language=draft.language) if state.history else draft
        back = replace(state, history=state.history[:-1], serial=state.serial + 1)
        return _show(back, Scene(earlier, context), ())
    if move.draft is None:
        return _show(state, scene, move.notes, move.effects)

    history = (
        () if move.draft.is_blank or about_a_report else (*state.history, _without_code(draft))[-STEPS_BACK:]
    )
    scene, refusals = _without_impossible_values(Scene(move.draft, context))
    onward = replace(state, history=history, serial=state.serial + 1)
    return _show(onward, scene, [*move.notes, *refusals], move.effects)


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
        case Attachment(kind):
            return Move(
                notes=[notices.attachment(say, kind, scene.by_sms)],
                command="wait" if kind == "card" else None,
            )
        case CardRead():
            return moves.card_read(message, scene)
        case Linked(result):
            return Move(scene.draft.resumed(), [notices.linked(say, result)])


def _has_expired(state: State, context: Context) -> bool:
    return state.spoke_at is not None and context.now - state.spoke_at > EXPIRY


def _rests_on_a_corrected_report(draft: Draft, current: Sequence[Report]) -> bool:
    withdrawn = draft.report_id is not None and all(report.id != draft.report_id for report in current)
    return withdrawn and any(report.correction for report in current)


def _is_idle(state: State, context: Context) -> bool:
    """Whether a pushed report can take the dialog over without wrecking anything."""
    draft, pushed = state.draft, context.contact.reports
    if (draft.is_blank and not draft.screen) or _has_expired(state, context):
        return True
    issued_at = pushed[0].issued_at if pushed else None
    return bool(draft.screen == "menu" and issued_at and state.spoke_at and issued_at >= state.spoke_at)


def _start_afresh(state: State, message: Message, context: Context) -> Outcome:
    """A message that stands on its own is still acted on; an answer to the old question is not."""
    fresh = State(draft=Draft(language=state.draft.language), serial=state.serial + 1)
    scene = Scene(fresh.draft, context)
    # With the fresh screen's choices not yet shown, a number or a tap can only be meant for the old one.
    move = _read(message, fresh, scene)
    if move and (move.understood or state.draft.is_blank):
        return _answer(fresh, message, context)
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


def _without_code(draft: Draft) -> Draft:
    """Else "back" would allow one guess after another."""
    return draft.resumed() if draft.code else draft
