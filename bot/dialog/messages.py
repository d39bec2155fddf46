"""What goes into the dialog and what comes out of it. Channels only translate these."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from advisory.advice import Advice
from advisory.field import Field
from advisory.knowledge import Knowledge
from bot.wording.language import Language

Medium = Literal["chat", "sms"]


class Text(Struct, frozen=True, tag=True):
    text: str


class Tap(Struct, frozen=True, tag=True):
    """A button press, with the `data` of its `Button`."""

    data: str


class Edit(Struct, frozen=True, tag=True):
    """The farmer edited an earlier message. It is never taken as an answer."""


class Attachment(Struct, frozen=True, tag=True):
    """A voice note, a sticker or anything else that is not text."""


Message = Text | Tap | Edit | Attachment


class Button(Struct, frozen=True):
    label: str
    data: str  # short ASCII, well inside Telegram's 64 bytes


class Reply(Struct, frozen=True, omit_defaults=True):
    """Plain text. On SMS the choices are numbered in the text, and there are no buttons."""

    text: str
    buttons: tuple[Button, ...] = ()


class SetLanguage(Struct, frozen=True):
    language: Language


class SetStopped(Struct, frozen=True):
    """While stopped, a contact gets replies but nothing that they did not ask for."""

    stopped: bool


class SaveAdvice(Struct, frozen=True):
    """`field` is what the farmer told us; `advice.field` adds what we assumed."""

    field: Field
    advice: Advice


Effect = SetLanguage | SetStopped | SaveAdvice


class Contact(Struct, frozen=True):
    """What the store knows of whoever is writing."""

    language: Language | None = None
    stopped: bool = False


class Context(Struct, frozen=True):
    now: datetime
    medium: Medium
    contact: Contact
    knowledge: Knowledge
