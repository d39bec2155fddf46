"""Logging that shows no secret and no phone number, in a traceback either."""

import logging
import re
from collections.abc import Iterable
from urllib.parse import quote

HIDDEN = "[hidden]"
_BOT_TOKEN = r"\d{5,16}(?::|%3A)[\w-]{20,}"
_PHONE_OR_CHAT_ID = r"\+?\d{9,}|\b\d{5}[ -]\d{5}\b"
_PRIVATE = re.compile(f"{_BOT_TOKEN}|{_PHONE_OR_CHAT_ID}")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN).replace(quote(secret), HIDDEN)
    return _PRIVATE.sub(HIDDEN, text)


class RedactingFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = tuple(secrets)

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


def configure_logging(level: str, secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(secrets))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # At DEBUG python-telegram-bot prints farmers' names and messages.
    for library in ("telegram", "alembic", "uvicorn"):
        logging.getLogger(library).setLevel(logging.WARNING)
