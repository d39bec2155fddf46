"""This server among the others on its database: who is alive, and who does what only one may do."""

import asyncio
import logging
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, closing, suppress
from secrets import token_hex, token_urlsafe
from typing import Any

from sqlalchemy import Connection, Engine, Row, select
from sqlalchemy.exc import OperationalError

from bot.background import Background
from bot.clock import system_clock
from bot.reports.jobs import Jobs
from bot.store.accounts_tokens import digest
from bot.store.reader import Reader
from bot.store.tables.servers import servers
from bot.store.writer import Writer

log = logging.getLogger(__name__)

BEAT_S = 2.0
DEAD_AFTER_BEATS = 8

Duty = Callable[[], Coroutine[Any, Any, None]]


class Alone:
    """The one server of a SQLite file, which may take whatever is under way there to be left by a crash."""

    def __init__(self, engine: Engine, jobs: Jobs) -> None:
        self.try_token = token_urlsafe(24)
        self._jobs = jobs
        self._lock = sqlite3.connect(f"{engine.url.database}-lock", timeout=0, isolation_level=None)
        try:
            self._lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")  # ends with the process
        except sqlite3.OperationalError:
            self._lock.close()
            raise OSError("another server is using this SQLite file; several need PostgreSQL") from None

    async def opens_try(self, token: str) -> bool:
        return digest(token) == digest(self.try_token)

    async def when_eldest(self, duty: Duty) -> None:
        await duty()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with closing(self._lock):
            async with self._jobs.running("only"):
                yield


class Peers:
    """Silence is counted in our own beats, so neither a wrong clock nor an outage makes a peer look dead."""

    def __init__(self, reader: Reader, writer: Writer, jobs: Jobs) -> None:
        self.try_token = token_urlsafe(24)
        self.name = token_hex(8)
        self._reader = reader
        self._writer = writer
        self._jobs = jobs
        self._alive: Sequence[Row[Any]] = ()  # the eldest first
        self._sightings: Counter[tuple[str, int]] = Counter()  # of a name at a count of beats
        self._has_beaten = asyncio.Condition()

    async def opens_try(self, token: str) -> bool:
        """The link of any running server opens /try on them all."""
        query = select(servers.c.name).filter_by(try_token_hash=digest(token))
        return bool(await self._reader.run(lambda connection: connection.scalar(query)))

    async def when_eldest(self, duty: Duty) -> None:
        """Does the duty for as long as no older server is alive, and again whenever that is so."""
        while True:
            await self._until(lambda: self._alive[0].name == self.name)
            on_duty = Background()
            on_duty.start(duty())
            try:
                await self._until(lambda: self._alive[0].name != self.name)
            finally:
                await on_duty.stop()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._beat()  # or a peer would take our first job for an orphan
        heart = Background()
        async with self._jobs.running(self.name):
            heart.start(self._keep_beating())
            yield
            await heart.stop()
        with suppress(OperationalError):  # the others then notice our silence
            await self._writer.run(_strike_off, [self.name])

    async def _until(self, condition: Callable[[], bool]) -> None:
        async with self._has_beaten:
            await self._has_beaten.wait_for(condition)

    async def _keep_beating(self) -> None:
        while True:
            try:
                busy = await self._jobs.executors()  # first, as a server signs in before it takes a job
                await self._beat()
                await self._jobs.recover(busy - {each.name for each in self._alive})
            except Exception as error:
                self._sightings.clear()
                log.error("The heartbeat failed: %s", error)
            await asyncio.sleep(BEAT_S)

    async def _beat(self) -> None:
        silent = [name for (name, _), times in self._sightings.items() if times >= DEAD_AFTER_BEATS]
        if silent:
            log.warning("Taking over from %d silent server(s)", len(silent))
        self._alive = await self._writer.run(self._sign, silent)
        seen = ((each.name, each.beats) for each in self._alive)
        self._sightings = Counter({key: self._sightings[key] + 1 for key in seen})
        async with self._has_beaten:
            self._has_beaten.notify_all()

    def _sign(self, connection: Connection, silent: list[str]) -> Sequence[Row[Any]]:
        _strike_off(connection, silent)
        beat = servers.update().filter_by(name=self.name).values(beats=servers.c.beats + 1)
        if not connection.execute(beat).rowcount:
            # Timed under the write lock, so that a newcomer never ranks before a server that is on duty.
            row = {"name": self.name, "beats": 0, "started_at": system_clock()}
            connection.execute(servers.insert().values(**row, try_token_hash=digest(self.try_token)))
        return connection.execute(select(servers).order_by("started_at", "name")).all()


def _strike_off(connection: Connection, names: list[str]) -> None:
    if names:
        connection.execute(servers.delete().where(servers.c.name.in_(names)))
