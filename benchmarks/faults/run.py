"""One run: dialogs and a push, while the servers are killed."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import aiohttp
from msgspec import Struct
from sqlalchemy import Connection, Executable, func, select

from benchmarks.faults import people
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.fakes import Fakes
from benchmarks.faults.process import Haste, ServerProcess
from bot.store import database
from bot.store.outbox import PICTURE
from bot.store.reader import Reader
from bot.store.tables import advice, contacts, farmers, fields, inbox, outbox
from bot.store.tables.reports import reports, uploads

LINKED_EVERY = 10  # of those pushed to, one in so many has Telegram
STAGE_S = 2.0  # the messages of a stage leave within this time, and the kill comes among them
POSTGRES_DOWN_S = 2.0


class Load(Struct, frozen=True):
    farmers: int
    pushes: int
    kills: int = 0
    trouble_factor: float = 0
    haste: Haste = "none"
    limit_s: float = 1200


class Outcome(Struct, frozen=True):
    """Each mapping is by chat or phone."""

    taken: dict[str, list[str]]  # the messages that took effect
    plans: dict[str, list[str]]
    received: dict[str, list[str]]
    reports: int
    given_up: dict[str, list[str]]  # the status of each send that the database shows as not sent
    answers: dict[str, int]
    troubles: dict[str, int]
    doubled: int
    seconds: float


async def run(load: Load, servers: int = 1, cluster: Cluster | None = None, seed: int = 0) -> Outcome:
    """On SQLite, unless it is given a cluster."""
    random, started_s = Random(seed), time.monotonic()
    fakes = Fakes(random, load.trouble_factor)
    async with AsyncExitStack() as stack, asyncio.timeout(load.limit_s):
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="bhumitra-faults-")))
        url = stack.enter_context(cluster.database()) if cluster else f"sqlite:///{folder}/bhumitra.db"
        settings = await stack.enter_async_context(fakes.running()) | {"database_url": url}
        fleet = [ServerProcess(settings, folder, load.haste) for _ in range(servers)]
        for server in fleet:
            stack.push_async_callback(server.kill)
        await asyncio.gather(*(server.start() for server in fleet))
        engine = database.connect(url)
        stack.callback(engine.dispose)
        with engine.begin() as connection:
            key = people.add_lab(connection)
        http = await stack.enter_async_context(aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(60)))
        crowd = people.People(http, [server.url for server in fleet], fakes, random)
        linked = range(0, load.pushes, LINKED_EVERY)
        await asyncio.gather(*(crowd.link(900_000 + row, people.pushed_phone(row)) for row in linked))

        stages = [asyncio.Event() for _ in range(load.kills + 1)]
        async with asyncio.TaskGroup() as group:
            group.create_task(crowd.upload(key, load.pushes))
            for farmer in range(load.farmers):
                group.create_task(_talk(crowd, farmer, stages, random))
            await _wreck(fleet, cluster, stages, random)
        reader = Reader(engine)
        while await reader.run(_is_busy):
            await asyncio.sleep(0.5)
        with reader.connect() as connection:
            return _outcome(connection, fakes, crowd, time.monotonic() - started_s)


async def _talk(crowd: people.People, farmer: int, stages: list[asyncio.Event], random: Random) -> None:
    lines = people.script(farmer)
    moments = sorted(random.uniform(0, len(stages)) for _ in lines)
    for number, (line, moment) in enumerate(zip(lines, moments, strict=True)):
        if not (stage := stages[int(moment)]).is_set():
            await stage.wait()
            await asyncio.sleep(moment % 1 * STAGE_S)
        await crowd.say(people.address(farmer), number, line)


async def _wreck(
    fleet: list[ServerProcess], cluster: Cluster | None, stages: list[asyncio.Event], random: Random
) -> None:
    for number, stage in enumerate(stages[:-1]):
        stage.set()
        await asyncio.sleep(random.uniform(0.4, 1) * STAGE_S)
        victim = random.choice(fleet)
        await victim.kill()
        if cluster and number == len(stages) // 2 - 1:
            await asyncio.to_thread(cluster.stop)
            try:
                await asyncio.sleep(POSTGRES_DOWN_S)
            finally:
                await asyncio.to_thread(cluster.start)
        await victim.start()
    stages[-1].set()


def _is_busy(connection: Connection) -> bool:
    unfinished = (
        select(uploads.c.id).where(uploads.c.status.in_(("reading", "sending"))),
        select(reports.c.id).where(reports.c.due_at.is_not(None)),
        select(outbox.c.id).where(outbox.c.due_at.is_not(None), outbox.c.priority != PICTURE),
    )
    return any(connection.scalar(query.limit(1)) for query in unfinished)


def _outcome(connection: Connection, fakes: Fakes, crowd: people.People, seconds: float) -> Outcome:
    def by_address(query: Executable) -> dict[str, list[str]]:
        found = defaultdict(list)
        for address, value in connection.execute(query):
            found[address].append(value)
        return dict(found)

    to = func.coalesce(contacts.c.address, reports.c.phone)
    chat = (contacts.c.phone == reports.c.phone) & (contacts.c.channel == reports.c.channel)
    advised = advice.join(fields).join(farmers).join(contacts)
    letters = select(contacts.c.address, outbox.c.status).join(outbox).where(outbox.c.priority != PICTURE)
    pushes = select(to, reports.c.status).outerjoin_from(reports, contacts, chat)
    unsent = letters.where(outbox.c.status != "sent").union_all(pushes.where(reports.c.status != "sent"))
    return Outcome(
        by_address(select(contacts.c.address, inbox.c.message).join(inbox).order_by(inbox.c.created_at)),
        by_address(select(contacts.c.address, advice.c.given).select_from(advised).order_by(advice.c.id)),
        dict(fakes.received),
        connection.execute(select(func.count(reports.c.id))).scalar_one(),
        by_address(unsent),
        dict(crowd.answers),
        dict(fakes.troubles),
        crowd.doubled,
        seconds,
    )
