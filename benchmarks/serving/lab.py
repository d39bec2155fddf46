"""A KVK, and its lab's calls to the API."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp

from benchmarks.faults.people import add_lab
from benchmarks.serving.process import database_url
from bot.store.database import open_database

POLL_S = 5  # as often as the desk's page refreshes


def open_lab(folder: Path) -> str:
    """Makes a database with KVK 1 in Thanjavur and its staff member 1, and gives their API key."""
    engine = open_database(database_url(folder))
    with engine.begin() as connection:
        key = add_lab(connection)
    engine.dispose()
    return key


@asynccontextmanager
async def api(port: int, key: str) -> AsyncIterator[aiohttp.ClientSession]:
    base, bearer = f"http://127.0.0.1:{port}/api/v1/", {"Authorization": f"Bearer {key}"}
    async with aiohttp.ClientSession(base, headers=bearer, raise_for_status=True) as session:
        yield session


async def send_sheet(session: aiohttp.ClientSession, sheet: Path) -> int:
    """Uploads and confirms it, and waits until every row is a report. Gives their number."""
    form = aiohttp.FormData()
    form.add_field("file", sheet.read_bytes(), filename=sheet.name)
    upload = await (await session.post("reports?confirm=true", data=form)).json()
    while upload["status"] in ("reading", "sending"):
        await asyncio.sleep(POLL_S)
        upload = await (await session.get(f"reports/{upload['id']}")).json()
    if upload["status"] != "confirmed":
        raise RuntimeError(f"The sheet was not taken: {upload['status']} {upload['queries']}")
    return int(upload["verdicts"]["filed"])
