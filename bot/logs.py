"""Logging that shows no secret and no phone number, in a traceback either."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import quote

HIDDEN = "[hidden]"
_BOT_TOKEN = re.compile(r"\d{5,16}(?::|%3A)[\w-]{20,}")
_PHONE_OR_CHAT_ID = re.compile(r"\+?\d{9,}|\b\d{5}[ -]\d{5}\b")


def hide_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN).replace(quote(secret), HIDDEN)
    return _BOT_TOKEN.sub(HIDDEN, text)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    return _PHONE_OR_CHAT_ID.sub(HIDDEN, hide_secrets(text, secrets))


class RedactingFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = tuple(secrets)

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


class JsonFormatter(RedactingFormatter):
    """One object to a line. Its texts are redacted first, since escaping would disguise a secret."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": redact(record.getMessage(), self._secrets),
        }
        if record.exc_info:
            entry["exception"] = redact(self.formatException(record.exc_info), self._secrets)
        return json.dumps(entry)


def configure_logging(level: str, secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter((RedactingFormatter if sys.stderr.isatty() else JsonFormatter)(secrets))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # At DEBUG python-telegram-bot prints farmers' names and messages.
    for library in ("telegram", "alembic", "uvicorn"):
        logging.getLogger(library).setLevel(logging.WARNING)
    # Left alone, DBOS adds a handler of its own, which would neither redact nor write JSON.
    jobs = logging.getLogger("dbos")
    jobs.handlers, jobs.propagate = [handler], False
