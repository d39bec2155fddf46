"""Kannel, in front of a modem or an operator's SMSC."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import SecretStr

from bot.channels.gateway import (
    Answer,
    BaseUrl,
    DeliveryReport,
    Gateway,
    Options,
    PlainSecret,
    Received,
    needs,
    reveal,
)
from bot.channels.guards import require_signature
from bot.sending import Failure, Outgoing
from bot.wording.sms import GSM_7, GSM_7_DOUBLE

DELIVERED, FAILED, REJECTED = 1, 2, 16


class KannelOptions(Options):
    kannel_user: str | None = None
    kannel_password: SecretStr | None = None
    kannel_url: Annotated[BaseUrl | None, needs("kannel_user", "kannel_password", "sms_number")] = None
    kannel_secret: PlainSecret | None = None  # Kannel would read a % in it as an escape
    kannel_callback_url: BaseUrl | None = None  # where Kannel reaches us, if not at the public URL


class Kannel(Gateway[KannelOptions]):
    name = "kannel"
    options_type = KannelOptions
    methods = ("GET",)

    @property
    def receives(self) -> bool:
        return bool(self.options.kannel_secret)

    @property
    def sends(self) -> bool:
        return bool(self.options.kannel_url)

    async def read(self, request: Request) -> Received | DeliveryReport | None:
        query = request.query_params
        require_signature(query.get("key"), reveal(self.options.kannel_secret))
        if not query.get("id") or not ("status" in query or "from" in query):
            raise HTTPException(400, "The query needs `id`, and `from` or `status`.")
        if "status" not in query:
            raw = dict(parse_qsl(request.url.query, encoding="latin-1")).get("text", "")
            charset = "utf-16-be" if query.get("charset", "").upper() == "UTF-16BE" else "utf-8"
            text = raw.encode("latin-1", "replace").decode(charset, "replace")
            return Received(query["id"], query["from"], text, query.get("to"))
        if query["status"] in (str(FAILED), str(REJECTED)):
            return DeliveryReport(query["id"], "failed", f"status {query['status']}")
        return DeliveryReport(query["id"], "delivered") if query["status"] == str(DELIVERED) else None

    def respond(self, replies: Sequence[str]) -> Response:
        """Always a 200: for a 204 Kannel texts the farmer an error."""
        text = "\n\n".join(replies)
        return PlainTextResponse(text, headers={"X-Kannel-Coding": _coding(text)})

    async def send(self, sms: Outgoing) -> Failure | None:
        options, text = self.options, sms.reply.text
        query = {"from": options.sms_number, "to": sms.to.address, "text": text, "priority": int(sms.live)}
        query |= {"coding": _coding(text), "charset": "UTF-8"}
        if self.receives and (base := options.kannel_callback_url or options.public_url):
            query["dlr-mask"] = DELIVERED | FAILED | REJECTED
            query["dlr-url"] = f"{base}{self.path}?key={reveal(options.kannel_secret)}&id={sms.id}&status=%d"
        return (await self._sendsms(**query)).failure

    async def probe(self) -> str | None:
        """With no receiver, Kannel checks the password and then answers 400."""
        answer = await self._sendsms()
        return answer.failure.reason if answer.failure and answer.status != HTTPStatus.BAD_REQUEST else None

    async def _sendsms(self, **query: object) -> Answer:
        query |= {"username": self.options.kannel_user, "password": reveal(self.options.kannel_password)}
        return await self.call("GET", f"{self.options.kannel_url}/cgi-bin/sendsms", params=query)


def _coding(text: str) -> str:
    """Left to itself, Kannel turns Tamil and Marathi into question marks."""
    return "0" if set(text) <= GSM_7 | GSM_7_DOUBLE else "2"
