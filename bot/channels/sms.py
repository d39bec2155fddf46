"""SMS in and out, for every gateway: who is answered, delivery reports and the day's budget."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

import phonenumbers
from fastapi import FastAPI, HTTPException, Request, Response
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from bot.channels import gateways
from bot.channels.gateway import DeliveryReport, Gateway, Received, Unanswered
from bot.channels.guards import MAX_TEXT_CHARACTERS
from bot.clock import IST, Clock
from bot.dialog.messages import Text
from bot.logs import redact
from bot.sending import Failure, Outgoing
from bot.settings import Settings
from bot.store import contacts, limits, receipts
from bot.store.contacts import Address
from bot.store.writer import Writer
from bot.turn import Incoming, Turns
from bot.wording.sms import parts

MAX_ID_CHARACTERS = 200
RESUMES = time(6)  # the budget is new at midnight, which is no hour for a reply


def phone_number(written: str) -> str | None:
    """The number in E.164, taken as Indian unless it says otherwise. None for a short code or a name."""
    if any(letter.isalpha() for letter in written):  # which would be read as the digits of their keys
        return None
    try:
        number = phonenumbers.parse(written, "IN")
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


class Sms:
    def __init__(self, settings: Settings, writer: Writer, clock: Clock) -> None:
        self.gateways = gateways.configured(settings)
        wanted = settings.sms_send_by
        self.way_out = next((g for g in self.gateways if g.sends and wanted in (None, g.name)), None)
        self.budget = None
        if daily := settings.sms_daily_parts:
            self.budget = limits.Budget(daily, daily * (100 - settings.sms_reply_percent) // 100)
        self._writer = writer
        self._clock = clock
        self._own_number = phone_number(settings.sms_number or "")
        keyword = settings.sms_keyword
        self._keyword = re.compile(rf"\s*{re.escape(keyword)}(?:[\s:,.]+|$)", re.I) if keyword else None

    def mount(self, app: FastAPI, turns: Turns) -> None:
        for gateway in self.gateways:
            if gateway.receives:
                app.add_route(gateway.path, partial(self._webhook, gateway, turns), list(gateway.methods))

    async def close(self) -> None:
        for gateway in self.gateways:
            await gateway.close()

    async def send(self, sms: Outgoing) -> Failure | None:
        assert self.way_out, "SMS is a route only with a gateway that sends"
        day, cost = self._today(), parts(sms.reply.text)
        try:
            if self.budget and not await self._writer.run(self.budget.spend, day, cost, sms.live):
                wait = datetime.combine(day + timedelta(days=1), RESUMES, IST) - self._clock()
                return Failure("The day's SMS budget is spent", "postponed", wait)
        except OperationalError:
            return Failure("The day's SMS budget cannot be read")
        try:
            failure = await self.way_out.send(sms)
        except Unanswered as unanswered:
            failure = unanswered.failure
        with suppress(OperationalError):  # the outcome matters more than either
            if self.budget and failure and failure.kind != "unknown":
                await self._writer.run(limits.count_sms, day, -cost, sms.live)
            if failure and failure.kind == "closed":
                await self._writer.run(self._stop, sms.to.address)
        return failure

    async def _webhook(self, gateway: Gateway[Any], turns: Turns, request: Request) -> Response:
        match event := await gateway.read(request):
            case Received():
                return gateway.respond(await self._answer(gateway, turns, event))
            case DeliveryReport():
                await self._writer.run(self._note, event)
        return gateway.respond([])

    async def _answer(self, gateway: Gateway[Any], turns: Turns, sms: Received) -> list[str]:
        """The replies that go in the webhook's response."""
        if len(sms.text) > MAX_TEXT_CHARACTERS or len(sms.id) > MAX_ID_CHARACTERS or "\0" in sms.id:
            limit = f"A text may have {MAX_TEXT_CHARACTERS} characters, and an id {MAX_ID_CHARACTERS}."
            raise HTTPException(400, limit)
        phone = phone_number(sms.sender)
        if phone is None or phone in (self._own_number, sms.to and phone_number(sms.to)):
            return []  # an operator's robot or ourselves, which might answer back for ever
        sender = Address("sms", phone)
        turns.pace.require(sender)
        inline = gateway.replies_inline == "always" or (
            gateway.replies_inline == "unless_it_sends" and gateway is not self.way_out
        )
        message = Text(self._unkeyed(sms.text))
        turn = await turns.take(Incoming(sender, sms.id, message, "sms", inline=inline))
        texts = [reply.text for reply in turn.replies] if inline else []
        if self.budget and texts and not turn.repeated:
            await self._writer.run(limits.count_sms, self._today(), sum(map(parts, texts)), True)
        return texts

    def _unkeyed(self, text: str) -> str:
        """The keyword alone is a greeting."""
        found = self._keyword.match(text) if self._keyword else None
        return (text[found.end() :] or "hi") if found else text

    def _note(self, connection: Connection, report: DeliveryReport) -> None:
        if report.outcome == "delivered":
            receipts.delivered(connection, report.message_id, self._clock())
            return
        if phone := phone_number(report.opted_out or ""):
            self._stop(connection, phone)
        detail = "".join(filter(str.isprintable, redact(report.detail[:200])))
        receipts.failed(connection, report.message_id, detail)

    def _stop(self, connection: Connection, phone: str) -> None:
        (conversation,) = contacts.load(connection, [Address("sms", phone)], self._clock()).values()
        contacts.set_stopped(connection, conversation, True)

    def _today(self) -> date:
        return self._clock().astimezone(IST).date()
