"""The few parts of a Telegram update that we read, and what they mean to the dialog."""

from msgspec import Struct

from bot.dialog.messages import Attachment, Edit, Message, Tap, Text

KINDS = ("message", "edited_message", "callback_query")


class Chat(Struct, frozen=True):
    id: int
    type: str


class ChatMessage(Struct, frozen=True):
    chat: Chat
    text: str | None = None


class CallbackQuery(Struct, frozen=True):
    id: str
    data: str = ""
    message: ChatMessage | None = None


class Update(Struct, frozen=True):
    update_id: int
    message: ChatMessage | None = None
    edited_message: ChatMessage | None = None
    callback_query: CallbackQuery | None = None


def translate(update: Update) -> tuple[int, Message] | None:
    """The chat's id and its message. None for all but private chats: a farmer's card is not for a group."""
    message: Message
    if source := update.message:
        message = Attachment() if source.text is None else Text(source.text)
    elif source := update.edited_message:
        message = Edit()
    elif (query := update.callback_query) and (source := query.message):
        message = Tap(query.data)
    else:
        return None
    return (source.chat.id, message) if source.chat.type == "private" else None
