"""What staff do with an upload, from the file to confirming it."""

import asyncio
import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection, Row, select

from bot.reports import layouts, rows, shared_phones
from bot.reports.context import BATCH_ROWS, PAGE_ROWS, Context, as_json
from bot.reports.jobs import Jobs
from bot.reports.views import Choice, NotFound, Page, Refused, Upload, UploadStatus, UploadTable
from bot.sheets import cells, files
from bot.sheets.files import MAX_MB, MAX_ROWS, MB
from bot.sheets.layout import JUDGED_ROWS, Layout
from bot.sheets.problems import Problem, SheetError
from bot.sheets.samples import SampleReader
from bot.store.tables.reports import upload_files, upload_rows, uploads

LARGE_BYTES = 200_000
MAX_NAME_CHARS = 200
POLL_S = 0.05

Source = bytes | Sequence[Mapping[str, object]]


class Uploads:
    """Raises `NotFound`, `Refused`, and `SheetError` for a file, a fill or an answer that cannot be used."""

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
        content, filled = await run_in_threadpool(_content, source), as_json(self._checked(fill or {}))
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
        while (upload := await self.get(kvk_id, upload_id)).status in (
            "reading",
            "sending",
        ) and loop.time() < deadline:
            await asyncio.sleep(POLL_S)
        return upload

    async def recent(self, kvk_id: int, after: int | None = None, limit: int = PAGE_ROWS) -> Page[Upload]:
        query = select(uploads).filter_by(kvk_id=kvk_id).where(uploads.c.status != "discarded")
        query = (query.where(uploads.c.id < after) if after else query).order_by(uploads.c.id.desc())
        found = await self._read(lambda connection: connection.execute(query.limit(limit + 1)).all())
        return Page(
            [rows.upload_of(row) for row in found[:limit]], found[limit - 1].id if found[limit:] else None
        )

    async def correct_layout(
        self,
        kvk_id: int,
        upload_id: int,
        table_index: int,
        names: Mapping[str, str],
        units: Sequence[tuple[str, str]],
    ) -> None:
        """Takes answers as `bot.sheets.layout.answered` does, for every table with these headers."""
        answer = dict(names), list(units)

        def judge_again(connection: Connection) -> tuple[list[UploadTable], str]:
            upload = rows.upload_of(_unsent(connection, kvk_id, upload_id))
            if table_index not in range(len(upload.tables)):
                raise NotFound
            tables, fingerprint = upload.tables, upload.tables[table_index].layout.fingerprint
            knowledge = self._context.kvk_knowledge.get(connection, kvk_id)
            for index, table in enumerate(tables):
                if table.layout.fingerprint == fingerprint:
                    spread = _spread(connection, upload_id, index)
                    layout = layouts.corrected(table.layout, [answer], spread, knowledge)
                    tables[index] = UploadTable(table.tab, layout, table.remembered)
            return tables, fingerprint

        tables, fingerprint = await self._read(judge_again)
        await self._read_again(kvk_id, upload_id, tables=as_json(tables))
        await self._write(layouts.remember, kvk_id, fingerprint, answer)

    async def set_fill(self, kvk_id: int, upload_id: int, fill: Mapping[str, str]) -> None:
        """Values, by clean name, for the rows that lack them."""
        await self._read_again(kvk_id, upload_id, fill=as_json(self._checked(fill)))

    async def mend(self, kvk_id: int, upload_id: int, row_id: int, typed: Mapping[int, str]) -> None:
        """Replaces cells, by position, and reads the row again. A confirmed upload then needs confirming."""

        def mend(connection: Connection) -> None:
            upload = _in_state(connection, kvk_id, upload_id, ("ready", "confirmed"))
            row = connection.execute(select(upload_rows).filter_by(id=row_id, upload_id=upload_id)).first()
            if row is None:
                raise NotFound
            if row.verdict == "filed":
                raise Refused("wrong_state")
            raw = rows.decode_raw(row.raw)
            held = rows.padded(raw, rows.upload_of(upload), row.table_index)
            mended = (
                cell if (text := typed.get(at)) is None or text.strip() == cells.text(cell) else text
                for at, (_, cell) in enumerate(held)
            )
            raw = msgspec.structs.replace(raw, cells=tuple(mended))
            (checked,) = rows.check(
                connection, self._context, upload, [(row_id, row.table_index, raw)], upload.total
            )
            connection.execute(rows.SAVE, checked | {"raw": as_json(raw)})
            same_phone = upload_rows.c.phone == checked["phone"]
            shared_phones.mark(connection, shared_phones.unmarked(connection, upload_id, same_phone))
            if checked["verdict"] in rows.TO_SEND:
                rows.update_upload(connection, upload_id, status="ready")

        await self._write(mend)

    async def choose(self, kvk_id: int, upload_id: int, choice: Choice, row_id: int | None = None) -> None:
        """Has one changed row, or all of them, sent on confirming: as a correction, or as another sample."""

        def choose_some(connection: Connection) -> bool:
            _in_state(connection, kvk_id, upload_id, ("ready", "confirmed"))
            changed = select(upload_rows.c.id).filter_by(upload_id=upload_id, verdict="changed")
            changed = changed if row_id is None else changed.filter_by(id=row_id)
            if row_ids := list(connection.scalars(changed.limit(BATCH_ROWS // 5))):
                rows.choose(connection, self._context, kvk_id, row_ids, choice)
                rows.update_upload(connection, upload_id, status="ready")
            return bool(row_ids)

        while await self._write(choose_some):
            pass

    async def confirm(self, kvk_id: int, upload_id: int) -> None:
        """Sends the new rows and the chosen corrections. A second click does nothing."""

        def confirm(connection: Connection) -> None:
            upload = _in_state(connection, kvk_id, upload_id, ("ready", "sending", "confirmed"))
            if upload.status == "ready":
                rows.update_upload(
                    connection, upload_id, status="sending", done=0, confirmed_at=self._context.clock()
                )
                self._jobs.enqueue(connection, "push_upload", upload_id, large=upload.large)

        await self._write(confirm)
        self._jobs.wake()

    async def discard(self, kvk_id: int, upload_id: int) -> None:
        def discard(connection: Connection) -> None:
            upload = _unsent(
                connection, kvk_id, upload_id, ("reading", "asking", "ready", "failed", "discarded")
            )
            rows.update_upload(connection, upload_id, status="discarded")
            self._jobs.enqueue(connection, "drop_upload", upload_id, large=upload.large)

        await self._write(discard)
        self._jobs.wake()

    async def _read_again(self, kvk_id: int, upload_id: int, **values: str) -> None:
        def restart(connection: Connection) -> None:
            upload = _unsent(connection, kvk_id, upload_id)
            rows.update_upload(connection, upload_id, status="reading", done=0, **values)
            self._jobs.enqueue(connection, "read_upload", upload_id, large=upload.large)

        await self._write(restart)
        self._jobs.wake()

    def _checked(self, fill: Mapping[str, str]) -> dict[str, str]:
        given = {name: value for name, value in sorted(fill.items()) if value.strip()}
        SampleReader(Layout((), ""), self._context.knowledge, given)  # which refuses a bad one
        return given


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


def _in_state(
    connection: Connection, kvk_id: int, upload_id: int, states: Collection[UploadStatus]
) -> Row[Any]:
    upload = rows.find_upload(connection, kvk_id, upload_id)
    if upload.status not in states:
        raise Refused("wrong_state")
    return upload


def _unsent(
    connection: Connection,
    kvk_id: int,
    upload_id: int,
    states: Collection[UploadStatus] = ("asking", "ready"),
) -> Row[Any]:
    upload = _in_state(connection, kvk_id, upload_id, states)
    if upload.confirmed_at:
        raise Refused("wrong_state")
    return upload


def _spread(connection: Connection, upload_id: int, table_index: int) -> list[files.Row]:
    """Enough of a table's rows to judge its columns by."""
    own = (
        select(upload_rows.c.id).filter_by(upload_id=upload_id, table_index=table_index).order_by("position")
    )
    ids = connection.scalars(own).all()
    some = select(upload_rows.c.raw).where(upload_rows.c.id.in_(ids[:: len(ids) // JUDGED_ROWS + 1]))
    return [files.Row(raw.number, raw.cells) for raw in map(rows.decode_raw, connection.scalars(some))]
