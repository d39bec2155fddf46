"""Any gateway, through our own JSON. Replies go in the webhook's response."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from msgspec import Meta, Struct, field
from pydantic import SecretStr

from bot.channels.gateway import DeliveryReport, Gateway, Options, Received, SecretUrl, reveal
from bot.channels.guards import read_json, require_bearer
from bot.sending import Failure, Outgoing


class GenericOptions(Options):
    sms_secret: SecretStr | None = None
    sms_gateway_url: SecretUrl | None = None  # its query may hold a key
    sms_gateway_token: SecretStr | None = None


class Event(Struct, frozen=True):
    id: Annotated[str, Meta(min_length=1)] | int
    sender: str | None = field(default=None, name="from")
    text: str | None = None
    to: str | None = None
    status: str | None = None


class Generic(Gateway[GenericOptions]):
    name = "generic"
    options_type = GenericOptions
    replies_inline = "always"

    @property
    def path(self) -> str:
        return "/webhooks/sms"

    @property
    def receives(self) -> bool:
        return bool(self.options.sms_secret)

    @property
    def sends(self) -> bool:
        return bool(self.options.sms_gateway_url)

    async def read(self, request: Request) -> Received | DeliveryReport | None:
        require_bearer(request, reveal(self.options.sms_secret))
        event = await read_json(request, Event)
        if event.sender is not None and event.text is not None:
            return Received(str(event.id), event.sender, event.text, event.to)
        match event.status:
            case None:
                raise HTTPException(400, "A message needs `from` and `text`, and a delivery report `status`.")
            case "delivered":
                return DeliveryReport(str(event.id), "delivered")
            case "failed":
                return DeliveryReport(str(event.id), "failed")
        return None

    def respond(self, replies: Sequence[str]) -> Response:
        return JSONResponse({"replies": replies})

    async def send(self, sms: Outgoing) -> Failure | None:
        body = {"id": sms.id, "to": sms.to.address, "text": sms.reply.text}
        token = reveal(self.options.sms_gateway_token)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        answer = await self.call("POST", reveal(self.options.sms_gateway_url), json=body, headers=headers)
        return answer.failure

    async def probe(self) -> str | None:
        """Only that it answers: the protocol has no call that tests the token."""
        await self.call("HEAD", reveal(self.options.sms_gateway_url))
        return None
