"""The schema. A change here needs a migration in migrations/versions."""

from bot.store.tables import (
    followups,
    hearing,
    knowledge,
    models,
    operations,
    reports,
    sending,
    servers,
    staff,
)
from bot.store.tables.base import Id, Moment, metadata
from bot.store.tables.chat import advice, cards, contacts, dialogs, farmers, fields, inbox, outbox

__all__ = [
    "Id", "Moment", "advice", "cards", "contacts", "dialogs", "farmers", "fields", "followups", "hearing",
    "inbox", "knowledge", "metadata", "models", "operations", "outbox", "reports", "sending", "servers",
    "staff",
]  # fmt: skip
