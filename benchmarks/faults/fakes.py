"""Telegram and an SMS gateway on loopback, which answer a share of the sends with 429, 500 or nothing."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from random import Random

from aiohttp import web

TELEGRAM_SECRET, SMS_SECRET = "telegram-secret", "sms-secret"
TROUBLES = {"429": 0.02, "500": 0.02, "silence after delivering": 0.005, "silence": 0.005}


class Fakes:
    def __init__(self, random: Random, trouble_factor: float) -> None:
        self.received: defaultdict[str, list[str]] = defaultdict(list)  # texts, by chat or phone
        self.troubles: Counter[str] = Counter()
        self._random = random
        self._chances = {name: chance * trouble_factor for name, chance in TROUBLES.items()}
        self._chances["none"] = 1 - sum(self._chances.values())

    @asynccontextmanager
    async def running(self) -> AsyncIterator[dict[str, str]]:
        """Gives the settings that lead a server here."""
        app = web.Application(client_max_size=10 * 2**20)
        app.router.add_post("/bot{token}/{method}", self._telegram)
        app.router.add_post("/send", self._sms)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield {
                "public_url": "https://kvk.example",
                "telegram_api_url": url,
                "telegram_token": "7000000001:fake",
                "telegram_secret": TELEGRAM_SECRET,
                "sms_gateway_url": f"{url}/send",
                "sms_secret": SMS_SECRET,
            }
        finally:
            await runner.cleanup()

    async def _telegram(self, request: web.Request) -> web.Response:
        method, form = request.match_info["method"], await request.post()
        if (
            method == "sendMessage"
            and (refusal := await self._take(str(form["chat_id"]), str(form["text"]))) is not None
        ):
            return refusal
        sent = {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}}
        me = {"id": 7000000001, "is_bot": True, "first_name": "Bhumitra", "username": "bhumitra_bot"}
        results = {"getMe": me, "sendMessage": sent, "sendPhoto": sent}
        return web.json_response({"ok": True, "result": results.get(method, True)})

    async def _sms(self, request: web.Request) -> web.Response:
        """It does not drop an id that it has seen, so every repeat shows."""
        body = await request.json()
        refusal = await self._take(body["to"], body["text"])
        return web.Response(status=202) if refusal is None else refusal

    async def _take(self, to: str, text: str) -> web.Response | None:
        (trouble,) = self._random.choices(list(self._chances), list(self._chances.values()))
        self.troubles[trouble] += 1
        if trouble.isdigit():
            body = {"ok": False, "error_code": int(trouble), "description": "Trouble"}
            if trouble == "429":
                body["parameters"] = {"retry_after": 1}
            return web.json_response(body, status=int(trouble), headers={"Retry-After": "1"})
        if trouble != "silence":
            self.received[to].append(text)
        if trouble != "none":
            await asyncio.Event().wait()  # until the caller hangs up
        return None
