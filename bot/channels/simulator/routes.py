"""Serves the page and its messages. Its contacts are on channels of their own, apart from real farmers."""

from collections.abc import Awaitable, Callable
from secrets import token_urlsafe
from typing import Annotated

import msgspec
from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from jinja2 import Environment, PackageLoader
from msgspec import Meta, Struct
from sqlalchemy import Connection, select

from bot.cards import MAX_BYTES, CardReader
from bot.channels.guards import MAX_TEXT_CHARACTERS, bearer_token, read_json, wrong_bearer
from bot.channels.layout import button_rows
from bot.dialog.messages import Attachment, Medium, Message, Reply, Tap, Text
from bot.pictures import studio
from bot.store import inbox, outbox
from bot.store.contacts import Address
from bot.store.reader import Reader
from bot.store.tables import contacts
from bot.turn import Incoming, Turns
from bot.wording.sms import parts

Name = Annotated[str, Meta(pattern=r"^[0-9a-z]{1,40}$")]


class Sent(Struct, frozen=True):
    """What the visitor typed on one phone, or the data of the button that they tapped."""

    visitor: Name
    id: Name
    medium: Medium
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
    tapped: bool = False
    attached: bool = False  # a card, whose bytes follow in a request of their own


class Simulator:
    def __init__(
        self, turns: Turns, cards: CardReader, reader: Reader, opens: Callable[[str], Awaitable[bool]]
    ) -> None:
        self._turns = turns
        self._cards = cards
        self._opens = opens
        self._reader = reader
        templates = Environment(loader=PackageLoader(__package__, "page"), autoescape=True)
        self._page = templates.get_template("page.html")

    async def page(self, request: Request) -> Response:
        if not await self._opens(request.query_params.get("token", "")):
            return PlainTextResponse("Open the link that `bhumitra serve` printed when it last started.", 403)
        if "picture" in request.query_params:
            return await self._picture(
                request.query_params.get("visitor", ""), request.query_params["picture"]
            )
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
        return HTMLResponse(
            self._page.render(nonce=nonce, max_length=MAX_TEXT_CHARACTERS, max_bytes=MAX_BYTES),
            headers=headers,
        )

    async def receive(self, request: Request) -> Response:
        await self._require_token(request)
        sent = await read_json(request, Sent)
        said = Tap(sent.text) if sent.tapped else Text(sent.text)
        return await self._take(sent, Attachment("card") if sent.attached else said)

    async def receive_card(self, request: Request) -> Response:
        """The body is the photo or PDF."""
        await self._require_token(request)
        try:
            sent = msgspec.convert({**request.query_params, "medium": "chat", "text": ""}, Sent)
        except msgspec.ValidationError as error:
            raise HTTPException(400, str(error)) from None
        return await self._take(sent, await self._cards.read_card(await request.body()))

    async def _take(self, sent: Sent, message: Message) -> Response:
        sender = Address("try_sms" if sent.medium == "sms" else "try_chat", sent.visitor)
        self._turns.pace.require(sender)
        turn = await self._turns.take(Incoming(sender, sent.id, message, sent.medium))
        body = {"replies": [_shown(reply, sent.medium) for reply in turn.replies], "toast": turn.toast}
        if turn.picture:
            body["picture"] = turn.picture.text
        return Response(msgspec.json.encode(body), media_type="application/json")

    async def _picture(self, visitor: str, message_id: str) -> Response:
        """The page asks for it once the text is shown, perhaps of another server."""
        if not (words := await self._reader.run(_stored_picture, visitor, message_id)):
            return PlainTextResponse("No such picture.", 404)
        return Response(await studio.png(words), media_type="image/png")

    async def _require_token(self, request: Request) -> None:
        token = bearer_token(request)
        if not (token and await self._opens(token)):
            raise wrong_bearer()


def _stored_picture(connection: Connection, visitor: str, message_id: str) -> str | None:
    contact_id = connection.scalar(select(contacts.c.id).filter_by(channel="try_chat", address=visitor)) or 0
    stored = outbox.replies_to(connection, contact_id, inbox.picture_key(inbox.key(contact_id, message_id)))
    return stored[0].picture if stored else None


def _shown(reply: Reply, medium: Medium) -> dict[str, object]:
    sms_parts = parts(reply.text) if medium == "sms" else 0
    return {"text": reply.text, "rows": button_rows(reply.buttons), "parts": sms_parts}
