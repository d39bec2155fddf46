"""What staff put right in an upload before it is sent: its columns, what it lacks, and single rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, select

from bot.reports import layouts, matching, rows, shared_phones
from bot.reports.context import BATCH_ROWS, Context, as_json
from bot.reports.jobs import Jobs
from bot.reports.rows import Raw
from bot.reports.views import Choice, NotFound, Refused, UploadTable
from bot.sheets import cells, files
from bot.sheets.layout import JUDGED_ROWS
from bot.store.reports import decode_sample
from bot.store.tables.reports import upload_rows


class Mending:
    """Raises `NotFound`, `Refused`, and `SheetError` for a fill or an answer that cannot be used."""

    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        self._jobs = jobs
        self._read, self._write = context.reader.run, context.writer.run

    async def correct_layout(
        self,
        kvk_id: int,
        upload_id: int,
        table_index: int,
        names: Mapping[str, str],
        units: Sequence[tuple[str, str]],
    ) -> None:
        """Takes answers as `bot.sheets.layout.answered` does, for every table with these headers."""
        answer = layouts.Answer(dict(names), list(units))

        def judge_again(connection: Connection) -> list[UploadTable]:
            upload = rows.upload_of(rows.find_unsent(connection, kvk_id, upload_id))
            if table_index not in range(len(upload.tables)):
                raise NotFound
            tables, fingerprint = upload.tables, upload.tables[table_index].layout.fingerprint
            knowledge = self._context.kvk_knowledge.get(connection, kvk_id)
            for index, table in enumerate(tables):
                if table.layout.fingerprint == fingerprint:
                    spread = _spread(connection, upload_id, index)
                    layout = layouts.corrected(table.layout, [answer], spread, knowledge)
                    tables[index] = UploadTable(table.tab, layout, table.remembered)
            return tables

        tables = await self._read(judge_again)
        await self._read_again(kvk_id, upload_id, tables=as_json(tables))
        await self._write(layouts.remember, kvk_id, tables[table_index].layout, answer)

    async def set_fill(self, kvk_id: int, upload_id: int, fill: Mapping[str, str]) -> None:
        """Values, by clean name, for the rows that lack them."""
        await self._read_again(
            kvk_id, upload_id, fill=as_json(rows.checked_fill(fill, self._context.knowledge))
        )

    async def mend(self, kvk_id: int, upload_id: int, row_id: int, typed: Mapping[int, str]) -> None:
        """Replaces cells, by position, and reads the row again. A confirmed upload then needs confirming."""

        def mend(connection: Connection) -> None:
            upload = rows.find_in_state(connection, kvk_id, upload_id, ("ready", "confirmed"))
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
            self._check(connection, upload, row, msgspec.structs.replace(raw, cells=tuple(mended)))
            if repeat := _repeat_of(connection, row):
                self._check(connection, upload, repeat, rows.decode_raw(repeat.raw))

        await self._write(mend)

    async def choose(self, kvk_id: int, upload_id: int, choice: Choice, row_id: int | None = None) -> None:
        """Has one changed row, or all of them, sent on confirming: as a correction, or as another sample."""

        def choose_some(connection: Connection) -> bool:
            rows.find_in_state(connection, kvk_id, upload_id, ("ready", "confirmed"))
            changed = select(upload_rows.c.id).filter_by(upload_id=upload_id, verdict="changed")
            changed = changed if row_id is None else changed.filter_by(id=row_id)
            if row_ids := list(connection.scalars(changed.limit(BATCH_ROWS // 5))):
                rows.choose(connection, self._context, kvk_id, row_ids, choice)
                rows.update_upload(connection, upload_id, status="ready")
            return bool(row_ids)

        while await self._write(choose_some):
            pass

    async def _read_again(self, kvk_id: int, upload_id: int, **values: str) -> None:
        def restart(connection: Connection) -> None:
            upload = rows.find_unsent(connection, kvk_id, upload_id)
            rows.update_upload(connection, upload_id, status="reading", done=0, **values)
            self._jobs.enqueue(connection, "read_upload", upload_id, large=upload.large)

        await self._write(restart)
        self._jobs.wake()

    def _check(self, connection: Connection, upload: Row[Any], row: Row[Any], raw: Raw) -> None:
        (checked,) = rows.check(
            connection, self._context, upload, [(row.id, row.table_index, raw)], upload.total
        )
        connection.execute(rows.SAVE, checked | {"raw": as_json(raw)})
        same_phone = upload_rows.c.phone == checked["phone"]
        shared_phones.mark(connection, shared_phones.unmarked(connection, upload.id, same_phone))
        if checked["verdict"] in rows.TO_SEND:
            rows.update_upload(connection, upload.id, status="ready")


def _repeat_of(connection: Connection, row: Row[Any]) -> Row[Any] | None:
    """The first row that was skipped for saying the same as this one."""
    alike = select(upload_rows).filter_by(
        upload_id=row.upload_id, phone=row.phone, village_key=row.village_key
    )
    repeats = connection.execute(alike.filter_by(verdict="duplicate", digest=None).order_by("position")).all()
    return next((each for each in repeats if matching.digest(decode_sample(each.sample)) == row.digest), None)


def _spread(connection: Connection, upload_id: int, table_index: int) -> list[files.Row]:
    """Enough of a table's rows to judge its columns by."""
    own = (
        select(upload_rows.c.id).filter_by(upload_id=upload_id, table_index=table_index).order_by("position")
    )
    ids = connection.scalars(own).all()
    some = select(upload_rows.c.raw).where(upload_rows.c.id.in_(ids[:: len(ids) // JUDGED_ROWS + 1]))
    return [files.Row(raw.number, raw.cells) for raw in map(rows.decode_raw, connection.scalars(some))]
