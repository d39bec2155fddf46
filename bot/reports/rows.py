"""An upload's rows: what each says, and what confirming would do with it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, bindparam, select

from advisory.knowledge import Knowledge
from bot.reports import matching
from bot.reports.context import Context, as_json
from bot.reports.filing import load_kvk, revision_of
from bot.reports.routes import Addressee, previews, ways
from bot.reports.views import Choice, NotFound, Push, Refused, Upload, UploadStatus, UploadTable
from bot.sheets import files
from bot.sheets.cells import Cell
from bot.sheets.problems import Problem
from bot.sheets.samples import Sample, SampleReader, read_fill, sample_of
from bot.store.reports import decode_sample
from bot.store.tables.reports import reports, upload_rows, uploads
from bot.wording.report import Report

TO_SEND = ("new", "correction")
SENDABLE = (*TO_SEND, "changed")
SAVE = upload_rows.update().where(upload_rows.c.id == bindparam("row_id"))


class Raw(Struct, frozen=True, array_like=True):
    number: int
    cells: tuple[Cell, ...]
    names: tuple[str, ...] = ()  # of the cells, where there was no file


decode_raw = msgspec.json.Decoder(Raw).decode


def find_upload(connection: Connection, kvk_id: int, upload_id: int) -> Row[Any]:
    if row := connection.execute(select(uploads).filter_by(id=upload_id, kvk_id=kvk_id)).first():
        return row
    raise NotFound


def find_in_state(
    connection: Connection, kvk_id: int, upload_id: int, states: Collection[UploadStatus]
) -> Row[Any]:
    upload = find_upload(connection, kvk_id, upload_id)
    if upload.status not in states:
        raise Refused("wrong_state")
    return upload


def find_unsent(
    connection: Connection,
    kvk_id: int,
    upload_id: int,
    states: Collection[UploadStatus] = ("asking", "ready"),
) -> Row[Any]:
    upload = find_in_state(connection, kvk_id, upload_id, states)
    if upload.confirmed_at:
        raise Refused("wrong_state")
    return upload


def update_upload(connection: Connection, upload_id: int, **values: object) -> None:
    connection.execute(uploads.update().filter_by(id=upload_id).values(**values))


def upload_of(row: Row[Any]) -> Upload:
    return Upload(
        id=row.id,
        name=row.name,
        status=row.status,
        total=row.total,
        done=row.done,
        problem=row.problem and msgspec.json.decode(row.problem, type=Problem),
        tables=msgspec.json.decode(row.tables, type=list[UploadTable]),
        skipped=msgspec.json.decode(row.skipped, type=list[Problem]),
        fill=msgspec.json.decode(row.fill, type=dict[str, str]),
        created_at=row.created_at,
        confirmed_at=row.confirmed_at,
    )


def checked_fill(fill: Mapping[str, str], knowledge: Knowledge) -> dict[str, str]:
    given = {name: value for name, value in sorted(fill.items()) if value.strip()}
    read_fill(given, knowledge)  # which refuses a bad one
    return given


def check(
    connection: Connection,
    context: Context,
    stored: Row[Any],
    raws: Sequence[tuple[int, int, Raw]],
    before: int,
) -> list[dict[str, Any]]:
    """Reads rows, given as id, table and cells, and returns the parameters of `SAVE`.

    It writes nothing. A row is a repeat if one of the same sample stands `before` this position.
    """
    upload, knowledge = upload_of(stored), context.kvk_knowledge.get(connection, stored.kvk_id)
    readers = {
        index: SampleReader(upload.tables[index].layout, knowledge, upload.fill, upload.tables[index].tab)
        for index in {index for _, index, _ in raws if upload.tables}
    }
    checked: dict[int, dict[str, Any]] = {}
    good: dict[int, Sample] = {}
    for row_id, index, raw in raws:
        if readers:
            sample = readers[index].read(files.Row(raw.number, raw.cells))
        else:
            sample = sample_of(
                dict(zip(raw.names, raw.cells, strict=True)), knowledge, raw.number, upload.fill
            )
        if not sample.errors:
            good[row_id] = sample
        checked[row_id] = {
            "row_id": row_id,
            "sample": as_json(sample),
            "verdict": "refused",
            "digest": None if sample.errors else matching.digest(sample),
            "phone": sample.phone,
            "village_key": matching.key(sample.village) or None,
            "route": None,
            "sms_parts": 0,
            "report_id": None,
            "chosen": False,
        }
    first = _first_with_digest(connection, upload.id, [checked[row_id]["digest"] for row_id in good], before)
    others = reports.c.upload_id != upload.id
    matches = matching.match(connection, stored.kvk_id, list(good.values()), context.clock(), others)
    for row_id, match in zip(good, matches, strict=True):
        repeated = first.setdefault(checked[row_id]["digest"], row_id) != row_id
        checked[row_id] |= {"verdict": match.verdict, "report_id": match.report_id}
        if repeated:  # only the first keeps the digest, so that the lookup stays short
            checked[row_id] |= {"verdict": "duplicate", "digest": None}
    sendable = [(row_id, checked[row_id]) for row_id in good if checked[row_id]["verdict"] in SENDABLE]
    drafts = [(good[row_id], row["report_id"]) for row_id, row in sendable]
    for (_, row), push in zip(sendable, pushes(connection, context, stored.kvk_id, drafts), strict=True):
        row |= {"route": push.route, "sms_parts": push.sms_parts}
    return list(checked.values())


def choose(connection: Connection, context: Context, kvk_id: int, row_ids: list[int], choice: Choice) -> None:
    """Settles changed rows. One sent as new is no longer tied to the report that it resembled."""
    connection.execute(
        upload_rows.update().where(upload_rows.c.id.in_(row_ids)).values(verdict=choice, chosen=True)
    )
    if choice == "new":
        found = connection.execute(
            select(*upload_rows.c["id", "sample"]).where(upload_rows.c.id.in_(row_ids))
        ).all()
        drafts = pushes(connection, context, kvk_id, [(decode_sample(row.sample), None) for row in found])
        for row, push in zip(found, drafts, strict=True):
            connection.execute(
                SAVE, {"row_id": row.id, "report_id": None, "route": push.route, "sms_parts": push.sms_parts}
            )


def pushes(
    connection: Connection, context: Context, kvk_id: int, drafts: Sequence[tuple[Sample, int | None]]
) -> list[Push]:
    """The message for each sample, given with the report that it would replace."""
    kvk, now = load_kvk(connection, kvk_id), context.clock()
    replaced = reports.c.id.in_([report_id for _, report_id in drafts if report_id])
    earlier = {row.id: row for row in connection.execute(select(reports).where(replaced))}
    unfiled, addressees = [], []
    for sample, report_id in drafts:
        row, recipient, correction = earlier.get(report_id), sample.phone, False
        if row:
            revision = revision_of(row, sample)
            sample, recipient, correction = revision.sample, revision.recipient, revision.correction
        addressees.append(Addressee(kvk_id, recipient, sample.phone))
        unfiled.append(
            Report(
                id=report_id or 0,
                kvk=kvk.name,
                field=sample.field,
                language=kvk.language_of(sample, context.knowledge),
                sample_id=sample.sample_id,
                sampled_on=sample.sample_date,
                correction=correction,
                issued_at=now,
            )
        )
    knowledge = context.kvk_knowledge.get(connection, kvk_id)
    return previews(unfiled, ways(connection, addressees, context.channels), knowledge)


def _first_with_digest(
    connection: Connection, upload_id: int, digests: list[str], before: int
) -> dict[str, int]:
    query = select(*upload_rows.c["digest", "id", "position"]).filter_by(upload_id=upload_id)
    found = connection.execute(query.where(upload_rows.c.digest.in_(digests)))
    return {row.digest: row.id for row in found if row.position < before}


def padded(raw: Raw, upload: Upload, table_index: int) -> list[tuple[str, Cell]]:
    """Each cell with its header. A short row gets empty cells, and a long one empty headers."""
    headers = (
        [each.header for each in upload.tables[table_index].layout.columns] if upload.tables else raw.names
    )
    return list(zip_longest(headers, raw.cells, fillvalue=""))
