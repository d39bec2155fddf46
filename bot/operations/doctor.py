"""Checks an installation, and says what to do about each fault. It changes nothing and sends no message."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from dotenv import dotenv_values
from msgspec import Struct
from sqlalchemy import Connection, make_url, select
from sqlalchemy.exc import SQLAlchemyError
from telegram import Bot, WebhookInfo
from telegram.error import InvalidToken, TelegramError

from bot.channels import gateways
from bot.channels.telegram.request import AiohttpRequest
from bot.operations.backup import snapshot, sqlite_file
from bot.operations.copying import Refusal, known_revisions, revision_of
from bot.operations.metrics import backlog
from bot.service import TELEGRAM_WEBHOOK
from bot.settings import ENV_PREFIX, Settings
from bot.store.tables import outbox

MIN_FREE_MB = 500
STUCK_AFTER = timedelta(minutes=10)
RECENT = timedelta(hours=1)


class Finding(Struct, frozen=True):
    verdict: Literal["ok", "note", "FAULT"]
    part: str
    text: str


async def examine(settings: Settings, now: datetime) -> list[Finding]:
    database, telegram, sms = await asyncio.gather(
        asyncio.to_thread(list, _database(settings.database_url, now)),
        _telegram(settings, now),
        _sms(settings),
    )
    return [*_settings(settings), *telegram, *sms, *database]


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding("ok", "settings", "They are valid.")
    known = {ENV_PREFIX + name.upper() for name in Settings.model_fields}
    for name in sorted({each.upper() for each in (*os.environ, *dotenv_values(".env"))} - known):
        if name.startswith(ENV_PREFIX):
            yield Finding("note", "settings", f"{name} is not a setting. Check its spelling.")
    if Path(".env").is_file() and Path(".env").stat().st_mode & 0o077:
        yield Finding("note", "settings", "Other users can open .env. Run `chmod 600 .env`.")
    if settings.public_url and not settings.public_url.startswith("https:"):
        yield Finding(
            "note", "settings", f"Without https in {ENV_PREFIX}PUBLIC_URL, passwords travel in the open."
        )


async def _telegram(settings: Settings, now: datetime) -> list[Finding]:
    if not settings.telegram_token:
        return [Finding("note", "token", f"Telegram is off. Set {ENV_PREFIX}TELEGRAM_TOKEN to turn it on.")]
    request, token = AiohttpRequest(), settings.telegram_token.get_secret_value()
    bot = Bot(token, f"{settings.telegram_api_url}/bot", request=request, get_updates_request=request)
    await request.initialize()
    try:
        name, hook = (await bot.get_me()).username, await bot.get_webhook_info()
    except InvalidToken:
        return [Finding("FAULT", "token", "Telegram refuses it. Copy it again from @BotFather.")]
    except TelegramError as error:
        advice = f"Check the network and {ENV_PREFIX}TELEGRAM_API_URL."
        return [Finding("FAULT", "token", f"Telegram cannot be reached ({error.message}). {advice}")]
    finally:
        await request.shutdown()
    return [Finding("ok", "token", f"It is that of @{name}."), _webhook(settings, hook, now)]


def _webhook(settings: Settings, hook: WebhookInfo, now: datetime) -> Finding:
    ours = settings.public_url + TELEGRAM_WEBHOOK if settings.public_url and settings.telegram_secret else ""
    theirs = hook.url.partition("?")[0]  # another program's may carry a secret
    pending = f"Updates waiting at Telegram: {hook.pending_update_count}."
    if hook.url and not ours:
        advice = f"Set {ENV_PREFIX}PUBLIC_URL and {ENV_PREFIX}TELEGRAM_SECRET, or call deleteWebhook."
        return Finding("FAULT", "webhook", f"Telegram calls {theirs}, so polling gets nothing. {advice}")
    if not ours:
        return Finding("ok", "webhook", f"There is none, so the bot polls. {pending}")
    if hook.url != ours:
        advice = "Start or restart `bhumitra serve`, which registers it."
        return Finding("FAULT", "webhook", f"Telegram calls {theirs or 'nothing'}, not {ours}. {advice}")
    if not hook.last_error_date or now - hook.last_error_date > RECENT:
        return Finding("ok", "webhook", f"Telegram calls {ours}. {pending}")
    error = f"At {hook.last_error_date:%H:%M} UTC Telegram met: {hook.last_error_message}. {pending}"
    if not hook.pending_update_count:
        return Finding("note", "webhook", error)
    return Finding("FAULT", "webhook", f"{error} Check the server, its proxy and its certificate.")


async def _sms(settings: Settings) -> list[Finding]:
    findings = []
    for gateway in gateways.configured(settings):
        if problem := await gateway.check():
            advice = "Check that it runs, and its address and password (docs/sms.md)."
            findings.append(Finding("FAULT", "gateway", f"{gateway.name}: {problem.rstrip('.')}. {advice}"))
        else:
            way_in = f"it should call {gateway.path}" if gateway.receives else "its webhook is off"
            way_out = "it answers" if gateway.sends else "it is not set up to send"
            findings.append(Finding("ok", "gateway", f"{gateway.name}: {way_out}, and {way_in}."))
    return findings or [Finding("note", "gateway", "SMS is off. docs/sms.md says how to connect a gateway.")]


def _database(url: str, now: datetime) -> Iterator[Finding]:
    try:
        if path := sqlite_file(url):
            yield _disk(path)
        with snapshot(url) as connection:
            yield from _content(connection, str(make_url(url).set(query={})), now)
    except Refusal as absent:
        yield Finding("note", "database", f"{absent} `bhumitra serve` creates it.")
    except (SQLAlchemyError, OSError, ValueError) as error:
        yield Finding(
            "FAULT", "database", f"{cause(error)}. Check {ENV_PREFIX}DATABASE_URL, and that it runs."
        )


def cause(error: Exception) -> str:
    """The driver's own first line, without the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _disk(path: Path) -> Finding:
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK):
        return Finding("FAULT", "disk", f"This user cannot write to {nearest}. Run as its owner.")
    if (free_mb := shutil.disk_usage(nearest).free // 10**6) < MIN_FREE_MB:
        return Finding(
            "FAULT", "disk", f"Only {free_mb} MB are free. Make room: a full disk refuses messages."
        )
    return Finding("ok", "disk", f"{free_mb:,} MB are free.")


def _content(connection: Connection, name: str, now: datetime) -> Iterator[Finding]:
    revision, known = revision_of(connection), known_revisions(connection)
    if revision not in (None, *known):
        yield Finding("FAULT", "database", f"A newer version has migrated {name}. Upgrade Bhumitra.")
    elif revision != known[0]:
        yield Finding("note", "database", f"{name} is not migrated yet. `bhumitra serve` does that.")
    else:
        yield Finding("ok", "database", f"{name} answers, and is migrated.")
        yield _outbox(connection, now)


def _outbox(connection: Connection, now: datetime) -> Finding:
    waiting, longest_s = backlog(connection, outbox, now)
    if longest_s <= STUCK_AFTER.total_seconds():
        return Finding("ok", "outbox", f"Unsent: {waiting}, and none is stuck.")
    # The log is silent about a reply that the day's budget holds back.
    oldest = select(outbox.c.reason).where(outbox.c.due_at.is_not(None)).order_by(outbox.c.id).limit(1)
    reason = connection.scalar(oldest)
    advice = f"Its last try: {reason.rstrip('.')}." if reason else "Check that the server runs."
    return Finding("FAULT", "outbox", f"Unsent: {waiting}, one for {longest_s // 60:.0f} minutes. {advice}")
