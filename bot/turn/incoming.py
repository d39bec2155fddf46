"""What a channel hands to a turn, and what it gets back."""

from msgspec import Struct

from bot.dialog.messages import CardRead, Effect, Medium, Message, Reply
from bot.store.contacts import Address
from bot.store.outbox import Parcel


class SharedContact(Struct, frozen=True):
    own_phone: str | None  # None if the card is not the sender's own


class CardFile(Struct, frozen=True):
    """A photo or PDF that is still at Telegram."""

    file_id: str
    in_album: bool = False


class FilesRead(Struct, frozen=True):
    row_ids: tuple[int, ...]
    read: CardRead


Received = Message | SharedContact | CardFile | FilesRead


class Incoming(Struct, frozen=True):
    sender: Address
    id: str  # the same each time that the channel delivers this message
    message: Received
    medium: Medium
    before_card: bool = False  # the caption of a card that is yet to be read
    inline: bool = False  # the replies go in the caller's response, though the courier serves the channel


class Turn(Struct):
    """What a message led to. A repeated message has its first replies and no effects."""

    replies: tuple[Reply, ...] = ()
    effects: tuple[Effect, ...] = ()
    toast: str | None = None
    parcel: Parcel | None = None
    picture: Reply | None = None
    card_row: int | None = None  # in `card_files`
    is_first_file: bool = False  # so the channel starts to read it
    repeated: bool = False
