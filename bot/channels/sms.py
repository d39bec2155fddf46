"""The webhook for any SMS gateway: a message in, its replies in the response."""

from typing import Annotated

import phonenumbers
from fastapi import Request
from fastapi.responses import JSONResponse
from msgspec import Meta, Struct, field

from bot.channels.guards import MAX_TEXT_CHARACTERS, read_json, require_bearer
from bot.dialog.messages import Text
from bot.store.contacts import Address
from bot.turn import Incoming, Turns


class Sms(Struct, frozen=True):
    id: Annotated[str, Meta(min_length=1, max_length=200)] | int
    sender: str = field(name="from")
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]


def phone_number(written: str) -> str | None:
    """The number in E.164, taken as Indian unless it says otherwise. None for a short code or a name."""
    try:
        number = phonenumbers.parse(written, "IN")
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


class SmsWebhook:
    def __init__(self, turns: Turns, secret: str) -> None:
        self._turns = turns
        self._secret = secret

    async def receive(self, request: Request) -> JSONResponse:
        require_bearer(request, self._secret)
        sms = await read_json(request, Sms)
        phone = phone_number(sms.sender)
        if phone is None:  # an operator's robot, which might answer back for ever
            return JSONResponse({"replies": []})
        turn = await self._turns.take(Incoming(Address("sms", phone), str(sms.id), Text(sms.text), "sms"))
        return JSONResponse({"replies": [reply.text for reply in turn.replies]})
