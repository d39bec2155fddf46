"""A Bot API server on loopback that refuses what Telegram refuses."""

import asyncio
import json
import re
from collections import defaultdict, deque
from contextlib import suppress
from io import BytesIO
from itertools import count

from aiohttp import web
from PIL import Image

TOKEN = "7000000001:AAFake-token_for_the_tests_0123456789"


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def require(condition, description):
    if not condition:
        raise Refusal(400, f"Bad Request: {description}")


class FakeTelegram:
    def __init__(self):
        self.token = TOKEN
        self.calls = []  # the name of every method called
        self.violations = []  # calls that broke the API's rules
        self.sent = defaultdict(list)  # by chat
        self.photos = defaultdict(list)  # by chat
        self.answered = {}  # the toast, by the tap's id
        self.menus = {}  # by language code or chat
        self.files = {}  # by id; one whose content is None fails to download
        self.downloads = []
        self.downloads_open = asyncio.Event()
        self.downloads_open.set()
        self.webhook = None
        self.unconfirmed = []  # updates for getUpdates
        self.trouble = defaultdict(deque)  # by chat: what the next sends meet; a Refusal, an Event or None
        self._taps = set()
        self._ids = count(1000)
        self._news = asyncio.Event()

    async def start(self, port=0):
        app = web.Application()
        app.router.add_post("/bot{token}/{method}", self._call)
        app.router.add_get("/file/bot{token}/files/{file_id}", self._download)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def stop(self):
        await self._runner.cleanup()

    def message(self, chat_id, text=None, *, kind="message", chat_type="private", **content):
        if text is not None:
            content["text"] = text
        message = self._message(chat_id, chat_type, **content)
        return {"update_id": next(self._ids), kind: message | {"from": _user(chat_id)}}

    def contact(self, chat_id, phone, user_id=None):
        card = {"phone_number": phone, "first_name": "Farmer"} | ({"user_id": user_id} if user_id else {})
        return self.message(chat_id, contact=card)

    def file(self, content, **details):
        """A document, or one size of a photo. `file_size` may be given falsely."""
        file_id = f"file-{next(self._ids)}"
        file = {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content or b"")} | details
        self.files[file_id] = file, content
        return file

    def tap(self, chat_id, data):
        query = {"id": str(next(self._ids)), "from": _user(chat_id), "chat_instance": "1", "data": data}
        self._taps.add(query["id"])
        return {"update_id": next(self._ids), "callback_query": query | {"message": self._message(chat_id)}}

    def queue(self, *updates):
        self.unconfirmed += updates
        self._news.set()

    def texts(self, chat_id):
        return [message["text"] for message in self.sent[chat_id]]

    def buttons(self, chat_id):
        """Those of the last message."""
        return [button for row in self.sent[chat_id][-1]["keyboard"] for button in row]

    def _message(self, chat_id, chat_type="private", **content):
        chat = {"id": chat_id, "type": chat_type}
        return {"message_id": next(self._ids), "date": 1_800_000_000, "chat": chat, **content}

    async def _call(self, request):
        method, form = request.match_info["method"], await request.post()
        self.calls.append(method)
        try:
            if request.match_info["token"] != self.token:
                raise Refusal(401, "Unauthorized")
            if method == "sendMessage" and (queue := self.trouble[int(form["chat_id"])]):
                trouble = queue.popleft()
                if isinstance(trouble, Refusal):
                    return web.json_response(trouble.body, status=trouble.code)
                if trouble:
                    await trouble.wait()
            return web.json_response({"ok": True, "result": await getattr(self, method)(**form)})
        except Refusal as refusal:
            if refusal.code == 400:
                self.violations.append((method, refusal.body["description"]))
            return web.json_response(refusal.body, status=refusal.code)
        except (AttributeError, TypeError) as unknown:  # a method, or a parameter such as parse_mode
            self.violations.append((method, str(unknown)))
            raise web.HTTPNotFound from None

    async def _download(self, request):
        self.downloads.append(request.match_info["file_id"])
        await self.downloads_open.wait()
        _, content = self.files[request.match_info["file_id"]]
        if request.match_info["token"] != self.token or content is None:
            raise web.HTTPNotFound
        return web.Response(body=content)

    async def getFile(self, file_id):
        require(file_id in self.files, "invalid file_id")
        file, _ = self.files[file_id]
        require(file["file_size"] <= 20 * 2**20, "file is too big")
        told = {name: file[name] for name in ("file_id", "file_unique_id", "file_size")}
        return told | {"file_path": f"files/{file_id}"}

    async def getMe(self):
        return {"id": 7000000001, "is_bot": True, "first_name": "Bhumitra", "username": "bhumitra_bot"}

    async def sendMessage(self, chat_id, text, reply_markup='{"inline_keyboard": []}'):
        markup = json.loads(reply_markup)
        keyboard = markup.get("inline_keyboard", [])
        asks_contact = any(
            button.get("request_contact") for row in markup.get("keyboard", []) for button in row
        )
        require(text.strip(), "message text is empty")
        require(len(text) <= 4096, "message is too long")
        require(all(len(row) <= 8 for row in keyboard), "too many buttons in a row")
        require(sum(map(len, keyboard)) <= 100, "reply markup is too long")
        for row in keyboard:
            require(all(button["text"] for button in row), "button text is empty")
            require(
                all(1 <= len(button["callback_data"].encode()) <= 64 for button in row), "BUTTON_DATA_INVALID"
            )
        self.sent[int(chat_id)].append({"text": text, "keyboard": keyboard, "asks_contact": asks_contact})
        return self._message(int(chat_id), text=text)

    async def sendPhoto(self, chat_id, photo, caption="", disable_notification="false"):
        require(isinstance(photo, web.FileField), "there is no photo in the request")
        content = photo.file.read()
        require(content.startswith((b"\x89PNG", b"\xff\xd8")), "IMAGE_PROCESS_FAILED")
        require(len(content) <= 10 * 2**20, "file is too big")
        size = Image.open(BytesIO(content)).size
        require(sum(size) <= 10_000 and max(size) <= 20 * min(size), "PHOTO_INVALID_DIMENSIONS")
        require(len(caption) <= 1024, "message caption is too long")
        after_texts = len(self.sent[int(chat_id)])
        self.photos[int(chat_id)].append({"content": content, "caption": caption, "after_texts": after_texts})
        return self._message(int(chat_id), caption=caption)

    async def answerCallbackQuery(self, callback_query_id, text=""):
        require(callback_query_id in self._taps, "query is too old or query ID is invalid")
        require(len(text) <= 200, "MESSAGE_TOO_LONG")
        self.answered[callback_query_id] = text
        return True

    async def setMyCommands(self, commands, scope="{}", language_code=""):
        commands = json.loads(commands)
        require(re.fullmatch("([a-z]{2})?", language_code), "invalid language code specified")
        for each in commands:
            require(re.fullmatch("[a-z0-9_]{1,32}", each["command"]), "BOT_COMMAND_INVALID")
            require(1 <= len(each["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
        menu = [(each["command"], each["description"]) for each in commands]
        self.menus[json.loads(scope).get("chat_id", language_code)] = menu
        return True

    async def setWebhook(self, url, secret_token, allowed_updates):
        require(url.startswith("https://"), "bad webhook: An HTTPS URL must be provided for webhook")
        require(
            re.fullmatch("[A-Za-z0-9_-]{1,256}", secret_token), "secret token contains unallowed characters"
        )
        self.webhook = {"url": url, "secret": secret_token, "kinds": json.loads(allowed_updates)}
        return True

    async def getUpdates(self, timeout, allowed_updates, offset="0"):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self.unconfirmed = [update for update in self.unconfirmed if update["update_id"] >= int(offset)]
        if not self.unconfirmed:
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), float(timeout))
        return self.unconfirmed[:100]


def _user(user_id):
    return {"id": user_id, "is_bot": False, "first_name": "Farmer", "language_code": "en-US"}
