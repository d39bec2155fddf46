"""The job that pushes a confirmed upload: its rows become reports, which wait their turn to be sent."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from bot.reports import filing, matching, rows
from bot.reports.context import Context
from bot.reports.jobs import Jobs
from bot.store import reports as stored
from bot.store import village_counts
from bot.store.tables.reports import reports, upload_rows, uploads

REPORTS_PER_BATCH = 100  # each writes about ten rows


class Release:
    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        jobs.register("push_upload", self._push, self._hand_back)

    async def _push(self, upload_id: int) -> None:
        while await self._context.writer.run(self._file_some, upload_id):
            pass

    async def _hand_back(self, upload_id: int) -> None:
        """Staff can confirm what is left."""
        ready = uploads.update().filter_by(id=upload_id, status="sending").values(status="ready")
        await self._context.writer.run(lambda connection: connection.execute(ready).rowcount)

    def _file_some(self, connection: Connection, upload_id: int) -> bool:
        upload = connection.execute(select(uploads).filter_by(id=upload_id).with_for_update()).one()
        if upload.status != "sending":
            return False
        for verdict in rows.TO_SEND:
            query = select(upload_rows).filter_by(upload_id=upload_id, verdict=verdict)
            if batch := connection.execute(query.order_by("position").limit(REPORTS_PER_BATCH)).all():
                self._file(connection, upload, batch)
                rows.update_upload(connection, upload_id, done=upload.done + len(batch))
                return True
        rows.update_upload(connection, upload_id, status="confirmed", done=upload.total)
        return False

    def _file(self, connection: Connection, upload: Row[Any], batch: Sequence[Row[Any]]) -> None:
        """Matches once more, since another upload may have been confirmed after this one's preview."""
        context, samples = self._context, [stored.decode_sample(row.sample) for row in batch]
        since = (reports.c.id > upload.seen_report_id) & (reports.c.upload_id != upload.id)
        matches = matching.match(connection, upload.kvk_id, samples, context.clock(), since)
        outcomes: dict[int, tuple[str, int | None]] = {}
        fresh = {}
        for row, sample, match in zip(batch, samples, matches, strict=True):
            if match.verdict == "duplicate" or (match.verdict == "changed" and not row.chosen):
                outcomes[row.id] = match.verdict, match.report_id
            elif earlier := self._replaceable(connection, upload, row, match):
                filing.revise(connection, context, earlier, sample, "correction", upload.name, "")
                with village_counts.recounting(connection, earlier.id):
                    stored.update(connection, earlier.id, upload_id=upload.id, digest=matching.digest(sample))
                outcomes[row.id] = "filed", earlier.id
            elif (digest := matching.digest(sample)) in fresh:
                outcomes[row.id] = "duplicate", None
            else:
                fresh[digest] = row.id, sample
        kvk = filing.load_kvk(connection, upload.kvk_id)
        added = filing.add(connection, context, kvk, upload.id, [sample for _, sample in fresh.values()])
        outcomes |= {
            row_id: ("filed", report_id) for (row_id, _), report_id in zip(fresh.values(), added, strict=True)
        }
        connection.execute(
            rows.SAVE,
            [
                {"row_id": at, "verdict": verdict, "report_id": report}
                for at, (verdict, report) in outcomes.items()
            ],
        )

    def _replaceable(
        self, connection: Connection, upload: Row[Any], row: Row[Any], match: matching.Match
    ) -> Row[Any] | None:
        """The report that a row corrects, or its copy that was cancelled unsent. No two rows correct one."""
        if match.verdict == "new" and match.report_id:
            return connection.execute(select(reports).filter_by(id=match.report_id)).one()
        query = select(reports).filter_by(id=row.report_id).where(reports.c.upload_id != upload.id)
        return connection.execute(query).first() if row.report_id else None
