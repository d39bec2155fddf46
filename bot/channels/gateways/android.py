"""SMS Gateway for Android, on the phone's own server or through its cloud."""

import hmac
from http import HTTPStatus
from typing import Annotated

from fastapi import Request
from msgspec import Struct
from pydantic import SecretStr

from bot.channels.gateway import (
    Answer,
    BaseUrl,
    DeliveryReport,
    Gateway,
    Options,
    Received,
    basic_auth,
    needs,
    reveal,
)
from bot.channels.guards import read_json, require_signature
from bot.sending import Failure, Outgoing

EVENTS = ("sms:received", "sms:delivered", "sms:failed")


class AndroidOptions(Options):
    android_user: str | None = None
    android_password: SecretStr | None = None
    android_url: Annotated[BaseUrl | None, needs("android_user", "android_password")] = None
    android_secret: Annotated[SecretStr | None, needs("android_url")] = None


class Payload(Struct, frozen=True, rename="camel"):
    message_id: str = ""
    message: str = ""
    sender: str | None = None
    phone_number: str | None = None  # the sender, in older versions
    recipient: str | None = None
    received_at: str = ""
    reason: str | None = None


class Event(Struct, frozen=True, rename="camel"):
    event: str
    device_id: str | None = None
    payload: Payload = Payload()


class Android(Gateway[AndroidOptions]):
    name = "android"
    options_type = AndroidOptions
    replies_inline = "never"

    @property
    def receives(self) -> bool:
        return bool(self.options.android_secret)

    @property
    def sends(self) -> bool:
        return bool(self.options.android_url)

    async def read(self, request: Request) -> Received | DeliveryReport | None:
        """The timestamp's age is not checked: a phone's clock drifts, and a replay takes no effect."""
        signed = await request.body() + request.headers.get("x-timestamp", "").encode()
        expected = hmac.digest(reveal(self.options.android_secret).encode(), signed, "sha256").hex()
        require_signature(request.headers.get("x-signature"), expected)
        event = await read_json(request, Event)
        sms = event.payload
        match event.event:
            case "sms:received":  # one SMS can come under two event ids, and its own id is a short hash
                key = f"{event.device_id}:{sms.message_id}:{sms.received_at}"
                return Received(key, sms.sender or sms.phone_number or "", sms.message, sms.recipient)
            case "sms:delivered":
                return DeliveryReport(sms.message_id, "delivered")
            case "sms:failed":
                return DeliveryReport(sms.message_id, "failed", sms.reason or "")
        return None

    async def send(self, sms: Outgoing) -> Failure | None:
        body = {
            "id": sms.id,
            "textMessage": {"text": sms.reply.text},
            "phoneNumbers": [sms.to.address],
            "withDeliveryReport": True,
            "priority": int(sms.live),
        }
        answer = await self._call("POST", "/messages", body)
        return None if answer.status == HTTPStatus.CONFLICT else answer.failure  # it has this id already

    async def probe(self) -> str | None:
        answer = await self._call("GET", "/webhooks")
        if answer.failure:
            return answer.failure.reason
        missing = [event for event in EVENTS if event.encode() not in answer.body]
        return f"The phone has no webhook for {', '.join(missing)}" if missing and self.receives else None

    async def _call(self, method: str, path: str, body: object = None) -> Answer:
        options = self.options
        headers = basic_auth(options.android_user, options.android_password)
        return await self.call(method, f"{options.android_url}{path}", json=body, headers=headers)
