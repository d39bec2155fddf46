"""Serves the page and its messages. Its contacts are on channels of their own, apart from real farmers."""

from secrets import token_urlsafe
from typing import Annotated

import msgspec
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from jinja2 import Environment, PackageLoader
from msgspec import Meta, Struct

from bot.channels.guards import MAX_TEXT_CHARACTERS, is_secret, read_json, require_bearer
from bot.channels.layout import button_rows
from bot.dialog.messages import Medium, Reply, Tap, Text
from bot.pictures import studio
from bot.store.contacts import Address
from bot.turn import Incoming, Turns
from bot.wording.sms import parts

PICTURES_KEPT = 100

Name = Annotated[str, Meta(pattern=r"^[0-9a-z]{1,40}$")]


class Sent(Struct, frozen=True):
    """What the visitor typed on one phone, or the data of the button that they tapped."""

    visitor: Name
    id: Name
    medium: Medium
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
    tapped: bool = False


class Simulator:
    def __init__(self, turns: Turns, token: str) -> None:
        self._turns = turns
        self._token = token
        self._pictures: dict[str, str] = {}  # the words of the latest cards, by their message's id
        templates = Environment(loader=PackageLoader(__package__, "page"), autoescape=True)
        self._page = templates.get_template("page.html")

    async def page(self, request: Request) -> Response:
        if not is_secret(request.query_params.get("token"), self._token):
            return PlainTextResponse("Open the link that `bhumitra serve` printed when it last started.", 403)
        if "picture" in request.query_params:
            return await self._picture(request.query_params["picture"])
        nonce = token_urlsafe()
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; "
            "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        return HTMLResponse(self._page.render(nonce=nonce, max_length=MAX_TEXT_CHARACTERS), headers=headers)

    async def receive(self, request: Request) -> Response:
        require_bearer(request, self._token)
        sent = await read_json(request, Sent)
        sender = Address("try_sms" if sent.medium == "sms" else "try_chat", sent.visitor)
        message = Tap(sent.text) if sent.tapped else Text(sent.text)
        turn = await self._turns.take(Incoming(sender, sent.id, message, sent.medium))
        body = {"replies": [_shown(reply, sent.medium) for reply in turn.replies], "toast": turn.toast}
        if turn.picture and turn.picture.picture:
            self._pictures[sent.id], body["picture"] = turn.picture.picture, turn.picture.text
            if len(self._pictures) > PICTURES_KEPT:
                del self._pictures[next(iter(self._pictures))]
        return Response(msgspec.json.encode(body), media_type="application/json")

    async def _picture(self, message_id: str) -> Response:
        """The page asks for it once the text is shown."""
        if message_id not in self._pictures:
            return PlainTextResponse("No such picture.", 404)
        return Response(await studio.png(self._pictures[message_id]), media_type="image/png")


def _shown(reply: Reply, medium: Medium) -> dict[str, object]:
    sms_parts = parts(reply.text) if medium == "sms" else 0
    return {"text": reply.text, "rows": button_rows(reply.buttons), "parts": sms_parts}
