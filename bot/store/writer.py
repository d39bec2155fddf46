"""A server's writer. Whatever waits while a commit reaches the disk goes into the next commit together."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import Struct
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError

MAX_BATCH = 64  # of a few rows each, which keeps a transaction short

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Work = Callable[[Connection, list[Item]], Sequence[Result]]
Rescue = Callable[[Connection, Item, Exception], Result]


class _Job(Struct, frozen=True):
    work: Work[Any, Any]
    rescue: Rescue[Any, Any] | None


class _Waiting(Struct, frozen=True):
    job: _Job
    item: Any
    contact: str | None
    future: asyncio.Future[Any]


class Writer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_shared = engine.dialect.name == "postgresql"
        self._waiting: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None

    def write(
        self,
        work: Work[Item, Result],
        item: Item,
        rescue: Rescue[Item, Result] | None = None,
        contact: str | None = None,
    ) -> asyncio.Future[Result]:
        """The item's result, once it is committed.

        `work` gets the waiting items in order and returns a result for each. It may be rolled back and run
        again, so it must touch nothing but the database. An item that fails alone goes to `rescue`.
        `OperationalError` (a full disk, a lost connection) is no item's fault, and fails them all.

        An item that concerns one `contact` gives its address, and other servers then write beside it.
        """
        future = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(_Job(work, rescue), item, contact, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return future

    async def run(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """`write`, for work that gains nothing from a batch."""
        result: Result = await self.write(_call_each, lambda connection: work(connection, *args, **kwargs))
        return result

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._engine.dispose()

    async def _drain(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_BATCH))]
            try:
                results = await asyncio.to_thread(self._commit, batch)
            except Exception as error:
                results = [(waiting, error) for waiting in batch]
            for waiting, result in results:
                if waiting.future.cancelled():
                    continue
                if isinstance(result, Exception):
                    waiting.future.set_exception(result)
                else:
                    waiting.future.set_result(result)

    def _commit(self, batch: list[_Waiting]) -> list[tuple[_Waiting, Any]]:
        with self._engine.connect() as connection:
            if self._is_shared and all(waiting.contact for waiting in batch):
                connection.execution_options(contacts=[waiting.contact for waiting in batch])
                try:
                    results = _by_job(batch, lambda job, items: job.work(connection, items))
                except Exception:  # it may have met another server on a common row, so it goes again alone
                    connection.rollback()
                    connection.execution_options(contacts=None)
                else:
                    connection.commit()
                    return results
            with connection.begin():
                return _by_job(batch, partial(_run, connection))


def _by_job(
    batch: list[_Waiting], run: Callable[[_Job, list[Any]], Sequence[Any]]
) -> list[tuple[_Waiting, Any]]:
    groups = defaultdict(list)
    for waiting in batch:
        groups[waiting.job].append(waiting)
    results: list[tuple[_Waiting, Any]] = []
    for job, group in groups.items():
        results += zip(group, run(job, [each.item for each in group]), strict=True)
    return results


def _call_each(connection: Connection, calls: list[Callable[[Connection], Any]]) -> list[Any]:
    return [call(connection) for call in calls]


def _run(connection: Connection, job: _Job, items: list[Any]) -> list[Any]:
    """A result or an exception for each item. A failure is halved until its item stands alone."""
    try:
        with connection.begin_nested():
            return list(job.work(connection, items))
    except OperationalError:
        raise
    except Exception as error:
        failure = error
    if half := len(items) // 2:
        return _run(connection, job, items[:half]) + _run(connection, job, items[half:])
    if rescue := job.rescue:
        return _run(connection, _Job(lambda within, _: [rescue(within, items[0], failure)], None), items)
    return [failure]
