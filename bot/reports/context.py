"""What every part of the reports works with."""

from dataclasses import dataclass

import msgspec

from advisory.knowledge import Knowledge
from bot.clock import Clock
from bot.store.contacts import Channel
from bot.store.kvk_knowledge import KvkKnowledge
from bot.store.reader import Reader
from bot.store.writer import Writer

BATCH_ROWS = 250  # in one transaction, which a live turn may have to wait for
PAGE_ROWS = 50


@dataclass(frozen=True)
class Context:
    reader: Reader
    writer: Writer
    knowledge: Knowledge
    kvk_knowledge: KvkKnowledge
    clock: Clock
    channels: frozenset[Channel]  # those that a push can take


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
