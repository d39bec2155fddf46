"""Long work, on DBOS in our own database. A job is queued in the transaction that calls for it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from dbos import DBOS, DBOSClient, EnqueueOptions
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError

from bot.background import Background

log = logging.getLogger(__name__)

APPLICATION_VERSION = "1"  # fixed, or an upgrade would strand the jobs under way
QUEUES = ("small", "large")  # so that a walk-in farmer never waits behind a district's sheet
TRAINING = "training"  # minutes of work, which no sheet should wait behind
TIMED = "timed"
ATTEMPTS = 5
CONNECTIONS = 5
OUTAGE_PAUSE_S = 1.0

Job = Callable[[int], Coroutine[Any, Any, None]]


class Jobs:
    """A job takes a row's id or a day's number. It may start again at any point, so rows hold its progress.

    DBOS is one to a process, and so is a running `Jobs`.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._jobs: dict[str, tuple[Job, Job]] = {}
        self._running = Background()
        self._stopping = False

    def register(self, name: str, job: Job, give_up: Job) -> None:
        self._jobs[name] = job, give_up

    def enqueue(self, connection: Connection, name: str, row_id: int, *, large: bool) -> None:
        self.enqueue_on(connection, QUEUES[large], name, row_id)

    def enqueue_on(self, connection: Connection, queue: str, name: str, row_id: int) -> None:
        self._client.enqueue_in_transaction(
            connection,
            {"workflow_name": name, "queue_name": queue, "app_version": APPLICATION_VERSION},
            row_id,
        )

    def schedule(self, connection: Connection, name: str, key: int, delay: timedelta) -> None:
        """It holds no thread while it waits, and a key that already waits is not added again."""
        options: EnqueueOptions = {
            "workflow_name": name,
            "workflow_id": f"{name}-{key}",
            "queue_name": TIMED,
            "app_version": APPLICATION_VERSION,
            "delay_seconds": max(delay.total_seconds(), 0),
        }
        self._client.enqueue_in_transaction(connection, options, key)

    def wake(self) -> None:
        """After the commit, to save the wait for the next poll."""
        for queue in (*QUEUES, TRAINING):
            DBOS.wake_queue(queue)

    async def executors(self) -> set[str]:
        """The servers, living or dead, that have a job under way."""
        pending = await asyncio.to_thread(
            DBOS.list_workflows, status="PENDING", load_input=False, load_output=False
        )
        return {each.executor_id for each in pending if each.executor_id}

    async def recover(self, dead: set[str]) -> None:
        """Queues their jobs again: once, however many servers ask."""
        if dead:
            await asyncio.to_thread(DBOS.recover_workflows, list(dead))

    @asynccontextmanager
    async def running(self, executor_id: str) -> AsyncIterator[None]:
        self._loop = asyncio.get_running_loop()
        try:
            await asyncio.to_thread(self._launch, executor_id)
            yield
        finally:
            self._stopping = True
            await self._running.stop()
            await asyncio.to_thread(DBOS.destroy, destroy_registry=True)

    def _launch(self, executor_id: str) -> None:
        url = self._engine.url.render_as_string(hide_password=False)
        DBOS(
            config={
                "name": "bhumitra",
                "system_database_url": url,
                "application_version": APPLICATION_VERSION,
                "executor_id": executor_id,
                "run_migrations": False,  # done below, since the queues must be there at the launch
                "use_listen_notify": False,  # no job waits for a message
                "sys_db_pool_size": CONNECTIONS,
                "log_level": "WARNING",
                "notification_listener_polling_interval_sec": 0.1,  # a shutdown waits for it
            }
        )
        for name, (job, give_up) in self._jobs.items():
            self._define(name, job, give_up)
        DBOS.migrate(url)
        self._client = DBOSClient(system_database_engine=self._engine)
        for queue in (*QUEUES, TRAINING, TIMED):
            self._client.register_queue(queue, worker_concurrency=1)
        DBOS.launch()

    def _define(self, name: str, job: Job, give_up: Job) -> None:
        @DBOS.step(name=f"{name}_step", retries_allowed=True, max_attempts=ATTEMPTS)
        def attempt(row_id: int) -> None:
            self._on_loop(_outlasting_outages(job, row_id))

        @DBOS.workflow(name=name)
        def workflow(row_id: int) -> None:
            try:
                attempt(row_id)
            except Exception:
                log.exception("The job %s failed for row %d", name, row_id)
                self._on_loop(_outlasting_outages(give_up, row_id))
            DBOS.run_step({"name": "purge"}, _purge_finished)

    def _on_loop(self, work: Coroutine[Any, Any, None]) -> None:
        """Jobs write through the one writer, where they queue with live turns and cannot lock them out."""

        async def watched() -> bool:
            if self._stopping:
                work.close()
                return False
            task = self._running.start(work)
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()  # raises the job's error
            return not task.cancelled()

        if not asyncio.run_coroutine_threadsafe(watched(), self._loop).result():
            raise SystemExit  # ends this thread, and leaves the job for the next start


async def _outlasting_outages(job: Job, row_id: int) -> None:
    """A full disk or a database that is down is no fault of the job, and costs it no attempt."""
    while True:
        try:
            return await job(row_id)
        except OperationalError as error:
            log.warning("A job waits for the database: %s", error.orig)
        await asyncio.sleep(OUTAGE_PAUSE_S)


def _purge_finished() -> None:
    finished = DBOS.list_workflows(status=["SUCCESS", "ERROR"], load_input=False, load_output=False)
    DBOS.delete_workflows([each.workflow_id for each in finished])
