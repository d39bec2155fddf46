"""The whole service on loopback, with a database of its own and a clock that tests move."""

import asyncio
import sqlite3
import time
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import psycopg

from bot.server import Server
from bot.service import Service
from bot.settings import Settings
from tests.service.fake_telegram import TOKEN

TELEGRAM_SECRET = "telegram-secret"
SMS_SECRET = "sms-secret"
PHONE = "+919876543210"
RICE = "rice thanjavur samba irrigated transplanted clay 2 acre ph 7.2 ec 0.3 n 210 p 18 k 300"


async def until(condition, timeout_s=20):
    async with asyncio.timeout(timeout_s):
        while not condition():
            await asyncio.sleep(0.01)


class Clock:
    def __init__(self):
        self.now = datetime(2026, 8, 10, 5, 0, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


class Harness:
    def __init__(self, database_url, knowledge, telegram, http):
        self.telegram = telegram
        self.http = http
        self.clock = Clock()
        self.settings = {
            "database_url": database_url,
            "public_url": "https://kvk.example",
            "telegram_token": TOKEN,
            "telegram_secret": TELEGRAM_SECRET,
            "telegram_api_url": telegram.url,
            "sms_secret": SMS_SECRET,
        }
        self._knowledge = knowledge
        self._serving = None
        self._connection = None
        self._sms_ids = count()

    @property
    def database(self):
        """The SQLite file, or None on PostgreSQL."""
        _, is_sqlite, path = self.settings["database_url"].partition("sqlite:///")
        return Path(path) if is_sqlite else None

    async def start(self, **changes):
        """Starts the service, or restarts it on the same database."""
        await self.stop()
        self.settings |= changes
        settings = Settings(_env_file=None, **self.settings)
        self.service = Service(settings, self._knowledge, self.clock)
        self._server = Server(self.service, settings, "127.0.0.1", 0)
        self._server.capture_signals = nullcontext
        self._stopping = asyncio.Event()
        self._server.main_loop = self._stopping.wait  # its own looks up only ten times a second
        self._serving = asyncio.create_task(self._server.serve())
        await until(lambda: self._server.started or self._serving.done())
        self.url = self._server.url
        return self

    async def stop(self):
        if self._serving:
            self._stopping.set()
            await self._serving
            self._serving = None
        self.disconnect()

    def disconnect(self):
        if self._connection:
            self._connection = self._connection.close()

    async def post(self, path, headers=None, **body):
        async with self.http.post(self.url + path, headers=headers, **body) as response:
            await response.read()
            return response

    async def webhook(self, update, secret=TELEGRAM_SECRET):
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
        return (await self.post("/webhooks/telegram", headers, json=update)).status

    async def deliver(self, update, chat_id):
        """Posts an update and returns the texts that the chat got for it."""
        before = len(self.telegram.sent[chat_id])
        assert await self.webhook(update) == 200
        await self.all_sent()
        return self.telegram.texts(chat_id)[before:]

    async def say(self, chat_id, *texts):
        """The replies to the last of the texts."""
        return [await self.deliver(self.telegram.message(chat_id, text), chat_id) for text in texts][-1]

    async def post_sms(self, secret=SMS_SECRET, **body):
        return await self.post("/webhooks/sms", {"Authorization": f"Bearer {secret}"}, **body)

    async def sms(self, text, sender=PHONE, id=None):
        body = {"id": id or f"sms-{next(self._sms_ids)}", "from": sender, "text": text}
        response = await self.post_sms(json=body)
        assert response.status == 200
        return (await response.json())["replies"]

    async def link(self, chat_id, phone=PHONE):
        """Shares the chat's own contact, and returns the replies."""
        return await self.deliver(self.telegram.contact(chat_id, phone.removeprefix("+"), chat_id), chat_id)

    async def pushed(self, **duration):
        """Moves the clock, and sends every push that is due without waiting for the real seconds."""
        self.clock.advance(**duration)
        due = "SELECT id, attempts FROM {} WHERE due_at IS NOT NULL"
        queues = ("reports", "followups")
        before = None
        while before != (before := [self.rows(due.format(queue)) for queue in queues]):
            await self.service.pusher.push_round()
            await until(lambda: not any(self.rows(f"SELECT id FROM {each} WHERE leased") for each in queues))

    async def time_passes(self, **duration):
        """As `pushed`, and for the delayed jobs too, which DBOS times by the real clock."""
        self.clock.advance(**duration)
        passed_ms = timedelta(**duration) // timedelta(milliseconds=1)
        self.rows("UPDATE workflow_status SET delay_until_epoch_ms = delay_until_epoch_ms - ?", passed_ms)
        due = "SELECT 1 FROM workflow_status WHERE status != 'SUCCESS' AND delay_until_epoch_ms <= ?"
        await until(lambda: not self.rows(due, time.time() * 1000))
        await self.pushed()

    async def all_sent(self):
        await until(lambda: not self.column("SELECT id FROM outbox WHERE status = 'waiting'"))

    async def none_in_flight(self):
        await until(lambda: not self.column("SELECT id FROM outbox WHERE leased_until IS NOT NULL"))

    async def later(self, **duration):
        """Moves the clock, and lets the outbox try what has fallen due."""
        await self.none_in_flight()
        self.clock.advance(**duration)
        await self.service.courier.sweep()
        await self.none_in_flight()

    def rows(self, query, *parameters):
        if self.database:
            self._connection = self._connection or sqlite3.connect(self.database, isolation_level=None)
            return self._connection.execute(query, parameters).fetchall()
        if not self._connection or self._connection.closed:
            options = "-c search_path=public,dbos"
            self._connection = psycopg.connect(
                self.settings["database_url"], autocommit=True, options=options
            )
        cursor = self._connection.execute(query.replace("%", "%%").replace("?", "%s"), parameters)
        return cursor.fetchall() if cursor.description else []

    def everything(self):
        """Each table's rows, as text."""
        listed = "SELECT tablename FROM pg_tables WHERE schemaname IN ('public', 'dbos')"
        tables = self.column(
            "SELECT name FROM sqlite_master WHERE type = 'table'" if self.database else listed
        )
        return {table: str(self.rows(f"SELECT * FROM {table}")) for table in tables}

    def column(self, query, *parameters):
        return [value for (value,) in self.rows(query, *parameters)]

    def count(self, table):
        return self.column(f"SELECT count(*) FROM {table}")[0]

    def state(self, address):
        query = "SELECT state FROM dialogs JOIN contacts ON id = contact_id WHERE address = ?"
        return self.column(query, str(address))[0]

    @contextmanager
    def database_fault(self, table="outbox", outage=True):
        """Every insert fails: as on a full disk, or else as if its row were at fault."""
        trigger = f"CREATE TRIGGER fault BEFORE INSERT ON {table}"
        if self.database:
            failing = "abs(-9223372036854775808)" if outage else "raise(ABORT, 'no')"
            self.rows(f"{trigger} BEGIN SELECT {failing}; END")
        else:
            body = f"BEGIN RAISE {'disk_full' if outage else 'check_violation'}; END"
            self.rows(f"CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS '{body}'")
            self.rows(f"{trigger} EXECUTE FUNCTION fault()")
        yield
        self.rows("DROP TRIGGER fault" if self.database else "DROP FUNCTION fault CASCADE")
