"""The way back in for an admin who is locked out. It needs the server's own access to the database."""

from sqlalchemy import Connection

from bot.clock import system_clock
from bot.desk.gate import JOIN
from bot.settings import Settings
from bot.store import accounts, audit
from bot.store import accounts_tokens as tokens
from bot.store.database import open_database
from bot.wording.language import N_


def reset_password(username: str) -> None:
    """Print a one-time link that sets a new password."""
    settings = Settings()
    with open_database(settings.database_url).begin() as connection:
        print(_offer(connection, username, settings.public_url or "http://127.0.0.1:8000"))


def _offer(connection: Connection, username: str, site: str) -> str:
    match = {"username": username.casefold()} if username else {"is_operator": True}
    account = accounts.find(connection, **match, disabled=False)
    if account is None:
        raise SystemExit("There is no such account, or it is disabled.")
    now = system_clock()
    audit.add(connection, account.kvk_id, "bhumitra", N_("Reset a password"), account.username, now)
    token = tokens.add_link(connection, "password", now, account.id)
    return f"A new password for {account.username}: {site}{JOIN}{token}"
