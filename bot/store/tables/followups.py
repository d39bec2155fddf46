"""Farmers' questions, and what we owe a farmer later: reminders and the officers' answers."""

from sqlalchemy import Boolean, Column, Date, ForeignKey, Index, Integer, Table, Text, text

from bot.store.tables.base import Id, Moment, metadata, owner

questions = Table(
    "questions",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts"),
    owner("kvk_id", "kvks", index=False),
    Column("text", Text, nullable=False),
    Column("answer", Text),
    Column("answered_by", Text),
    Column("answered_at", Moment),
    Column("created_at", Moment, nullable=False),
    Index(None, "kvk_id", "answered_at"),
    sqlite_autoincrement=True,  # an answer typed for a deleted question must not reach the next one
)

_DUE = text("due_at IS NOT NULL")

followups = Table(
    "followups",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts", index=False),
    Column("question_id", Id, ForeignKey("questions.id", ondelete="CASCADE"), index=True),
    Column("field_id", Id, ForeignKey("fields.id", ondelete="CASCADE"), index=True),
    Column("reminder", Text),  # JSON
    Column("wakes_on", Date, index=True),  # set while it sleeps
    Column("status", Text, nullable=False),  # asleep, waiting, held or sent
    Column("attempts", Integer, nullable=False, default=0),
    Column("doubts", Integer, nullable=False, default=0),  # attempts whose outcome is unknown
    Column("sent_as", Text),  # the id by which a gateway knows it
    Column("due_at", Moment),  # set while it waits; during a send, the end of the lease
    Column("leased", Boolean, nullable=False, default=False),
    Index(None, "contact_id", "status"),
    Index("ix_followups_due", "due_at", sqlite_where=_DUE, postgresql_where=_DUE),
    sqlite_autoincrement=True,  # a gateway drops an id that it has seen
)
