"""Puts the store, the turn and the channels together as one web application."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from sqlalchemy import Connection, select
from sqlalchemy.exc import OperationalError
from starlette.routing import Route

from advisory.knowledge import Knowledge
from bot.background import Background
from bot.cards import MAX_BYTES as MAX_CARD_BYTES
from bot.cards import CardReader
from bot.channels.simulator.routes import Simulator
from bot.channels.sms import Sms
from bot.channels.telegram.card_fetcher import CardFetcher
from bot.channels.telegram.client import TelegramClient
from bot.channels.telegram.receiver import TelegramReceiver
from bot.clock import Clock, system_clock
from bot.courier import Courier
from bot.desk import app as desk
from bot.operations.metrics import Metrics, TimedTurns
from bot.operations.resume import resume
from bot.operations.retention import Retention
from bot.peers import Alone, Peers
from bot.reports.context import Context
from bot.reports.entry import Reports
from bot.reports.followup_queue import FollowupQueue
from bot.reports.jobs import Jobs
from bot.reports.pusher import Pusher, release_leases
from bot.reports.questions import Questions
from bot.reports.reminders import Reminders
from bot.reports.report_queue import ReportQueue
from bot.sending import Send
from bot.settings import Settings
from bot.store import outbox, tables
from bot.store.contacts import Channel
from bot.store.database import open_database
from bot.store.kvk_knowledge import KvkKnowledge
from bot.store.reader import Reader
from bot.store.writer import Writer
from bot.training.workshop import Workshop

log = logging.getLogger(__name__)

TELEGRAM_WEBHOOK = "/webhooks/telegram"
MAX_BODY_BYTES = 256 * 1024
SHUTDOWN_GRACE_S = 5


class Service:
    """The channels' routes are plain Starlette ones, which skip FastAPI's work for each request."""

    def __init__(self, settings: Settings, knowledge: Knowledge, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.knowledge = knowledge
        self.clock = clock
        self._sends = Background()
        self.engine = open_database(settings.database_url)
        self.writer = Writer(self.engine)
        self.reader = Reader(self.engine)
        self.read = self.reader.run
        self.sms = Sms(settings, self.writer, clock)
        self._senders: dict[Channel, Send] = {"sms": self.sms.send} if self.sms.way_out else {}
        self.courier = Courier(self.writer, clock, self._senders, self._sends)
        self.kvk_knowledge = KvkKnowledge(knowledge)
        routes: dict[Channel, object] = {"telegram": settings.telegram_token, "sms": self.sms.way_out}
        channels = frozenset(channel for channel, route in routes.items() if route)
        context = Context(self.reader, self.writer, knowledge, self.kvk_knowledge, clock, channels)
        self._jobs = Jobs(self.engine)
        is_sqlite = self.engine.dialect.name == "sqlite"
        self.peers = (
            Alone(self.engine, self._jobs) if is_sqlite else Peers(self.reader, self.writer, self._jobs)
        )
        self.try_token = self.peers.try_token
        self.turns = TimedTurns(context, self.courier, Reminders(context, self._jobs))
        self.cards = CardReader()
        self.app = FastAPI(
            title="Bhumitra", lifespan=self._running, openapi_url=None, max_body_size=MAX_BODY_BYTES
        )
        self.app.add_exception_handler(OperationalError, _unavailable)

        self._telegram = self._add_telegram(settings)
        self.sms.mount(self.app, self.turns)
        simulator = Simulator(self.turns, self.cards, self.reader, self.peers.opens_try)
        self.app.add_route("/try", simulator.page, ["GET"])
        self.app.add_route("/try/messages", simulator.receive, ["POST"])
        card = Route("/try/card", simulator.receive_card, methods=["POST"], max_body_size=MAX_CARD_BYTES)
        self.app.routes.append(card)
        self.app.add_route("/healthz", self._health, ["GET"])
        if settings.metrics_token:
            self.turns.metrics = Metrics(self.reader, clock, settings.metrics_token.get_secret_value())
            self.app.add_route("/metrics", self.turns.metrics.page, ["GET"])
        self.retention = Retention(context, settings.retention_days)

        self.reports = Reports(context, self._jobs, self.bot_name)
        queues = ReportQueue(context), FollowupQueue(context)
        self.pusher = Pusher(context, queues, self._senders, self._sends)
        self.questions = Questions(context)
        self.workshop = Workshop(context, self._jobs)
        desk.mount(self)

    def bot_name(self) -> str | None:
        return self._telegram[0].name if self._telegram else None

    def _add_telegram(self, settings: Settings) -> tuple[TelegramClient, TelegramReceiver] | None:
        if not settings.telegram_token:
            return None
        secret = settings.telegram_secret.get_secret_value() if settings.telegram_secret else None
        client = TelegramClient(settings.telegram_token.get_secret_value(), settings.telegram_api_url)
        fetcher = CardFetcher(client, self.turns, self.cards, self.reader, self._jobs)
        receiver = TelegramReceiver(client, self.turns, fetcher, self._sends, secret)
        self._senders["telegram"] = client.send
        if secret:
            self.app.add_route(TELEGRAM_WEBHOOK, receiver.receive, ["POST"])
        return client, receiver

    @asynccontextmanager
    async def _running(self, _: FastAPI) -> AsyncIterator[None]:
        """Stops in reverse: first the loops, then the sends under way, and the writer last."""
        if self.engine.dialect.name == "sqlite":  # which serves one server only
            with self.engine.begin() as connection:
                outbox.release_leases(connection)
                release_leases(connection, self.clock())
        loops = Background()
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.writer.close)
            stack.push_async_callback(self.cards.close)
            await stack.enter_async_context(self.peers.running())  # before any turn, which may queue one
            await self.writer.run(resume, self._jobs, self.clock(), with_telegram=bool(self._telegram))
            loops.start(self.retention.keep_purging())
            if self._telegram:
                client, receiver = self._telegram
                await stack.enter_async_context(client)
                public_url = self.settings.public_url
                loops.start(
                    receiver.listen(public_url and public_url + TELEGRAM_WEBHOOK, self.peers.when_eldest)
                )
            stack.push_async_callback(self.sms.close)
            loops.start(self.courier.keep_sweeping())
            loops.start(self.pusher.keep_pushing())
            stack.push_async_callback(self._sends.stop, SHUTDOWN_GRACE_S)
            stack.push_async_callback(loops.stop)
            yield

    async def _health(self, _: Request) -> JSONResponse:
        return JSONResponse({"status": await self.writer.write(_probe, None)})


def _probe(connection: Connection, requests: list[None]) -> list[str]:
    connection.scalar(select(tables.contacts.c.id).limit(1))
    return ["ok"] * len(requests)


async def _unavailable(_: Request, error: Exception) -> JSONResponse:
    """Nothing was committed, so the channel should deliver the message again."""
    log.error("The database is unavailable: %s", error)
    return JSONResponse({"detail": "The database is unavailable. Try again."}, 503, {"Retry-After": "5"})
