"""A throwaway PostgreSQL on loopback, for the fault run and the tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any, Self

import psycopg

START_TIMEOUT_S = 60


def programs() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Cluster:
    def __init__(self, *, durable: bool = True) -> None:
        self._durable = durable
        self._port = free_port()
        self._password = token_hex(16)

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="bhumitra-postgres-"))
        self._options: dict[str, Any] = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        (self._folder / "password").write_text(self._password)
        # Sorted by a language's rules, as most installations are.
        initdb = (
            f"{programs()}/initdb -D data -U bhumitra -A password --pwfile password -E UTF8 --no-locale -N"
        )
        subprocess.run(
            [*initdb.split(), "--locale-provider=icu", "--icu-locale=en-US"], check=True, **self._options
        )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        server = f"{programs()}/postgres -D data -h 127.0.0.1 -p {self._port} -k {self._folder} -N 200"
        command = server.split() + ([] if self._durable else ["-F", "--full_page_writes=off"])
        self._server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._options)
        deadline = time.monotonic() + START_TIMEOUT_S
        while True:
            try:
                return self._execute("SELECT 1")
            except psycopg.OperationalError:
                if time.monotonic() > deadline or self._server.poll() is not None:
                    raise
                time.sleep(0.05)

    def stop(self) -> None:
        """With no checkpoint and no goodbye, so the next start recovers as from a crash."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    @contextmanager
    def database(self, template_url: str = "/template1") -> Iterator[str]:
        """The URL of a new database: empty, or a copy of another."""
        name = f"bhumitra_{token_hex(6)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template_url.rpartition('/')[2]}")
        yield self._url(name)
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _url(self, name: str) -> str:
        return f"postgresql://bhumitra:{self._password}@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)
