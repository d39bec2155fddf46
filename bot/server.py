"""`bhumitra serve`: reads the settings, runs the service and says where it is."""

import gc
import signal
import socket
import sys

import uvicorn
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError

from advisory.knowledge import load_knowledge
from bot.desk.app import first_admin_path
from bot.logs import configure_logging
from bot.service import SHUTDOWN_GRACE_S, Service
from bot.settings import ENV_PREFIX, Settings

THREAD_SWITCH_S = 0.0005


class Server(uvicorn.Server):
    def __init__(self, service: Service, settings: Settings, host: str, port: int) -> None:
        config = uvicorn.Config(
            service.app,
            host=host,
            port=port,
            log_config=None,
            access_log=False,  # it would hold the token of /try
            timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
        )
        super().__init__(config)
        self._service = service
        self._settings = settings

    @property
    def url(self) -> str:
        host, port = self.servers[0].sockets[0].getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            print(self._welcome(), flush=True)

    def _welcome(self) -> str:
        settings = self._settings
        telegram = "on" if settings.telegram_token else f"off (set {ENV_PREFIX}TELEGRAM_TOKEN)"
        hooks = ", ".join(each.path for each in self._service.sms.gateways if each.receives)
        sms = f"on ({hooks})" if hooks else f"off (set {ENV_PREFIX}SMS_SECRET, or see docs/sms.md)"
        way_out = self._service.sms.way_out
        gateway = f"on ({way_out.name})" if way_out else f"off (set {ENV_PREFIX}SMS_GATEWAY_URL)"
        first = first_admin_path(self._service)
        desk = f"{first}  (works once: it makes the first admin)" if first else "/desk"
        return (
            f"Bhumitra is running at {self.url}\n"
            f"  Try it:   {settings.public_url or self.url}/try?token={self._service.try_token}\n"
            f"  Desk:     {settings.public_url or self.url}{desk}\n"
            f"  Telegram: {telegram}\n"
            f"  SMS:      {sms}\n"
            f"  SMS push: {gateway}\n"
            f"  Database: {self._service.engine.url.set(query={})}"
        )


def serve(host: str, port: int) -> None:
    settings = read_settings()
    configure_logging(settings.log_level, settings.secrets())
    knowledge = load_knowledge()
    try:
        service = Service(settings, knowledge)
    except (SQLAlchemyError, OSError) as error:
        raise SystemExit(f"{ENV_PREFIX}DATABASE_URL: the database cannot be opened: {error}") from None
    gc.set_threshold(50_000)  # turns make many objects and few cycles; the default takes a fifth of the CPU
    gc.freeze()  # or each full collection stalls every chat while it walks the libraries and models
    sys.setswitchinterval(THREAD_SWITCH_S)  # or each SQL call of a turn waits 5 ms behind an import
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn raises it again once it has stopped
    Server(service, settings, host, port).run()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        problems = (f"{ENV_PREFIX}{str(each['loc'][0]).upper()}: {each['msg']}" for each in invalid.errors())
        raise SystemExit("\n".join(problems)) from None
