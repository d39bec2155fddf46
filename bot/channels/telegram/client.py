"""Our calls to Telegram."""

import logging
from collections.abc import Awaitable
from datetime import timedelta
from typing import Self, get_args

import msgspec
from telegram import Bot
from telegram.constants import CallbackQueryLimit, MessageLimit
from telegram.error import BadRequest, Forbidden, RetryAfter, TelegramError, TimedOut

from bot.channels.layout import button_rows, pages
from bot.channels.telegram.request import AiohttpRequest
from bot.channels.telegram.updates import KINDS, Update
from bot.dialog.messages import Reply
from bot.logs import redact
from bot.pictures import studio
from bot.sending import Failure, Outgoing
from bot.wording.language import Language
from bot.wording.notices import commands_menu

log = logging.getLogger(__name__)

LONG_POLL_S = 25


class TelegramClient:
    def __init__(self, token: str, api_url: str) -> None:
        self.bot_id = token.partition(":")[0]
        self.name: str | None = None  # known once Telegram has answered
        self._request = AiohttpRequest()
        self._bot = Bot(
            token,
            base_url=f"{api_url}/bot",
            base_file_url=f"{api_url}/file/bot",
            request=self._request,
            get_updates_request=self._request,
        )

    async def __aenter__(self) -> Self:
        await self._request.initialize()  # not the Bot's own, which fails when Telegram is down
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._request.shutdown()

    async def send(self, outgoing: Outgoing) -> Failure | None:
        chat_id, reply = outgoing.to.address, outgoing.reply
        if reply.picture:
            return await self._send_picture(chat_id, await studio.png(reply.picture), reply.text)
        *opening, last = pages(reply.text, MessageLimit.MAX_TEXT_LENGTH) or [reply.text]
        try:
            for page in opening:
                await self._call("sendMessage", chat_id=chat_id, text=page)
            await self._call("sendMessage", chat_id=chat_id, text=last, reply_markup=_keyboard(reply))
        except TelegramError as error:
            return self.failure(error)
        return None

    async def _send_picture(self, chat_id: str, png: bytes, caption: str) -> Failure | None:
        """Silently, as the text has just rung the phone."""
        try:
            await self._bot.send_photo(chat_id, png, caption, disable_notification=True, filename="plan.png")
        except TelegramError as error:
            return self.failure(error)
        return None

    async def download(self, file_id: str, max_bytes: int) -> bytes | None:
        """None if it is larger. The file's address holds the token."""
        file = await self._bot.get_file(file_id)
        if (file.file_size or 0) > max_bytes:
            return None
        if not file.file_path:
            raise TelegramError("The file has no path")
        return await self._request.download(file.file_path, max_bytes)

    async def answer_tap(self, query_id: str, toast: str | None) -> None:
        text = toast and toast[: CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH]
        await self._try(
            "answer a tap", self._call("answerCallbackQuery", callback_query_id=query_id, text=text)
        )

    async def set_chat_menu(self, chat_id: int, language: Language) -> None:
        """The app's own language is often English for someone who chose Tamil or Marathi with us."""
        scope = _json({"type": "chat", "chat_id": chat_id})
        await self._try(
            "set a chat's menu", self._call("setMyCommands", commands=_menu(language), scope=scope)
        )

    async def set_menus(self) -> None:
        for language in get_args(Language):
            code = None if language == "en" else language  # the menu with no code is the fallback
            await self._try(
                "set the menu", self._call("setMyCommands", commands=_menu(language), language_code=code)
            )

    async def username(self) -> str | None:
        self.name = (await self._bot.get_me()).username
        return self.name

    async def set_webhook(self, url: str, secret: str) -> None:
        await self._bot.set_webhook(url, secret_token=secret, allowed_updates=KINDS)

    async def updates(self, offset: int | None) -> list[Update]:
        """Waits for updates. Telegram forgets, for good, all those below the offset."""
        updates = await self._bot.get_updates(offset, timeout=LONG_POLL_S, allowed_updates=KINDS)
        return msgspec.convert([update.to_dict() for update in updates], list[Update])

    def failure(self, error: TelegramError) -> Failure:
        reason = redact(f"{type(error).__name__}: {error.message}", [self._bot.token])[:300]
        if isinstance(error, RetryAfter):
            wait = error.retry_after
            return Failure(
                reason, "passing", wait if isinstance(wait, timedelta) else timedelta(seconds=wait)
            )
        if isinstance(error, Forbidden) or "chat not found" in error.message.lower():
            return Failure(reason, "closed")
        if isinstance(error, BadRequest):
            return Failure(reason, "refused")
        return Failure(reason, "unknown" if isinstance(error, TimedOut) else "passing")

    async def _call(self, method: str, **parameters: str | None) -> None:
        await self._request.call(f"{self._bot.base_url}/{method}", parameters)

    async def _try(self, purpose: str, call: Awaitable[object]) -> None:
        """For courtesies, which are not worth a second attempt."""
        try:
            await call
        except TelegramError as error:
            log.warning("Could not %s: %s", purpose, self.failure(error).reason)


def _keyboard(reply: Reply) -> str | None:
    """As JSON, because building python-telegram-bot's button objects costs more than the rest of a send."""
    if reply.share_contact:  # which no inline button can do
        button = {"text": reply.share_contact, "request_contact": True}
        markup = {"keyboard": [[button]], "one_time_keyboard": True, "resize_keyboard": True}
        return _json(markup)
    rows = [
        [{"text": button.label, "callback_data": button.data} for button in row]
        for row in button_rows(reply.buttons)
    ]
    return _json({"inline_keyboard": rows}) if rows else None


def _menu(language: Language) -> str:
    return _json([{"command": command, "description": text} for command, text in commands_menu(language)])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
