"""Whether a sample is one that the KVK already has. Labs reuse sample ids, and many sheets have none."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

import msgspec
import regex
from msgspec import Struct, structs
from sqlalchemy import ColumnElement, Connection, select

from bot.sheets.samples import Sample
from bot.store import reports as stored
from bot.store.tables.reports import reports
from bot.wording.tokens import normalise

MENDED_WITHIN = timedelta(days=180)  # after that, other values are a new test
CANDIDATES_PER_KEY, CANDIDATES_PER_QUERY = 50, 2000  # the newest; a real farmer has far fewer

_WORD = regex.compile(r"\w+")


class Match(Struct, frozen=True):
    verdict: Literal["new", "duplicate", "changed"]
    report_id: int | None = None


def words(text: str | None) -> list[str]:
    return _WORD.findall(normalise(text)) if text else []


def key(text: str | None) -> str:
    """The same whatever the case, spacing and punctuation."""
    return " ".join(words(text))


def keys(sample: Sample) -> dict[str, str | None]:
    """The columns by which an earlier form of this sample may be found."""
    person = f"{key(sample.name)}/{key(sample.village)}" if sample.name else None
    return {"sample_key": key(sample.sample_id) or None, "recipient": sample.phone, "person_key": person}


def digest(sample: Sample) -> str:
    """Of all that matters to the farmer. Values are rounded past what any lab measures."""
    card = [value and round(value, 4) + 0.0 for value in structs.astuple(sample.field.card)]
    field = structs.replace(sample.field, card=type(sample.field.card)(*card), officer_dose=None)
    content = (keys(sample), key(sample.village), sample.sample_date, field)
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]


def match(
    connection: Connection, kvk_id: int, samples: Sequence[Sample], now: datetime, *among: ColumnElement[bool]
) -> list[Match]:
    """An exact copy is looked for everywhere, and a near one `among` some reports."""
    digests = [digest(sample) for sample in samples]
    copies = select(*reports.c["id", "digest", "status", "sent_at"]).filter_by(kvk_id=kvk_id)
    exact = {
        row.digest: Match("new" if row.status == "cancelled" and not row.sent_at else "duplicate", row.id)
        for row in connection.execute(copies.where(reports.c.digest.in_(digests)))
    }
    own_keys = [{} if own in exact else keys(sample) for sample, own in zip(samples, digests, strict=True)]
    near: dict[tuple[str, str | None], list[tuple[int, Sample]]] = defaultdict(list)
    for column in ("sample_key", "recipient", "person_key"):
        wanted = {value for each in own_keys if (value := each.get(column))}
        ids = select(reports.c.id).where(reports.c[column].in_(wanted))
        query = select(*reports.c["id", "kvk_id", "sample", "phone", column]).where(
            reports.c.id.in_(ids if column == "recipient" else ids.filter_by(kvk_id=kvk_id)),
            reports.c.created_at > now - MENDED_WITHIN,
            *among,
        )
        for row in connection.execute(query.order_by(reports.c.id.desc()).limit(CANDIDATES_PER_QUERY)):
            if row.kvk_id == kvk_id and len(found := near[column, row[-1]]) < CANDIDATES_PER_KEY:
                found.append((row.id, stored.sample_of(row)))
    return [
        exact.get(own) or _nearest(sample, own, [each for pair in named.items() for each in near[pair]])
        for sample, own, named in zip(samples, digests, own_keys, strict=True)
    ]


def _nearest(sample: Sample, own_digest: str, candidates: list[tuple[int, Sample]]) -> Match:
    alike = [(report_id, earlier) for report_id, earlier in candidates if _is_mended(sample, earlier)]
    if not alike:
        return Match("new")
    report_id, earlier = max(
        alike, key=lambda each: (digest(each[1]) == own_digest, _shared(sample, each[1]))
    )
    return Match("duplicate" if digest(earlier) == own_digest else "changed", report_id)


def _is_mended(sample: Sample, earlier: Sample) -> bool:
    both_ids = bool(sample.sample_id and earlier.sample_id)
    if both_ids and key(sample.sample_id) != key(earlier.sample_id):
        return False
    shared = _shared(sample, earlier)
    if shared == 1:
        return True
    if sample.sample_date and earlier.sample_date and sample.sample_date != earlier.sample_date:
        return False
    same_name = key(sample.name) == key(earlier.name)
    if both_ids:
        return same_name or bool(sample.phone and sample.phone == earlier.phone) or shared > 1 / 2
    field, before = sample.field, earlier.field
    same_plot = sample.phone == earlier.phone and (field.crop, field.area_acre) == (
        before.crop,
        before.area_acre,
    )
    return shared > 1 / 2 or (same_name and (same_plot or shared >= 1 / 3))


def _shared(sample: Sample, earlier: Sample) -> float:
    """The share of the cards' values that are equal."""
    own, other = sample.field.card.measured(), earlier.field.card.measured()
    return len(own.items() & other.items()) / max(len(own), len(other), 1)
