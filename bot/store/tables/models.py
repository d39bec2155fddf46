"""The models that each KVK has trained, and those that it uses."""

from sqlalchemy import Boolean, Column, Integer, LargeBinary, Table, Text

from bot.store.tables.base import Id, Moment, metadata, owner

models = Table(
    "models",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("percent", Integer, nullable=False, default=0),
    Column("created_at", Moment, nullable=False),
    Column("outcome", LargeBinary),  # none while it trains
    Column("rivals", Text),  # by part, the ids of the models that were in use when it was judged
    Column("is_trained", Boolean, nullable=False, default=False),
    Column("model", LargeBinary),
    Column("file", LargeBinary),  # the upload, and then the model file, which names no farmer
)

# For each kind and part the newest is in use, and rolling back deletes it.
activations = Table(
    "model_activations",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    owner("model_id", "models"),
    Column("kind", Text, nullable=False),
    Column("part", Text, nullable=False),
)
