"""`bhumitra doctor`, `backup` and `restore`, as the terminal sees them."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from bot.clock import system_clock
from bot.logs import hide_secrets
from bot.operations.backup import back_up
from bot.operations.copying import Refusal
from bot.operations.doctor import cause, examine
from bot.operations.restore import restore as restore_into
from bot.server import read_settings
from bot.settings import Settings


def doctor() -> None:
    settings = read_settings()
    findings = asyncio.run(examine(settings, system_clock()))
    for each in findings:
        print(f"{each.verdict:6}{each.part:10}{hide_secrets(each.text, settings.secrets())}")
    if any(each.verdict == "FAULT" for each in findings):
        raise SystemExit(1)


def backup(file: Path) -> None:
    with _explained("No backup was written.") as settings:
        print(f"Wrote {back_up(settings.database_url, file):,} rows to {file}.")


def restore(file: Path) -> None:
    with _explained("Nothing was restored.") as settings:
        print(f"Restored {restore_into(settings.database_url, file):,} rows. Start the servers again.")


@contextmanager
def _explained(outcome: str) -> Iterator[Settings]:
    settings = read_settings()
    try:
        yield settings
    except (Refusal, SQLAlchemyError, OSError) as error:
        raise SystemExit(hide_secrets(f"{cause(error).rstrip('.')}. {outcome}", settings.secrets())) from None
