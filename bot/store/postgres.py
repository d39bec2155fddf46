"""Makes PostgreSQL keep the promises that the queries rely on, with any number of servers.

A write waits for all others, as on SQLite, so it may check and then act. The exception is the bulk of the
work: a write that names its contacts waits only for those who name the same ones.
"""

from zlib import crc32

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DataError, OperationalError

ALL, CONTACT = 0x6268_0001, 0x6268_0002  # our two kinds of advisory lock
FROZEN_AFTER = "30s"  # when a server that has hung loses its locks
CLASH_AFTER = "250ms"  # sooner than PostgreSQL looks for a deadlock
# So that a database that has gone silent is an error, and no endless wait.
TIME_LIMITS = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "10"}
OVER_A_LIMIT = "54"  # the class of SQLSTATE


def create(url: URL, **options: object) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query={**TIME_LIMITS, **url.query})
    engine = create_engine(url, pool_pre_ping=True, **options)
    event.listen(engine, "connect", _accept_any_text)
    event.listen(engine, "begin", _begin)
    event.listen(engine, "handle_error", _blame)
    return engine


def _begin(connection: Connection) -> None:
    options = connection.get_execution_options()
    if options.get("reading"):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return
    locks = f"SELECT pg_advisory_xact_lock({ALL}, 0)"
    if addresses := options.get("contacts"):
        keys = sorted({crc32(address.encode()) >> 1 for address in addresses})  # one order, so no deadlock
        locks = (
            f"SELECT pg_advisory_xact_lock_shared({ALL}, 0);"
            f"SELECT pg_advisory_xact_lock({CONTACT}, key) FROM unnest(ARRAY{keys}) AS key;"
            f"SET LOCAL lock_timeout = '{CLASH_AFTER}'"
        )
    connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_AFTER}'; {locks}")


class _AnyText(StrDumperUnknown):
    """Anyone can type a NUL, and PostgreSQL's text cannot hold one."""

    def dump(self, text: str) -> Buffer | None:
        return super().dump(text.replace("\0", "\N{REPLACEMENT CHARACTER}"))


def _accept_any_text(connection: psycopg.Connection, _: object) -> None:
    connection.adapters.register_dumper(str, _AnyText)


def _blame(context: ExceptionContext) -> Exception | None:
    """`OperationalError` must mean an outage, which is worth trying again, and nothing else."""
    cause = context.original_exception
    if context.is_disconnect and not context.is_pre_ping:
        return OperationalError(None, None, cause, connection_invalidated=True)
    if isinstance(cause, psycopg.Error) and (cause.sqlstate or "").startswith(OVER_A_LIMIT):
        return DataError(None, None, cause)
    return None
