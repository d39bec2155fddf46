"""An outbound SMS gateway on loopback."""

from collections import defaultdict, deque

from aiohttp import web

TOKEN = "gateway-token"


class FakeGateway:
    def __init__(self):
        self.sent = defaultdict(list)  # texts, by phone
        self.ids = []  # of every attempt
        self.trouble = defaultdict(deque)  # by phone: what the next sends meet; a status or an Event

    async def start(self):
        app = web.Application()
        app.router.add_post("/send", self._send)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/send"
        self.settings = {"sms_gateway_url": self.url, "sms_gateway_token": TOKEN}

    async def stop(self):
        await self._runner.cleanup()

    async def _send(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPUnauthorized
        body = await request.json()
        if set(body) != {"id", "to", "text"}:
            raise web.HTTPBadRequest
        self.ids.append(body["id"])
        if queue := self.trouble[body["to"]]:
            trouble = queue.popleft()
            if isinstance(trouble, int):
                return web.Response(status=trouble)
            await trouble.wait()
        self.sent[body["to"]].append(body["text"])
        return web.Response(status=202)
