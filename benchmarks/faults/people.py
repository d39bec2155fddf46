"""Farmers and a lab. Like a real channel, each repeats a request until some server has acknowledged it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

import aiohttp
from sqlalchemy import Connection

from benchmarks.faults.fakes import SMS_SECRET, TELEGRAM_SECRET, Fakes
from bot.clock import system_clock
from bot.store import accounts, accounts_tokens

DOUBLED_SHARE = 0.2
RETRY_S = 1.0


def address(farmer: int) -> str:
    """Every other farmer is on Telegram."""
    return str(100_000 + farmer) if farmer % 2 else f"+9197000{farmer:05}"


def script(farmer: int) -> list[str]:
    """A number answers whichever question is open, so one that is applied twice changes the plan."""
    card = f"ph 7.2 ec 0.3 n {200 + farmer % 300} p {8 + farmer % 20} k 300"
    language = str(1 + farmer % 3)
    plot = f"{card} clay {1 + farmer % 7} acre"
    return ["/start", language, "thanjavur", "rice", "1", "1", plot, *"11111"]


def pushed_phone(row: int) -> str:
    return f"+9198000{row:05}"


def samples(count: int) -> list[dict[str, object]]:
    same = {"village": "Orathur", "district": "thanjavur", "crop": "rice", "area_acre": 2, "p": 18, "k": 300}
    return [
        same
        | {"sample_id": f"S-{row}", "name": f"Farmer {row}", "phone": pushed_phone(row)}
        | {"ph": 6.5 + row % 100 / 100, "n": 200 + row % 300}
        for row in range(count)
    ]


def add_lab(connection: Connection) -> str:
    """A KVK, and its API key."""
    now = system_clock()
    kvk_id = accounts.add_kvk(connection, "KVK Thanjavur", now)
    accounts.set_districts(connection, kvk_id, ["thanjavur"])
    staff_id = accounts.add(connection, accounts.Account(kvk_id, "lab", "Lab", "admin", "en"), now)
    return accounts_tokens.add_key(connection, accounts_tokens.ApiKey("Lab", kvk_id, staff_id), now)


class People:
    def __init__(
        self, http: aiohttp.ClientSession, urls: Sequence[str], fakes: Fakes, random: Random
    ) -> None:
        self.answers: Counter[str] = Counter()  # by status
        self.doubled = 0
        self._http = http
        self._urls = urls
        self._fakes = fakes
        self._random = random

    async def say(self, sender: str, number: int, text: str) -> None:
        if not sender.startswith("+"):
            await self._update(int(sender), number, text=text)
            return
        body = {"id": str(number), "from": sender, "text": text}
        answer = await self._deliver("/webhooks/sms", {"Authorization": f"Bearer {SMS_SECRET}"}, body)
        self._fakes.received[sender] += answer["replies"]

    async def link(self, chat_id: int, phone: str) -> None:
        contact = {"phone_number": phone, "first_name": "Farmer", "user_id": chat_id}
        await self._update(chat_id, 0, contact=contact)

    async def upload(self, key: str, rows: int) -> None:
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": "the-sheet"}
        await self._deliver("/api/v1/reports?confirm=true", headers, samples(rows))

    async def _update(self, chat_id: int, number: int, **content: object) -> None:
        user = {"id": chat_id, "is_bot": False, "first_name": "Farmer"}
        message = {"message_id": number, "date": 1, "chat": {"id": chat_id, "type": "private"}, "from": user}
        update = {"update_id": chat_id * 100 + number, "message": message | content}
        await self._deliver(
            "/webhooks/telegram", {"X-Telegram-Bot-Api-Secret-Token": TELEGRAM_SECRET}, update
        )

    async def _deliver(self, path: str, headers: dict[str, str], body: object) -> Any:
        copies = 1 + (self._random.random() < DOUBLED_SHARE)
        self.doubled += copies - 1
        return (await asyncio.gather(*(self._post(path, headers, body) for _ in range(copies))))[0]

    async def _post(self, path: str, headers: dict[str, str], body: object) -> Any:
        while True:
            url = self._random.choice(self._urls) + path
            with suppress(aiohttp.ClientError, TimeoutError):
                async with self._http.post(url, headers=headers, json=body) as response:
                    self.answers[str(response.status)] += 1
                    if response.ok:
                        return await response.json(content_type=None)
                    if response.status < 500:
                        raise RuntimeError(f"{path} answered {response.status}: {await response.text()}")
            await asyncio.sleep(RETRY_S * self._random.uniform(0.5, 1.5))
