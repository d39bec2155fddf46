"""The job that reads an upload: it stores the rows, then checks them. Nothing is sent from here."""

from collections.abc import Callable
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, func, select

from bot.reports import layouts, rows, shared_phones
from bot.reports.context import BATCH_ROWS, Context, as_json
from bot.reports.jobs import Jobs
from bot.reports.rows import Raw
from bot.sheets.cells import Cell
from bot.sheets.problems import Problem, SheetError
from bot.sheets.tables import open_sheet
from bot.store.tables.reports import reports, upload_files, upload_rows, uploads

MAX_SKIPPED = 100


class Intake:
    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        self._jobs = jobs
        jobs.register("read_upload", self._read, self._fail)
        jobs.register("drop_upload", self._drop, self._drop)

    async def _read(self, upload_id: int) -> None:
        try:
            await self._store_rows(upload_id)
            await self._check_rows(upload_id)
        except SheetError as error:
            await self._fail(upload_id, error.problem)

    async def _fail(self, upload_id: int, problem: Problem | None = None) -> None:
        def fail(connection: Connection) -> None:
            cause = as_json(problem or Problem("unreadable"))
            rows.update_upload(connection, upload_id, status="failed", problem=cause)

        if await self._write(upload_id, fail):
            await self._drop(upload_id)

    async def _drop(self, upload_id: int) -> None:
        def drop_some(connection: Connection) -> int:
            connection.execute(upload_files.delete().filter_by(upload_id=upload_id))
            some = select(upload_rows.c.id).filter_by(upload_id=upload_id).limit(BATCH_ROWS)
            return connection.execute(upload_rows.delete().where(upload_rows.c.id.in_(some))).rowcount

        while await self._context.writer.run(drop_some):
            pass

    async def _store_rows(self, upload_id: int) -> None:
        opened = await self._context.reader.run(self._open, upload_id)
        if opened is None:
            return
        raws, stored, about = opened

        def batch(start: int) -> list[dict[str, object]]:
            return [
                {"upload_id": upload_id, "position": at, "table_index": index, "raw": as_json(raw)}
                for at, (index, raw) in enumerate(raws[start : start + BATCH_ROWS], start)
            ]

        def finish(connection: Connection) -> None:
            connection.execute(upload_files.delete().filter_by(upload_id=upload_id))
            rows.update_upload(connection, upload_id, total=len(raws), **about)

        for start in range(stored, len(raws), BATCH_ROWS):
            if not await self._write(upload_id, Connection.execute, upload_rows.insert(), batch(start)):
                return
        await self._write(upload_id, finish)

    def _open(
        self, connection: Connection, upload_id: int
    ) -> tuple[list[tuple[int, Raw]], int, dict[str, str]] | None:
        """The rows with their tables' numbers, how many are stored already, and what to keep of the file."""
        query = select(uploads, upload_files.c.content).join_from(uploads, upload_files)
        if not (upload := connection.execute(query.where(uploads.c.id == upload_id)).first()):
            return None
        stored = connection.execute(
            select(func.count(upload_rows.c.id)).filter_by(upload_id=upload_id)
        ).scalar_one()
        knowledge = self._context.kvk_knowledge.get(connection, upload.kvk_id)
        connection.rollback()  # a long read would keep SQLite's log from being emptied
        if not upload.is_file:
            records = enumerate(msgspec.json.decode(upload.content, type=list[dict[str, Cell]]), 1)
            return (
                [(0, Raw(number, tuple(each.values()), tuple(each))) for number, each in records],
                stored,
                {},
            )
        sheet = open_sheet(upload.content, upload.name, knowledge)
        tables = [layouts.recalled(connection, upload.kvk_id, table, knowledge) for table in sheet.tables]
        raws = [
            (at, Raw(row.number, row.cells)) for at, table in enumerate(sheet.tables) for row in table.rows
        ]
        return raws, stored, {"tables": as_json(tables), "skipped": as_json(sheet.skipped[:MAX_SKIPPED])}

    async def _check_rows(self, upload_id: int) -> None:
        reader = self._context.reader
        upload = await reader.run(_upload, upload_id)
        if any(table.layout.queries for table in rows.upload_of(upload).tables):
            await self._write(upload_id, rows.update_upload, upload_id, status="asking", send=False)
            return
        if not upload.done:
            newest = select(func.coalesce(func.max(reports.c.id), 0)).scalar_subquery()
            await self._write(upload_id, rows.update_upload, upload_id, seen_report_id=newest)
        for start in range(upload.done, upload.total, BATCH_ROWS):
            checked = await reader.run(self._check, upload, start)
            if not await self._write(
                upload_id, _save, upload_id, checked, min(start + BATCH_ROWS, upload.total)
            ):
                return
        while taken := await reader.run(_changed_from_a_copied_report, upload_id):
            if not await self._write(upload_id, self._make_new, upload, taken):
                return
        sharing = await reader.run(shared_phones.unmarked, upload_id)
        for start in range(0, len(sharing), BATCH_ROWS):
            await self._write(upload_id, shared_phones.mark, sharing[start : start + BATCH_ROWS])
        await self._write(upload_id, self._finish, upload)
        self._jobs.wake()

    def _check(self, connection: Connection, upload: Row[Any], start: int) -> list[dict[str, Any]]:
        query = select(*upload_rows.c["id", "table_index", "raw"]).filter_by(upload_id=upload.id)
        query = query.where(upload_rows.c.position.between(start, start + BATCH_ROWS - 1)).order_by(
            "position"
        )
        raws = [(row.id, row.table_index, rows.decode_raw(row.raw)) for row in connection.execute(query)]
        return rows.check(connection, self._context, upload, raws, before=start)

    def _make_new(self, connection: Connection, upload: Row[Any], row_ids: list[int]) -> None:
        rows.choose(connection, self._context, upload.kvk_id, row_ids, "new")

    def _finish(self, connection: Connection, upload: Row[Any]) -> None:
        if upload.send:
            now = self._context.clock()
            rows.update_upload(connection, upload.id, status="sending", done=0, send=False, confirmed_at=now)
            self._jobs.enqueue(connection, "push_upload", upload.id, large=upload.large)
        else:
            rows.update_upload(connection, upload.id, status="ready")

    async def _write(self, upload_id: int, work: Callable[..., object], /, *args: Any, **kwargs: Any) -> bool:
        """Does nothing, and says so, once the upload has been discarded."""

        def if_reading(connection: Connection) -> bool:
            if reading := connection.scalar(select(uploads.c.status).filter_by(id=upload_id)) == "reading":
                work(connection, *args, **kwargs)
            return bool(reading)

        return await self._context.writer.run(if_reading)


def _upload(connection: Connection, upload_id: int) -> Row[Any]:
    return connection.execute(select(uploads).filter_by(id=upload_id)).one()


def _save(connection: Connection, upload_id: int, checked: list[dict[str, Any]], done: int) -> None:
    if checked:
        connection.execute(rows.SAVE, checked)
    rows.update_upload(connection, upload_id, done=done)


def _changed_from_a_copied_report(connection: Connection, upload_id: int) -> list[int]:
    """Where another row is the earlier report itself, these are the farmer's other fields."""
    own = select(upload_rows.c.id).filter_by(upload_id=upload_id)
    copied = own.with_only_columns(upload_rows.c.report_id).filter_by(verdict="duplicate")
    changed = own.filter_by(verdict="changed").where(
        upload_rows.c.report_id.in_(copied.where(upload_rows.c.digest.is_not(None)))
    )
    return list(connection.scalars(changed.limit(BATCH_ROWS)))
