"""A screen is what we say next. Each of its choices carries the draft that it leads to."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from advisory.field import Field
from advisory.knowledge import Knowledge
from advisory.units import Reading, Resolved
from bot.clock import IST
from bot.dialog.hearing.dates import SaidDay
from bot.dialog.messages import Context, Effect
from bot.dialog.state import Draft
from bot.wording.language import Voice, voice


class Move(Struct, frozen=True):
    """What a message does. With no draft, the farmer stays where they are."""

    draft: Draft | None = None
    notes: Sequence[str] = ()
    effects: tuple[Effect, ...] = ()
    understood: bool = True
    command: str | None = None  # "back", "more", "stop" or "wait": these act beyond the draft


def as_move(outcome: Draft | Move | None) -> Move | None:
    return Move(outcome) if isinstance(outcome, Draft) else outcome


class Choice(Struct, frozen=True):
    id: str
    label: str
    then: Draft | Move


class Screen(Struct, frozen=True, kw_only=True):
    name: str
    text: str  # never cut
    choices: Sequence[Choice] = ()  # where an SMS has no room for all, the last ones are left to be typed
    hint: str = ""  # left out of an SMS that has no room
    preface: str = ""  # an SMS of its own, before the question
    more: Sequence[str] | None = None  # makes this an answer; by SMS these lines wait behind "more"
    skip: Draft | None = None  # where "don't know" leads
    on_number: Callable[[Reading], Draft | Move] | None = None  # typed numbers are answers, not choices
    on_text: Callable[[str], Draft | Move | None] | None = None
    takes_any_text: bool = False  # even one that names a crop or holds a number
    on_day: Callable[[SaidDay], Draft | Move] | None = None
    share_contact: str | None = None
    afterwards: Draft | None = None  # the draft to keep once this is said
    effects: tuple[Effect, ...] = ()


class Scene:
    """A draft in its context, with what every screen needs worked out once."""

    def __init__(self, draft: Draft, context: Context) -> None:
        self.draft = draft
        self.context = context
        district = draft.field.district
        self.kvk = context.kvk_for(district, draft.report_id) if district else None
        self.knowledge: Knowledge = self.kvk.knowledge if self.kvk else context.knowledge
        self.today = context.now.astimezone(IST).date()
        self.say: Voice = voice(draft.language or "en")
        self.by_sms = context.medium == "sms"
        self.resolved: Resolved = self.knowledge.resolve(draft.readings)
        self.field: Field = replace(draft.field, card=self.resolved.card)

    def go(self, screen: str, label: str) -> Choice:
        return Choice(screen, label, self.draft.but(screen=screen))
