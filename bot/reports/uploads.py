"""An upload as a whole: it is taken, then confirmed or discarded."""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence

import msgspec
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection, select

from bot.reports import rows
from bot.reports.context import PAGE_ROWS, Context, as_json
from bot.reports.jobs import Jobs
from bot.reports.views import Page, Refused, Upload
from bot.sheets.files import MAX_MB, MAX_ROWS, MB
from bot.sheets.problems import Problem, SheetError
from bot.store.tables.reports import upload_files, uploads

LARGE_BYTES = 200_000
MAX_NAME_CHARS = 200
POLL_S = 0.05

Source = bytes | Sequence[Mapping[str, object]]


class Uploads:
    """Raises `NotFound`, `Refused`, and `SheetError` for a file or a fill that cannot be used."""

    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        self._jobs = jobs
        self._read, self._write = context.reader.run, context.writer.run

    async def create(
        self,
        kvk_id: int,
        name: str,
        source: Source,
        *,
        fill: Mapping[str, str] | None = None,
        key: str | None = None,
        send: bool = False,
    ) -> Upload:
        """Starts to read a file, or records under clean column names. The same `key` gives the same upload.

        `send` confirms it in advance, unless its layout raises a query.
        """
        content, filled = (
            await run_in_threadpool(_content, source),
            as_json(rows.checked_fill(fill or {}, self._context.knowledge)),
        )
        digest = await run_in_threadpool(
            lambda: hashlib.sha256(f"{filled}{send}".encode() + content).hexdigest()
        )
        values = {
            "name": name[:MAX_NAME_CHARS],
            "is_file": isinstance(source, bytes),
            "fill": filled,
            "send": send,
        }
        large, now = len(content) > LARGE_BYTES, self._context.clock()

        def add(connection: Connection) -> int:
            same = select(uploads.c.id, uploads.c.digest).filter_by(kvk_id=kvk_id, key=key)
            if key and (earlier := connection.execute(same).first()):
                if earlier.digest != digest:
                    raise Refused("key_reused")
                return int(earlier.id)
            insert = uploads.insert().values(
                kvk_id=kvk_id,
                key=key or None,
                digest=digest,
                large=large,
                status="reading",
                created_at=now,
                **values,
            )
            upload_id: int = connection.execute(insert.returning(uploads.c.id)).scalar_one()
            connection.execute(upload_files.insert(), {"upload_id": upload_id, "content": content})
            self._jobs.enqueue(connection, "read_upload", upload_id, large=large)
            return upload_id

        upload_id = await self._write(add)
        self._jobs.wake()
        return await self.get(kvk_id, upload_id)

    async def get(self, kvk_id: int, upload_id: int) -> Upload:
        return rows.upload_of(await self._read(rows.find_upload, kvk_id, upload_id))

    async def settled(self, kvk_id: int, upload_id: int, within_s: float) -> Upload:
        """The upload once no job is at work on it, or as it stands when the time is up."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + within_s
        while (upload := await self.get(kvk_id, upload_id)).at_work and loop.time() < deadline:
            await asyncio.sleep(POLL_S)
        return upload

    async def recent(self, kvk_id: int, after: int | None = None, limit: int = PAGE_ROWS) -> Page[Upload]:
        query = select(uploads).filter_by(kvk_id=kvk_id).where(uploads.c.status != "discarded")
        query = (query.where(uploads.c.id < after) if after else query).order_by(uploads.c.id.desc())
        found = await self._read(lambda connection: connection.execute(query.limit(limit + 1)).all())
        return Page(
            [rows.upload_of(row) for row in found[:limit]], found[limit - 1].id if found[limit:] else None
        )

    async def confirm(self, kvk_id: int, upload_id: int) -> None:
        """Sends the new rows and the chosen corrections. A second click does nothing."""

        def confirm(connection: Connection) -> None:
            upload = rows.find_in_state(connection, kvk_id, upload_id, ("ready", "sending", "confirmed"))
            if upload.status == "ready":
                rows.update_upload(
                    connection, upload_id, status="sending", done=0, confirmed_at=self._context.clock()
                )
                self._jobs.enqueue(connection, "push_upload", upload_id, large=upload.large)

        await self._write(confirm)
        self._jobs.wake()

    async def discard(self, kvk_id: int, upload_id: int) -> None:
        def discard(connection: Connection) -> None:
            upload = rows.find_unsent(
                connection, kvk_id, upload_id, ("reading", "asking", "ready", "failed", "discarded")
            )
            rows.update_upload(connection, upload_id, status="discarded")
            self._jobs.enqueue(connection, "drop_upload", upload_id, large=upload.large)

        await self._write(discard)
        self._jobs.wake()


def _content(source: Source) -> bytes:
    if not isinstance(source, bytes):
        if not 0 < len(source) <= MAX_ROWS:
            raise SheetError(Problem("too_many_rows", high=MAX_ROWS) if source else Problem("no_rows"))
        records = [
            {name: "" if value is None else str(value) for name, value in each.items()} for each in source
        ]
        source = msgspec.json.encode(records)
    if len(source) > MAX_MB * MB:
        raise SheetError(Problem("too_large", high=MAX_MB))
    return source
