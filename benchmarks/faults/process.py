"""A server as a process of its own, which can be killed and started again on the same port."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from benchmarks.faults.cluster import free_port

START_TIMEOUT_S = 120


class ServerProcess:
    def __init__(self, settings: Mapping[str, str], folder: Path, *, hurry: bool) -> None:
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.log = folder / f"server-{self._port}.log"
        self.process: asyncio.subprocess.Process | None = None
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("BHUMITRA_")},
            **{f"BHUMITRA_{name.upper()}": value for name, value in settings.items()},
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "HURRY": "yes" if hurry else "",
        }

    async def start(self) -> None:
        with self.log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "benchmarks.faults.serve", "serve", "--port", str(self._port)),
                cwd=self.log.parent,
                env=self._environment,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        assert self.process.stdout
        try:
            async with asyncio.timeout(START_TIMEOUT_S):
                self.welcome = (await self.process.stdout.readuntil(b"Database")).decode()
        except asyncio.IncompleteReadError:
            raise RuntimeError(f"The server did not start: {self.log.read_text()[-2000:]}") from None

    async def kill(self) -> None:
        """`kill -9`, with the workers that it has started."""
        if process := self.process:
            self.process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()
