"""The KVK that a conversation is with."""

from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from bot.dialog.messages import Kvk
from bot.store import reports
from bot.store.contacts import Conversation
from bot.store.kvk_knowledge import KvkKnowledge
from bot.store.tables.staff import kvk_districts, kvks

_BY_ID = select(*kvks.c["id", "name"]).where(kvks.c.id == bindparam("kvk_id"))
_OF_DISTRICTS = select(kvk_districts.c.district, *kvks.c["id", "name"]).join_from(kvks, kvk_districts)


class KvkFinder:
    """It remembers for one transaction only, so a change made on any server holds from the next."""

    def __init__(self, connection: Connection, knowledge: KvkKnowledge) -> None:
        self._connection = connection
        self._knowledge = knowledge

    def find(self, conversation: Conversation, district: str, report_id: int | None) -> Kvk | None:
        if kvk_id := reports.origin(self._connection, conversation, report_id).kvk_id:
            named = self._connection.execute(_BY_ID, {"kvk_id": kvk_id}).first()
        else:
            named = self._by_district.get(district)
        return Kvk(named.id, named.name, self._knowledge.get(self._connection, named.id)) if named else None

    @cached_property
    def _by_district(self) -> dict[str, Row[Any]]:
        """All at once: there are few districts, and a batch of turns asks for many."""
        return {row.district: row for row in self._connection.execute(_OF_DISTRICTS)}
