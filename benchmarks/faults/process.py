"""`bhumitra serve` as a process of its own, which can be killed and started again on the same port."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import time, timedelta
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Literal

from benchmarks.faults.cluster import free_port
from bot import peers, sending
from bot.cli import app
from bot.reports import pusher
from bot.store import outbox

START_TIMEOUT_S = 120

Haste = Literal["none", "pushes", "pushes and time limits"]


class ServerProcess:
    """Each start is forked from a process that has done the imports, which take most of a start's time."""

    def __init__(self, settings: Mapping[str, str], folder: Path, haste: Haste) -> None:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = folder / f"server-{port}.log"
        self.process: BaseProcess | None = None
        self._arguments = dict(settings), port, self.log, haste

    async def start(self) -> None:
        printed = self.log.with_suffix(".out")
        printed.write_text("")
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "bot.server"])
        self.process = process = context.Process(target=_serve, args=self._arguments)
        await asyncio.to_thread(process.start)
        async with asyncio.timeout(START_TIMEOUT_S):
            while "Database" not in (welcome := printed.read_text()):
                if not process.is_alive():
                    raise RuntimeError(f"The server did not start: {self.log.read_text()[-2000:]}")
                await asyncio.sleep(0.05)
        self.welcome = welcome

    async def kill(self) -> None:
        """`kill -9`, with the workers that it has started."""
        if (process := self.process) and process.pid:
            self.process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()  # it may not have its group yet
            await asyncio.to_thread(process.join)


def _serve(settings: dict[str, str], port: int, log: Path, haste: Haste) -> None:
    os.setsid()
    os.chdir(log.parent)
    with log.with_suffix(".out").open("w") as printed, log.open("a") as logged:
        os.dup2(printed.fileno(), sys.stdout.fileno())
        os.dup2(logged.fileno(), sys.stderr.fileno())
    for name in [name for name in os.environ if name.startswith("BHUMITRA_")]:
        del os.environ[name]
    os.environ.update({f"BHUMITRA_{name.upper()}": value for name, value in settings.items()})
    pusher.OPENS, pusher.CLOSES = time.min, time.max
    if haste != "none":
        pusher.PUSHES_PER_ROUND = 50
    if haste == "pushes and time limits":
        outbox.LEASE = vars(pusher)["LEASE"] = timedelta(seconds=5)
        sending.TIMEOUT_S, peers.BEAT_S = 2, 0.4
    app(["serve", "--port", str(port)])
