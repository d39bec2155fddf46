"""The sending side of the Android gateway and of Twilio, on loopback. Each refuses what the real one does."""

import hmac
import json
from base64 import b64encode
from collections import deque

from aiohttp import web

OUR_NUMBER = "+919800000000"


class FakeVendors:
    def __init__(self):
        self.phone = {}  # the bodies that the phone took, by id
        self.twilio = []  # the forms that Twilio took
        self.hooks = ["sms:received", "sms:delivered", "sms:failed"]
        self.opted_out = set()
        self.lost_answers = deque()  # for each: a send is taken, and its connection dropped
        self.attempts = 0

    async def start(self):
        app = web.Application()
        app.router.add_post("/messages", self._phone_send)
        app.router.add_get("/webhooks", self._phone_hooks)
        app.router.add_post("/2010-04-01/Accounts/AC1/Messages.json", self._twilio_send)
        app.router.add_get("/2010-04-01/Accounts/AC1.json", self._twilio_account)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.android_settings = {
            "android_url": url,
            "android_user": "sms",
            "android_password": "phone-password",
            "android_secret": "test-key",
        }
        self.twilio_settings = {
            "twilio_api_url": url,
            "twilio_sid": "AC1",
            "twilio_token": "test-token",
            "sms_number": OUR_NUMBER,
        }

    async def stop(self):
        await self._runner.cleanup()

    def phone_texts(self):
        return [body["textMessage"]["text"] for body in self.phone.values()]

    async def _phone_send(self, request):
        _require(request, "sms:phone-password")
        body = await request.json()
        self.attempts += 1
        if len(body["id"]) > 36:
            raise web.HTTPBadRequest
        if body["id"] in self.phone:
            raise web.HTTPConflict
        self.phone[body["id"]] = body
        return self._answer(request, {"id": body["id"]}, 202)

    async def _phone_hooks(self, request):
        _require(request, "sms:phone-password")
        return web.json_response([{"id": event, "event": event} for event in self.hooks])

    async def _twilio_send(self, request):
        _require(request, "AC1:test-token")
        form = dict(await request.post())
        self.attempts += 1
        if form["To"] in self.opted_out:
            return web.json_response({"code": 21610, "message": f"{form['To']} unsubscribed"}, status=400)
        self.twilio.append(form)
        return self._answer(request, {"sid": f"SM{len(self.twilio)}"}, 201)

    async def _twilio_account(self, request):
        _require(request, "AC1:test-token")
        return web.json_response({"status": "active"})

    def _answer(self, request, body, status):
        if self.lost_answers and self.lost_answers.popleft():
            request.transport.abort()
        return web.json_response(body, status=status)


def _require(request, login):
    if request.headers.get("Authorization") != "Basic " + b64encode(login.encode()).decode():
        raise web.HTTPUnauthorized


async def android_event(bot, event, outer_id="e1", **payload):
    body = json.dumps({"id": outer_id, "deviceId": "d1", "event": event, "payload": payload}).encode()
    signature = hmac.digest(b"test-key", body + b"1700000000", "sha256").hex()
    headers = {"X-Signature": signature, "X-Timestamp": "1700000000"}
    assert (await bot.post("/webhooks/sms/android", headers, data=body)).status == 200


async def twilio_call(bot, path="/webhooks/sms/twilio", origin="https://kvk.example", **form):
    signed = origin + path + "".join(name + form[name] for name in sorted(form))
    signature = b64encode(hmac.digest(b"test-token", signed.encode(), "sha1")).decode()
    return await bot.post(path, {"X-Twilio-Signature": signature}, data=form)
