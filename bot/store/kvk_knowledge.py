"""Each KVK's own knowledge: the shipped one with its overrides and its models, held in the process."""

from collections.abc import Callable
from functools import lru_cache, partial
from time import monotonic

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select
from sqlalchemy.exc import IntegrityError

from advisory.knowledge import Knowledge
from advisory.overrides import Overrides, applied
from advisory.training.trainers import with_model
from bot.store import models
from bot.store.tables.knowledge import kvk_overrides
from bot.store.writer import Writer

FRESH_FOR_S = 1.0  # how long another server's change may go unseen
MAX_VERSIONS_HELD = 1000


class Outdated(Exception):
    """Someone else saved after the revision that this change started from."""


class _Held(Struct, frozen=True):
    knowledge: Knowledge
    until_s: float = 0
    made_of: tuple[str, tuple[models.Active, ...]] | None = None


class KvkKnowledge:
    def __init__(self, base: Knowledge) -> None:
        self.base = base
        self._held: dict[int, _Held] = {}
        # The advice is cached by the identity of its knowledge, so equal overrides must give the same one.
        self._built = lru_cache(MAX_VERSIONS_HELD)(partial(_build, base))

    def get(self, connection: Connection, kvk_id: int | None) -> Knowledge:
        """Looks at most once a second for each KVK. A farmer with no KVK gets the shipped knowledge."""
        if kvk_id is None:
            return self.base
        held = self._held.get(kvk_id)
        if held and held.until_s > monotonic():
            return held.knowledge
        text, in_use = made_of = _latest(connection, kvk_id)[1], models.in_use(connection, kvk_id)
        if held and held.made_of == made_of:
            knowledge = held.knowledge
        else:
            knowledge = self._built(text)
            for kind, model, parts in models.loaded(connection, in_use):
                knowledge = with_model(knowledge, kind, model, parts)
        if self._held.get(kvk_id) is held:  # or else a change has overtaken this read
            self._held[kvk_id] = _Held(knowledge, monotonic() + FRESH_FOR_S, made_of)
        return knowledge

    def forget(self, kvk_id: int) -> None:
        """After a change is committed, so that the next `get` sees it."""
        self._held[kvk_id] = _Held(self.base)

    async def save(
        self,
        writer: Writer,
        kvk_id: int,
        revision: int,
        overrides: Overrides,
        audit: Callable[[Connection], None],
    ) -> None:
        """Adds the revision after `revision`, in one transaction with `audit`."""
        text = msgspec.json.encode(overrides, order="deterministic").decode()
        self._built(text)  # refuses what cannot be applied

        def add(connection: Connection) -> None:
            if _latest(connection, kvk_id)[0] != revision:
                raise Outdated
            connection.execute(
                kvk_overrides.insert().values(kvk_id=kvk_id, revision=revision + 1, overrides=text)
            )
            audit(connection)

        try:
            await writer.run(add)
        except IntegrityError:
            raise Outdated from None
        self.forget(kvk_id)


def overrides_of(connection: Connection, kvk_id: int) -> tuple[int, Overrides]:
    """With their revision, which is 0 until the first save."""
    revision, text = _latest(connection, kvk_id)
    return revision, msgspec.json.decode(text, type=Overrides)


def _latest(connection: Connection, kvk_id: int) -> tuple[int, str]:
    query = select(*kvk_overrides.c["revision", "overrides"]).filter_by(kvk_id=kvk_id)
    row = connection.execute(query.order_by(kvk_overrides.c.revision.desc()).limit(1)).first()
    return (row.revision, row.overrides) if row else (0, "{}")


def _build(base: Knowledge, text: str) -> Knowledge:
    return applied(base, msgspec.json.decode(text, type=Overrides))
