"""The limits that all servers share."""

from sqlalchemy import BigInteger, Column, Date, ForeignKey, Integer, Table

from bot.store.tables.base import Id, Moment, metadata

# One row.
push_rounds = Table(
    "push_rounds",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_at", Moment),
)

sms_days = Table(
    "sms_days",
    metadata,
    Column("day", Date, primary_key=True),  # in India
    Column("parts", Integer, nullable=False),
    Column("pushed_parts", Integer, nullable=False),
)

# A sender's latest run of SMS that moved the dialog nowhere.
idle_runs = Table(
    "idle_runs",
    metadata,
    Column("contact_id", Id, ForeignKey("contacts.id", ondelete="CASCADE"), primary_key=True),
    Column("length", Integer, nullable=False),
    Column("checksum", BigInteger, nullable=False),  # of the last text
    Column("repeats", Integer, nullable=False),
    Column("last_at", Moment, nullable=False),
)
