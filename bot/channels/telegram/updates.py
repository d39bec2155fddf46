"""The few parts of a Telegram update that we read, and what they mean to the dialog."""

from msgspec import Struct, field

from bot.channels.sms import phone_number
from bot.dialog.messages import Attachment, Edit, Message, Tap, Text
from bot.turn import SharedContact

KINDS = ("message", "edited_message", "callback_query")


class Chat(Struct, frozen=True):
    id: int
    type: str


class User(Struct, frozen=True):
    id: int


class ContactCard(Struct, frozen=True):
    phone_number: str
    user_id: int | None = None  # filled in by Telegram's server, so it can be trusted


class ChatMessage(Struct, frozen=True):
    chat: Chat
    text: str | None = None
    contact: ContactCard | None = None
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


def translate(update: Update) -> tuple[int, Message | SharedContact] | None:
    """The chat's id and its message. None for all but private chats: a farmer's card is not for a group."""
    message: Message | SharedContact
    if source := update.message:
        message = Attachment() if source.text is None else Text(source.text)
        if card := source.contact:
            own = source.sender is not None and card.user_id == source.sender.id
            message = SharedContact(phone_number("+" + card.phone_number.lstrip("+")) if own else None)
    elif source := update.edited_message:
        message = Edit()
    elif (query := update.callback_query) and (source := query.message):
        message = Tap(query.data)
    else:
        return None
    return (source.chat.id, message) if source.chat.type == "private" else None
