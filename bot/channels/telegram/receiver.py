"""Takes Telegram's updates. Each is committed before Telegram hears that we have it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from fastapi import HTTPException, Request, Response
from telegram.error import TelegramError

from bot.background import Background
from bot.channels.guards import is_secret, read_json
from bot.channels.telegram.card_fetcher import CardFetcher
from bot.channels.telegram.client import TelegramClient
from bot.channels.telegram.updates import Update, translate
from bot.dialog.messages import SetLanguage
from bot.peers import Duty
from bot.store.contacts import Address
from bot.turn import CardFile, Incoming, Turn, Turns

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.5
MAX_RETRY_S = 30.0

Result = TypeVar("Result")


class TelegramReceiver:
    def __init__(
        self,
        client: TelegramClient,
        turns: Turns,
        cards: CardFetcher,
        background: Background,
        secret: str | None,
    ) -> None:
        self._client = client
        self._turns = turns
        self._cards = cards
        self._background = background
        self._secret = secret

    async def receive(self, request: Request) -> Response:
        """The webhook."""
        given = request.headers.get("x-telegram-bot-api-secret-token")
        if not (self._secret and is_secret(given, self._secret)):
            raise HTTPException(403, "The secret token is missing or wrong.")
        await self._handle(await read_json(request, Update), can_refuse=True)
        return Response()

    async def listen(self, webhook_url: str | None, on_one_server: Callable[[Duty], Awaitable[None]]) -> None:
        """Registers the webhook if there can be one, and polls if not."""
        username = await self._persist(self._client.username)
        await self._client.set_menus()
        if webhook_url and (secret := self._secret):
            await self._persist(lambda: self._client.set_webhook(webhook_url, secret))
            log.info("Telegram: @%s, by webhook", username)
        else:
            log.info("Telegram: @%s, by polling", username)
            await on_one_server(self._poll)

    async def _poll(self) -> None:
        """Leaves a registered webhook alone: a laptop with the live token must not unhook production."""
        offset = None

        async def next_offset() -> int | None:
            updates = await self._client.updates(offset)
            await asyncio.gather(*map(self._handle, updates))
            # After a quiet week the next id is random, and a kept offset could swallow it.
            return updates[-1].update_id + 1 if updates else None

        while True:
            offset = await self._persist(next_offset)

    async def _handle(self, update: Update, can_refuse: bool = False) -> None:
        turn = Turn()
        if translated := translate(update):
            chat_id, (*captions, message) = translated
            update_id = f"{self._client.bot_id}:{update.update_id}"
            sender = Address("telegram", str(chat_id))
            if can_refuse:
                self._turns.pace.require(sender)
            elif wait_s := self._turns.pace.reserve(sender):  # a poll confirms all of its updates or none
                await asyncio.sleep(wait_s)
            is_card = isinstance(message, CardFile)
            batch = [Incoming(sender, f"{update_id}:caption", each, "chat", is_card) for each in captions]
            *before, turn = await self._turns.take_each(
                [*batch, Incoming(sender, update_id, message, "chat")]
            )
            if turn.card_row and turn.is_first_file:
                self._background.start(self._cards.read(turn.card_row))
            for effect in (effect for each in (*before, turn) for effect in each.effects):
                if isinstance(effect, SetLanguage):
                    self._background.start(self._client.set_chat_menu(chat_id, effect.language))
        if update.callback_query:
            self._background.start(self._client.answer_tap(update.callback_query.id, turn.toast))

    async def _persist(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Tries until it works. The other channels go on meanwhile."""
        wait_s = FIRST_RETRY_S
        while True:
            try:
                return await attempt()
            except TelegramError as error:
                failure = self._client.failure(error)
                wait_s = failure.retry_after.total_seconds() if failure.retry_after else wait_s
                log.error("Telegram: %s. Trying again in %g s", failure.reason, wait_s)
            except Exception:
                log.exception("Telegram's updates could not be taken. Trying again in %g s", wait_s)
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, MAX_RETRY_S)
