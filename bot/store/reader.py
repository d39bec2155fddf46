"""Reads that take no write lock and leave the event loop free."""

from collections.abc import Callable
from typing import Concatenate

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection, Engine

from bot.store.writer import Arguments, Result


class Reader:
    def __init__(self, engine: Engine) -> None:
        self.connect = engine.execution_options(reading=True).connect

    async def run(
        self,
        query: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """On the web server's threads, so that slow pages cannot use up the writer's."""

        def read() -> Result:
            with self.connect() as connection:
                return query(connection, *args, **kwargs)

        return await run_in_threadpool(read)
