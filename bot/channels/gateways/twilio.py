"""Twilio's Programmable Messaging."""

import hmac
import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from fastapi import HTTPException, Request, Response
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
from bot.channels.guards import require_signature
from bot.sending import Failure, Outgoing

OPTED_OUT = "21610"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class TwilioOptions(Options):
    twilio_token: Annotated[SecretStr | None, needs("public_url")] = None
    twilio_sid: Annotated[str | None, needs("twilio_token", "sms_number")] = None
    twilio_api_url: BaseUrl = "https://api.twilio.com"


def signature(token: str, url: str, fields: Sequence[tuple[str, str]]) -> str:
    signed = url + "".join(name + value for name, value in sorted(set(fields)))
    return b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


class Twilio(Gateway[TwilioOptions]):
    name = "twilio"
    options_type = TwilioOptions

    @property
    def receives(self) -> bool:
        return bool(self.options.twilio_token)

    @property
    def sends(self) -> bool:
        return bool(self.options.twilio_sid)

    async def read(self, request: Request) -> Received | DeliveryReport | None:
        fields = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
        token = reveal(self.options.twilio_token)
        expected = (signature(token, url, fields) for url in self._public_urls(request.url.query))
        require_signature(request.headers.get("x-twilio-signature"), *expected)
        form = dict(fields)
        if message_id := request.query_params.get("message"):
            return _report(message_id, form)
        if not form.get("MessageSid"):
            raise HTTPException(400, "The form needs `MessageSid`.")
        opt = form.get("OptOutType")  # Twilio has acted on a word such as UNSUBSCRIBE, and so must we
        text = opt if opt in ("STOP", "START") else form.get("Body", "")
        return Received(form["MessageSid"], form.get("From", ""), text or "", form.get("To"))

    def respond(self, replies: Sequence[str]) -> Response:
        messages = "".join(f"<Message>{escape(_NOT_XML.sub('', text))}</Message>" for text in replies)
        return Response(f"<Response>{messages}</Response>", media_type="text/xml")

    async def send(self, sms: Outgoing) -> Failure | None:
        form = {
            "From": self.options.sms_number,
            "To": sms.to.address,
            "Body": sms.reply.text,
            "StatusCallback": f"{self.options.public_url}{self.path}?message={sms.id}",
        }
        answer = await self._call("POST", "/Messages.json", form)
        failure, found = answer.failure, re.search(rb'"code":\s*(\d{5})\b', answer.body)
        if not (failure and found):
            return failure
        code = found[1].decode()
        kind = "closed" if code == OPTED_OUT else failure.kind
        return Failure(f"{failure.reason}, code {code}", kind, failure.retry_after)

    async def probe(self) -> str | None:
        failure = (await self._call("GET", ".json")).failure
        return failure.reason if failure else None

    async def _call(self, method: str, path: str, form: object = None) -> Answer:
        options = self.options
        url = f"{options.twilio_api_url}/2010-04-01/Accounts/{options.twilio_sid}{path}"
        return await self.call(
            method, url, data=form, headers=basic_auth(options.twilio_sid, options.twilio_token)
        )

    def _public_urls(self, query: str) -> list[str]:
        """Twilio signs the address in front of the proxy, with its port or without."""
        url = urlsplit(f"{self.options.public_url}{self.path}")._replace(query=query)
        host = url.netloc.removesuffix(f":{url.port}")
        port = url.port or (443 if url.scheme == "https" else 80)
        return [url._replace(netloc=netloc).geturl() for netloc in (host, f"{host}:{port}")]


def _report(message_id: str, form: dict[str, str]) -> DeliveryReport | None:
    status, code = form.get("MessageStatus"), form.get("ErrorCode")
    if status in ("failed", "undelivered"):
        opted_out = form.get("To") if code == OPTED_OUT else None
        return DeliveryReport(message_id, "failed", f"code {code}" if code else "", opted_out)
    return DeliveryReport(message_id, "delivered") if status == "delivered" else None
