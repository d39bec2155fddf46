"""Who we talk to, their land, and the messages in and out."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from advisory.card import Card
from bot.store.tables.base import Id, Moment, metadata, owner

contacts = Table(
    "contacts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("address", Text, nullable=False),  # a chat id, or a phone number in E.164
    Column("phone", Text, index=True),  # proven: an SMS came from it, or the chat shared its own contact
    Column("language", Text),
    Column("stopped", Boolean, nullable=False),
    Column("blocked", Boolean, nullable=False, default=False),  # it refused a push and has not written since
    Column("deletions", Integer),  # how often they have deleted their data, which a restore must not undo
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("address", "channel"),
)

dialogs = Table(
    "dialogs",
    metadata,
    Column("contact_id", Id, ForeignKey("contacts.id", ondelete="CASCADE"), primary_key=True),
    Column("state", Text, nullable=False),  # JSON
)

farmers = Table(
    "farmers",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts"),
    Column("created_at", Moment, nullable=False),
)

# The land is in columns, for the desk to search. The crop and its season belong to each advice.
fields = Table(
    "fields",
    metadata,
    Column("id", Id, primary_key=True),
    owner("farmer_id", "farmers", index=False),
    Column("number", Integer),  # empty once another row has taken its place
    Column("name", Text),
    Column("plot", Text, nullable=False),  # JSON: all of it, as last advised on
    Column("recency", Integer, nullable=False),  # the farmer's latest has the highest
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="SET NULL")),  # if empty, its district's
    Column("report_id", Id, ForeignKey("reports.id", ondelete="SET NULL"), index=True),
    Column("report_revision", Integer),
    Column("district", Text),
    Column("taluka", Text),
    Column("water", Text),
    Column("soil_type", Text),
    Column("soil_depth", Text),
    Column("slope", Text),
    Column("area_acre", Double),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("farmer_id", "number"),
    Index(None, "kvk_id", "district"),
)

cards = Table(
    "cards",
    metadata,
    Column("id", Id, primary_key=True),
    owner("field_id", "fields"),
    *(Column(name, Double) for name in Card.__struct_fields__),
    Column("created_at", Moment, nullable=False),
)

advice = Table(
    "advice",
    metadata,
    Column("id", Id, primary_key=True),
    owner("field_id", "fields"),
    Column("card_id", Id, ForeignKey("cards.id", ondelete="SET NULL"), index=True),
    Column("knowledge_version", Text, nullable=False),
    Column("asked", Text, nullable=False),  # JSON: the field as the farmer gave it
    Column("given", Text, nullable=False),  # JSON
    Column("created_at", Moment, nullable=False),
)

_SET_ASIDE = text("error IS NOT NULL")

inbox = Table(
    "inbox",
    metadata,
    Column("key", Text, primary_key=True),  # the contact's id and the channel's id of the message
    owner("contact_id", "contacts"),
    Column("message", Text, nullable=False),  # JSON
    Column("error", Text),  # why it was set aside for staff
    Column("created_at", Moment, nullable=False),
    Index("ix_inbox_set_aside", "created_at", sqlite_where=_SET_ASIDE, postgresql_where=_SET_ASIDE),
)

_UNSENT = text("due_at IS NOT NULL")
_PUSHED = text("report_id IS NOT NULL")

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts", index=False),
    Column("inbox_key", Text),  # the message that this answers
    Column("report_id", Id, ForeignKey("reports.id", ondelete="SET NULL")),  # the report that this pushed
    Column("reply", Text, nullable=False),  # JSON
    Column("priority", Integer, nullable=False),  # the lowest goes first
    Column("status", Text, nullable=False),  # waiting, sent, failed or unknown
    Column("reason", Text),  # why the last attempt failed
    Column("attempts", Integer, nullable=False),
    Column("doubts", Integer, nullable=False),  # attempts whose outcome is unknown
    Column("due_at", Moment),  # empty once sent or failed
    Column("leased_until", Moment),
    Column("created_at", Moment, nullable=False),
    Index(None, "contact_id", "due_at"),
    Index("ix_outbox_pushed", "report_id", sqlite_where=_PUSHED, postgresql_where=_PUSHED),
    Index("ix_outbox_unsent", "priority", "due_at", sqlite_where=_UNSENT, postgresql_where=_UNSENT),
)
