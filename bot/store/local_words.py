"""The words for crops and places that staff have added. All KVKs share them, and the first to come wins."""

from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, select

from bot.store import unheard
from bot.store.tables.hearing import local_words
from bot.wording.language import Term

FRESH_FOR_S = 3.0  # how long another server's change may go unseen


class _Held(Struct, frozen=True):
    words: Mapping[str, Term]
    until_s: float


class LocalWords:
    """Held in the process, so that a turn seldom asks the database."""

    def __init__(self) -> None:
        self._held = _Held({}, 0)

    def get(self, connection: Connection) -> Mapping[str, Term]:
        held = self._held
        if held.until_s > monotonic():
            return held.words
        rows = connection.execute(select(*local_words.c["spelling", "kind", "key"]))
        words = {spelling: Term(kind, key) for spelling, kind, key in rows}
        if self._held is held:  # or else a change has overtaken this read
            self._held = _Held(words, monotonic() + FRESH_FOR_S)
        return words

    def forget(self) -> None:
        """Call it once a change is committed."""
        self._held = _Held({}, 0)


def add(connection: Connection, kvk_id: int, spelling: str, term: Term) -> None:
    """Raises `IntegrityError` if the word is taken."""
    connection.execute(local_words.insert().values(kvk_id=kvk_id, spelling=spelling, **term._asdict()))
    unheard.forget_those_with(connection, spelling)


def listed(connection: Connection, kvk_id: int | None) -> Sequence[Row[Any]]:
    """Every KVK's for None."""
    query = select(local_words).filter_by(**_of(kvk_id))
    return connection.execute(query.order_by(local_words.c.id.desc())).all()


def remove(connection: Connection, kvk_id: int | None, word_id: int) -> str | None:
    """The word, if there was one."""
    removal = local_words.delete().filter_by(id=word_id, **_of(kvk_id))
    spelling: str | None = connection.scalar(removal.returning(local_words.c.spelling))
    return spelling


def _of(kvk_id: int | None) -> dict[str, int]:
    return {"kvk_id": kvk_id} if kvk_id else {}
