"""The KVK that a conversation is with."""

from functools import cache

from sqlalchemy import Connection, bindparam, select

from bot.dialog.messages import Kvk
from bot.store import reports
from bot.store.contacts import Conversation
from bot.store.kvk_knowledge import KvkKnowledge
from bot.store.tables.staff import kvk_districts, kvks

_NAMED = select(*kvks.c["id", "name"])
_BY_ID = _NAMED.where(kvks.c.id == bindparam("key"))
_BY_DISTRICT = _NAMED.join(kvk_districts).where(kvk_districts.c.district == bindparam("key"))


class KvkFinder:
    """It remembers for one transaction only, so a change made on any server holds from the next."""

    def __init__(self, connection: Connection, knowledge: KvkKnowledge) -> None:
        self._connection = connection
        self._knowledge = knowledge
        self._load = cache(self._read)

    def find(self, conversation: Conversation, district: str, report_id: int | None) -> Kvk | None:
        origin = reports.origin(self._connection, conversation, report_id)
        return self._load(origin.kvk_id or district)

    def _read(self, key: int | str) -> Kvk | None:
        row = self._connection.execute(_BY_ID if isinstance(key, int) else _BY_DISTRICT, {"key": key}).first()
        return Kvk(row.id, row.name, self._knowledge.get(self._connection, row.id)) if row else None
