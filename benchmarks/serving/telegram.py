"""A fake Telegram that takes every call at once. As the real one does, it echoes a message's buttons."""

import asyncio
from collections import Counter
from contextlib import suppress
from itertools import count
from typing import Any, Self

import msgspec
from yarl import URL

from benchmarks.serving.process import SECRET, WEBHOOK
from benchmarks.serving.wire import Line, json_message, read_message

Json = dict[str, Any]

BOT = {"id": 123456, "is_bot": True, "first_name": "Bot", "username": "benchmark_bot"}


class Telegram:
    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        self._awaited: dict[int, asyncio.Future[Json]] = {}
        self._update_ids = count(1)

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()

    async def write(self, line: Line, chat_id: int, text: str) -> Json:
        """The bot's reply."""
        message = _message(chat_id, _user(chat_id)) | {"text": text}
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text)}]
        return await self._deliver(line, chat_id, message=message)

    async def tap(self, line: Line, message: Json, data: str) -> Json:
        chat_id = message["chat"]["id"]
        query = {"id": "1", "from": _user(chat_id), "chat_instance": "1", "message": message, "data": data}
        return await self._deliver(line, chat_id, callback_query=query)

    async def _deliver(self, line: Line, chat_id: int, **content: Json) -> Json:
        reply = self._awaited[chat_id] = asyncio.Future[Json]()
        update = msgspec.json.encode({"update_id": next(self._update_ids), **content})
        await line.post(WEBHOOK, f"X-Telegram-Bot-Api-Secret-Token: {SECRET}", update)
        return await reply

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head, body = await read_message(reader)
                method = head.split(maxsplit=2)[1].rpartition(b"/")[2].decode()
                self.calls[method] += 1
                answer = msgspec.json.encode({"ok": True, "result": self._result(method, body)})
                writer.write(json_message("HTTP/1.1 200 OK", answer))
        writer.close()

    def _result(self, method: str, body: bytes) -> object:
        if method != "sendMessage":
            return {"getMe": BOT, "sendPhoto": _message(1, BOT)}.get(method, True)
        sent = _parameters(body)
        chat_id = int(sent["chat_id"])
        message = _message(chat_id, BOT) | {"text": sent["text"]}
        if markup := sent.get("reply_markup"):
            message["reply_markup"] = msgspec.json.decode(markup) if isinstance(markup, str) else markup
        if (reply := self._awaited.pop(chat_id, None)) and not reply.done():
            reply.set_result(message)
        return message


def _parameters(body: bytes) -> Json:
    """Telegram takes JSON or a form."""
    if body.startswith(b"{"):
        return msgspec.json.decode(body, type=Json)
    return dict(URL.build(query_string=body.decode(), encoded=True).query)


def _user(chat_id: int) -> Json:
    return {"id": chat_id, "is_bot": False, "first_name": "Farmer"}


def _message(chat_id: int, sender: Json) -> Json:
    return {"message_id": 1, "date": 1, "chat": {"id": chat_id, "type": "private"}, "from": sender}
