"""The servers that are running on a PostgreSQL database."""

from sqlalchemy import BigInteger, Column, Table, Text

from bot.store.tables.base import Moment, metadata

servers = Table(
    "servers",
    metadata,
    Column("name", Text, primary_key=True),  # also its executor id in DBOS
    Column("beats", BigInteger, nullable=False),
    Column("try_token_hash", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
)
