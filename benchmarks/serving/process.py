"""Bhumitra or a peer, as a process of its own that knows no Telegram but the fake."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

from benchmarks.faults.cluster import free_port
from benchmarks.timing import BHUMITRA

TOKEN, SECRET = "123456:benchmark", "a-secret-for-the-benchmark"
WEBHOOK = "/webhooks/telegram"
START_TIMEOUT_S = 120


def database_url(folder: Path) -> str:
    return f"sqlite:///{folder / 'bhumitra.db'}"


def bhumitra(folder: Path, telegram_url: str) -> AbstractAsyncContextManager[int]:
    """Everything but its addresses and secrets is as by default."""
    settings = {
        "database_url": database_url(folder),
        "public_url": "https://kvk.example",
        "telegram_token": TOKEN,
        "telegram_secret": SECRET,
        "telegram_api_url": telegram_url,
        "sms_secret": SECRET,
    }
    variables = {f"BHUMITRA_{name.upper()}": value for name, value in settings.items()}
    return _running([BHUMITRA, "serve", "--port"], folder, variables)


def peer(module: str, telegram_url: str) -> AbstractAsyncContextManager[int]:
    command = [sys.executable, "-m", f"benchmarks.serving.{module}", telegram_url]
    return _running(command, Path(__file__).parents[2], {})


@asynccontextmanager
async def _running(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]
) -> AsyncIterator[int]:
    """Adds a port to the command, and gives it once the process listens there."""
    port = free_port()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BHUMITRA_")}
    process = await asyncio.create_subprocess_exec(
        *command, str(port), cwd=folder, env={**inherited, **variables}, stdout=asyncio.subprocess.DEVNULL
    )
    try:
        async with asyncio.timeout(START_TIMEOUT_S):
            while not await _listens(port):
                if process.returncode is not None:
                    raise RuntimeError(f"{command} did not start")
                await asyncio.sleep(0.1)
        yield port
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()


async def _listens(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True
