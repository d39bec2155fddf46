"""Prometheus metrics. A turn adds to one histogram; all else is read from the database when it is scraped."""

from collections.abc import Awaitable, Iterator
from datetime import datetime
from time import perf_counter
from typing import TypeVar

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection, Table, func, select
from sqlalchemy.exc import SQLAlchemyError

from bot.channels.guards import require_bearer
from bot.clock import Clock
from bot.store.reader import Reader
from bot.store.tables import inbox, outbox
from bot.store.tables.followups import followups
from bot.store.tables.reports import reports
from bot.turn import Incoming, Turn, Turns

BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
RECENT_REPLIES = 10_000  # so that a scrape never reads the whole outbox
QUEUES = {"replies": outbox, "reports": reports, "followups": followups}

Result = TypeVar("Result")


def backlog(connection: Connection, queue: Table, now: datetime) -> tuple[int, float]:
    """How many wait, and for how many seconds the oldest has. A reply's wait includes its retries."""
    since = queue.c.created_at if queue is outbox else queue.c.due_at
    query = select(func.count(), func.min(since)).where(queue.c.due_at.is_not(None))
    waiting, oldest = connection.execute(query).one()
    return waiting, max((now - oldest).total_seconds(), 0) if oldest else 0


class Metrics:
    def __init__(self, reader: Reader, clock: Clock, token: str) -> None:
        self._token = token
        self._registry = registry = CollectorRegistry()
        self._turns = Histogram(
            "bhumitra_turn_seconds",
            "From a message's arrival to its commit.",
            ["channel"],
            buckets=BUCKETS_S,
            registry=registry,
        )
        self._refused = Counter(
            "bhumitra_turns_refused", "Messages that could not be stored.", ["channel"], registry=registry
        )
        registry.register(_Stored(reader, clock))
        ProcessCollector(registry=registry)

    async def page(self, request: Request) -> Response:
        require_bearer(request, self._token)
        text = await run_in_threadpool(generate_latest, self._registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def timed(self, messages: list[Incoming], turns: Awaitable[Result]) -> Result:
        started = perf_counter()
        try:
            result = await turns
        except Exception:
            for each in messages:
                self._refused.labels(each.sender.channel).inc()
            raise
        for each in messages:
            self._turns.labels(each.sender.channel).observe(perf_counter() - started)
        return result


class TimedTurns(Turns):
    metrics: Metrics | None = None

    async def take(self, incoming: Incoming) -> Turn:
        turn = super().take(incoming)
        return await (self.metrics.timed([incoming], turn) if self.metrics else turn)

    async def take_each(self, batch: list[Incoming]) -> list[Turn]:
        turns = super().take_each(batch)
        return await (self.metrics.timed(batch, turns) if self.metrics else turns)


class _Stored(Collector):
    def __init__(self, reader: Reader, clock: Clock) -> None:
        self._reader = reader
        self._clock = clock

    def collect(self) -> Iterator[Metric]:
        try:
            with self._reader.connect() as connection:
                gauges = list(self._gauges(connection))
        except SQLAlchemyError:
            gauges = []
        yield GaugeMetricFamily("bhumitra_database_up", "Whether it can be read.", bool(gauges))
        yield from gauges

    def _gauges(self, connection: Connection) -> Iterator[Metric]:
        queues = {name: backlog(connection, queue, self._clock()) for name, queue in QUEUES.items()}
        yield _gauge("backlog", "Messages that wait.", "queue", {at: each[0] for at, each in queues.items()})
        yield _gauge(
            "backlog_seconds", "The longest wait.", "queue", {at: each[1] for at, each in queues.items()}
        )
        recent = select(outbox.c.status).order_by(outbox.c.id.desc()).limit(RECENT_REPLIES).subquery()
        for name, about, status in (
            ("recent_replies", f"The last {RECENT_REPLIES} replies.", recent.c.status),
            ("reports", "Confirmed reports.", reports.c.status),
        ):
            counts = dict(connection.execute(select(status, func.count()).group_by(status)).all())
            yield _gauge(name, about, "status", {"failed": 0, **counts})
        set_aside = connection.scalar(select(func.count()).where(inbox.c.error.is_not(None)))
        yield GaugeMetricFamily("bhumitra_set_aside", "Messages that made the dialog fail.", set_aside)


def _gauge(name: str, about: str, label: str, values: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"bhumitra_{name}", about, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
