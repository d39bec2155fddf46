"""What farmers sent that is yet to be understood, and the words that staff have taught us."""

from sqlalchemy import Column, ForeignKey, Table, Text

from bot.store.tables.base import Id, Moment, metadata, owner

unheard = Table(
    "unheard",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts"),
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="CASCADE"), index=True),  # none: the operator's
    Column("text", Text, nullable=False),
    Column("spelling", Text, nullable=False),
    Column("asked", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

local_words = Table(
    "local_words",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    Column("spelling", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),  # crop or district
    Column("key", Text, nullable=False),
    sqlite_autoincrement=True,  # a stale page must not remove the next word
)

card_files = Table(
    "card_files",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts"),
    Column("file_id", Text),  # Telegram's, until the file is read; the row then only counts towards a limit
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,  # it names a job and a turn
)
