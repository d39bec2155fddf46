"""What a restore leaves for the next server."""

from sqlalchemy import Column, Table

from bot.store.tables.base import Id, metadata

# A row says that the jobs of a restored backup are yet to be queued.
restores = Table("restores", metadata, Column("id", Id, primary_key=True))
