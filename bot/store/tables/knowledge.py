"""What each KVK has changed in the shipped knowledge."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from bot.store.tables.base import Id, metadata

kvk_overrides = Table(
    "kvk_overrides",
    metadata,
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, primary_key=True),  # the highest is in force
    Column("overrides", Text, nullable=False),
)
