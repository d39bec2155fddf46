"""Acts on a card file, a shared contact or a link code. The dialog and the inbox see only the result."""

from datetime import datetime
from typing import NamedTuple, cast

from sqlalchemy import Connection

from bot.dialog.messages import Attachment, CardRead, Linked, Message, Text
from bot.store import card_files, links
from bot.store.contacts import Conversation
from bot.turn.effects import REAL_CHANNELS
from bot.turn.incoming import CardFile, FilesRead, Incoming, SharedContact


class Admitted(NamedTuple):
    message: Message | None  # None for the rest of an album, and for a card that has had its answer
    card_row: int | None = None  # of a file that is yet to be read
    is_first_file: bool = False  # later files join the reading that it starts


def admit(connection: Connection, conversation: Conversation, incoming: Incoming, now: datetime) -> Admitted:
    match incoming.message:
        case Text(text) if code := links.code_in(text):
            real = incoming.sender.channel in REAL_CHANNELS
            linked = real and links.by_code(connection, conversation, code, now)
            return Admitted(Linked("linked" if linked else "bad_link"))
        case SharedContact(None):
            return Admitted(Linked("not_own_contact"))
        case SharedContact(str(phone)):
            links.by_phone(connection, conversation, phone, now)
            return Admitted(Linked("linked"))
        case CardFile(file_id, in_album):
            place, row_id = card_files.admit(connection, conversation.contact_id, file_id, now)
            if place == "refused":
                return Admitted(CardRead(failure="busy"))
            silent = in_album and place != "first"
            return Admitted(None if silent else Attachment("card"), row_id or None, place == "first")
        case FilesRead(row_ids, read):
            return Admitted(read if card_files.finish(connection, row_ids) else None)
    return Admitted(cast(Message, incoming.message))
