"""The few parts of a Telegram update that we read, and what they mean to the dialog."""

from msgspec import Struct, field

from bot.cards import MAX_BYTES
from bot.channels.sms import phone_number
from bot.dialog.messages import Attachment, CardRead, Edit, Tap, Text
from bot.turn import CardFile, Received, SharedContact

KINDS = ("message", "edited_message", "callback_query")
CARD_TYPES = ("image/", "application/pdf")


class Chat(Struct, frozen=True):
    id: int
    type: str


class User(Struct, frozen=True):
    id: int


class ContactCard(Struct, frozen=True):
    phone_number: str
    user_id: int | None = None  # filled in by Telegram's server, so it can be trusted


class File(Struct, frozen=True):
    """A document, a recording, or one size of a photo."""

    file_id: str
    file_size: int = 0
    mime_type: str = ""
    width: int = 0


class ChatMessage(Struct, frozen=True):
    chat: Chat
    text: str | None = None
    contact: ContactCard | None = None
    caption: str | None = None
    media_group_id: str | None = None
    photo: tuple[File, ...] = ()
    document: File | None = None
    voice: File | None = None
    audio: File | None = None
    video_note: File | None = None
    sender: User | None = field(default=None, name="from")


class CallbackQuery(Struct, frozen=True):
    id: str
    data: str = ""
    message: ChatMessage | None = None


class Update(Struct, frozen=True):
    update_id: int
    message: ChatMessage | None = None
    edited_message: ChatMessage | None = None
    callback_query: CallbackQuery | None = None


def translate(update: Update) -> tuple[int, list[Received]] | None:
    """The chat's id and its message, after any caption. None for a group: a farmer's card is private."""
    messages: list[Received]
    if source := update.message:
        messages = [Text(source.caption), _content(source)] if source.caption else [_content(source)]
    elif source := update.edited_message:
        messages = [Edit()]
    elif (query := update.callback_query) and (source := query.message):
        messages = [Tap(query.data)]
    else:
        return None
    return (source.chat.id, messages) if source.chat.type == "private" else None


def _content(source: ChatMessage) -> Received:
    if source.text is not None:
        return Text(source.text)
    if card := source.contact:
        own = source.sender is not None and card.user_id == source.sender.id
        return SharedContact(phone_number("+" + card.phone_number.lstrip("+")) if own else None)
    document = source.document
    files = (document,) if document and document.mime_type.startswith(CARD_TYPES) else source.photo
    if fitting := [each for each in files if each.file_size <= MAX_BYTES]:
        return CardFile(max(fitting, key=lambda each: each.width).file_id, bool(source.media_group_id))
    if files:
        return CardRead(failure="too_big")
    return Attachment("voice" if source.voice or source.audio or source.video_note else "other")
