"""What goes into the dialog and what comes out of it. Channels only translate these."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from advisory.advice import Advice
from advisory.field import Field
from advisory.knowledge import Knowledge
from advisory.units import Reading
from bot.wording.language import Language, Term
from bot.wording.report import Report
from bot.wording.season import Reminder

Medium = Literal["chat", "sms"]


class Text(Struct, frozen=True, tag=True):
    text: str


class Tap(Struct, frozen=True, tag=True):
    """A button press, with the `data` of its `Button`."""

    data: str


class Edit(Struct, frozen=True, tag=True):
    """The farmer edited an earlier message. It is never taken as an answer."""


class Attachment(Struct, frozen=True, tag=True):
    """Anything that is not text. A "card" is a photo or PDF that is being read; `CardRead` will follow."""

    kind: Literal["card", "voice", "other"] = "other"


class CardRead(Struct, frozen=True, tag=True):
    """What was read from a photo or PDF. None of it is used until the farmer confirms it."""

    readings: tuple[Reading, ...] = ()
    ask_unit: bool = False  # the labels could not be read, so the values were taken in the card's order
    failure: Literal["poor_photo", "native_digits", "too_big", "busy"] | None = None


class Linked(Struct, frozen=True, tag=True):
    """A shared contact or a link code, after the store has acted on it."""

    result: Literal["linked", "not_own_contact", "bad_link"]


Message = Text | Tap | Edit | Attachment | CardRead | Linked


class Button(Struct, frozen=True):
    label: str
    data: str  # short ASCII, well inside Telegram's 64 bytes


class Reply(Struct, frozen=True, omit_defaults=True):
    """Plain text. On SMS the choices are numbered in the text, and there are no buttons."""

    text: str
    buttons: tuple[Button, ...] = ()
    share_contact: str | None = None  # the label of a button that shares the farmer's own number
    picture: str | None = None  # a card's words as JSON, drawn as it is sent; the text is its caption


class SetLanguage(Struct, frozen=True):
    language: Language


class SetStopped(Struct, frozen=True):
    """While stopped, a contact gets replies but nothing that they did not ask for."""

    stopped: bool


class Plot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A saved field, as it was last advised on."""

    number: int  # counts from 1 for each contact
    name: str | None = None
    field: Field  # what the farmer told us, with the card
    readings: tuple[Reading, ...] = ()
    remind: bool = False
    report_id: int | None = None  # the KVK's report that it grew from


class SaveAdvice(Struct, frozen=True):
    """`reminders` take the place of all that the field had."""

    plot: Plot
    advice: Advice
    reminders: tuple[Reminder, ...] = ()
    with_picture: bool = False


class AskKvk(Struct, frozen=True):
    kvk_id: int
    question: str


class NotUnderstood(Struct, frozen=True):
    """For staff, who may then teach us a local word."""

    text: str
    asked: str
    kvk_id: int | None


class ShowReport(Struct, frozen=True):
    """A report that had no route is among this turn's replies."""

    report_id: int


class OpenReport(Struct, frozen=True):
    """The farmer has taken a report up, so the advice that follows is for its field."""

    report_id: int


class DisownReport(Struct, frozen=True):
    """The number was mistyped: the sample loses it, and nothing more of it is sent there."""

    report_id: int


class DeleteData(Struct, frozen=True):
    """Everything of this contact goes, but for a STOP. The KVK's lab records stay, unlinked."""


Effect = (
    SetLanguage
    | SetStopped
    | SaveAdvice
    | ShowReport
    | OpenReport
    | DisownReport
    | DeleteData
    | AskKvk
    | NotUnderstood
)


class Contact(Struct, frozen=True):
    """What the store knows of whoever is writing."""

    language: Language | None = None
    stopped: bool = False
    linked: bool = False  # a chat whose phone number we know
    reports: tuple[Report, ...] = ()  # the newest few that a KVK has sent to this number, newest first
    reachable: bool = True  # we can write first, as a reminder must


class Holdings(Struct, frozen=True):
    """All that we keep of a contact, for them to see."""

    fields: tuple[Field, ...] = ()  # as last advised on, with their cards
    advices: int = 0
    messages: int = 0


class Kvk(Struct, frozen=True):
    id: int
    name: str
    knowledge: Knowledge  # with its own prices and settings


def no_kvk(district: str, report_id: int | None) -> Kvk | None:
    return None


class Context(Struct, frozen=True):
    now: datetime
    medium: Medium
    contact: Contact
    knowledge: Knowledge
    holdings: Callable[[], Holdings] = Holdings  # read only when asked for
    new_code: Callable[[], str] = str  # four random digits
    plots: Callable[[], Sequence[Plot]] = tuple  # the latest first
    kvk_for: Callable[[str, int | None], Kvk | None] = no_kvk  # that of the report, or else of the district
    local_words: Callable[[], Mapping[str, Term]] = dict  # that staff added, by `tokens.spelling_of`
