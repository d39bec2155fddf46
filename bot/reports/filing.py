"""Writes the KVK's lab records, and puts them in the queue to be pushed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, structs
from sqlalchemy import Connection, Row, select

from advisory.card import PARAMETERS
from advisory.knowledge import Knowledge
from bot.reports import matching
from bot.reports.context import Context, as_json
from bot.reports.routes import Addressee, Way, ways
from bot.reports.views import ChangeKind
from bot.sheets.samples import Sample
from bot.store import reports as stored
from bot.store import village_counts
from bot.store.tables import fields
from bot.store.tables.reports import report_changes, report_terms, reports
from bot.store.tables.staff import kvk_districts, kvks
from bot.wording.language import Language

LACKING = frozenset(("very_low", "low", "deficient", "acid", "alkaline", "slightly_saline", "saline"))
MAX_TERMS = 8
_STATE_LANGUAGES: dict[str, Language] = {"TN": "ta", "MH": "mr"}


class Kvk(Struct, frozen=True):
    id: int
    name: str
    district: str | None

    def language_of(self, sample: Sample, knowledge: Knowledge) -> Language:
        district = knowledge.districts.get(sample.field.district or self.district or "")
        return sample.language or (_STATE_LANGUAGES[district.state] if district else "en")


def load_kvk(connection: Connection, kvk_id: int) -> Kvk:
    query = select(kvks.c.id, kvks.c.name, kvk_districts.c.district).outerjoin_from(kvks, kvk_districts)
    return Kvk(*connection.execute(query.where(kvks.c.id == kvk_id).order_by("district").limit(1)).one())


def add(
    connection: Connection, context: Context, kvk: Kvk, upload_id: int, samples: Sequence[Sample]
) -> list[int]:
    if not samples:
        return []
    now = context.clock()
    found = ways(
        connection, [Addressee(kvk.id, each.phone, each.phone) for each in samples], context.channels
    )
    rows = [
        _columns(sample, kvk, context.knowledge)
        | queued(way, now)
        | {"kvk_id": kvk.id, "upload_id": upload_id, "digest": matching.digest(sample)}
        | {"recipient": stored.new_recipient(sample.phone), "issued_at": now, "created_at": now}
        for sample, way in zip(samples, found, strict=True)
    ]
    ids: dict[str, int] = dict(
        connection.execute(reports.insert().returning(reports.c.digest, reports.c.id), rows).all()
    )
    report_ids = [ids[str(row["digest"])] for row in rows]
    _index(connection, kvk.id, dict(zip(report_ids, samples, strict=True)))
    village_counts.add(connection, report_ids)
    return report_ids


class Revision(Struct, frozen=True):
    sample: Sample
    recipient: str
    correction: bool  # this phone may have had the earlier one


def revision_of(row: Row[Any], sample: Sample, *, keep_dose: bool = True) -> Revision:
    """What a report becomes with this sample. Another card or crop voids an officer's dose."""
    before = stored.sample_of(row).field
    if row.refused_by == stored.phone_hash(row.id, sample.phone):
        sample = structs.replace(sample, phone=None)
    if keep_dose:
        holds = (sample.field.card, sample.field.crop) == (before.card, before.crop)
        field = structs.replace(
            sample.field,
            officer_dose=before.officer_dose
            if holds and sample.field.target in (None, before.target)
            else None,
            target=sample.field.target or before.target,  # which says so on the report if it has lapsed
        )
        sample = structs.replace(sample, field=field)
    if sample.phone == row.phone:
        return Revision(sample, row.recipient, bool(row.sent_at or row.leased or row.correction))
    return Revision(sample, stored.new_recipient(sample.phone), False)


def revise(
    connection: Connection,
    context: Context,
    row: Row[Any],
    sample: Sample,
    kind: ChangeKind,
    reason: str,
    author: str,
) -> None:
    """Replaces a report's sample, and sends it again."""
    now, before = context.clock(), stored.sample_of(row)
    sample, recipient, correction = structs.astuple(revision_of(row, sample, keep_dose=kind == "correction"))
    (way,) = ways(connection, [Addressee(row.kvk_id, recipient, sample.phone)], context.channels)
    values = _columns(sample, load_kvk(connection, row.kvk_id), context.knowledge) | queued(way, now)
    if row.leased:  # the send under way ends first, and then finds that there is a new revision
        values |= {"status": "waiting", "leased": True, "due_at": row.due_at}
    if recipient != row.recipient:
        values["sent_at"] = None
    if row.phone not in (None, sample.phone):  # what a stranger made of it is not this farmer's
        connection.execute(fields.delete().filter_by(report_id=row.id))
    with village_counts.recounting(connection, row.id):
        stored.update(
            connection,
            row.id,
            **values,
            recipient=recipient,
            revision=row.revision + 1,
            correction=correction,
            opened=False,
            issued_at=now,
        )
    connection.execute(report_terms.delete().filter_by(report_id=row.id))
    _index(connection, row.kvk_id, {row.id: sample})
    change = {"kind": kind, "reason": reason, "author": author, "before": as_json(before.field)}
    connection.execute(report_changes.insert().values(report_id=row.id, created_at=now, **change))


def queued(way: Way, now: datetime) -> dict[str, object]:
    waiting = {"status": "waiting", "due_at": now} if way.to else {}
    return stored.resting("held", way.reason) | waiting | {"attempts": 0}


def _columns(sample: Sample, kvk: Kvk, knowledge: Knowledge) -> dict[str, Any]:
    """Villages are counted by the national classes, which stay comparable when a KVK changes its scheme."""
    ratings, keys = knowledge.ratings.national.rate(sample.field.card), matching.keys(sample)
    bits = {name: 1 << PARAMETERS.index(name) for name in ratings}
    return {
        "sample": as_json(structs.replace(sample, phone=None)),
        "phone": sample.phone,
        "language": kvk.language_of(sample, knowledge),
        "sample_key": keys["sample_key"],
        "person_key": keys["person_key"],
        "village": sample.village,
        "village_key": matching.key(sample.village),
        "tested": sum(bits.values()),
        "lacking": sum(bit for name, bit in bits.items() if ratings[name] in LACKING),
    }


def _index(connection: Connection, kvk_id: int, samples: dict[int, Sample]) -> None:
    rows = [
        {"kvk_id": kvk_id, "report_id": report_id, "term": term}
        for report_id, sample in samples.items()
        for term in _terms(sample)
    ]
    if rows:
        connection.execute(report_terms.insert(), rows)


def _terms(sample: Sample) -> set[str]:
    phone = [stored.phone_term(sample.phone)] if sample.phone else []
    texts = (sample.sample_id, sample.name, sample.village)
    return {*phone, *(word for text in texts for word in matching.words(text)[:MAX_TERMS])}
