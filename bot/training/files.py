"""The model file: plain JSON that holds a model, its evaluation and the records that it was trained on.

The desk believes only the records. It trains on them again, and judges the result for itself.
"""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from advisory.knowledge import Knowledge
from advisory.rice import VALUES
from advisory.training.results import Evaluation, GradedField, Kind, RiceCase, SoilSample, Spectra
from advisory.units import Reading
from bot.sheets.files import MAX_MB, MAX_ROWS, MB
from bot.sheets.problems import Problem, SheetError
from bot.training import rice, samples, spectra
from bot.training.rows import Answers

Records = list[GradedField] | list[RiceCase] | list[SoilSample] | Spectra
_RECORDS: dict[Kind, Any] = {
    "suitability": list[GradedField],
    "rice": list[RiceCase],
    "nutrients": list[SoilSample],
    "spectra": Spectra,
}


class ModelFile(Struct, frozen=True):
    format: Literal["bhumitra-model-1"]
    kind: Kind
    evaluation: Evaluation
    model: Raw
    records: Raw


def open_model(data: bytes, file_name: str, *kinds: Kind) -> ModelFile:
    if len(data) > MAX_MB * MB:
        raise SheetError(Problem("too_large", high=MAX_MB))
    try:
        file = msgspec.json.decode(data, type=ModelFile)
    except (ValueError, RecursionError):
        raise not_a_model(file_name) from None
    if file.kind not in kinds:
        raise SheetError(Problem("other_model", name=file.kind, value=file_name, choices=kinds))
    return file


def not_a_model(file_name: str) -> SheetError:
    return SheetError(Problem("not_a_model", value=file_name))


def read_records(
    kind: Kind, data: bytes, file_name: str, answers: Answers, knowledge: Knowledge, refused: list[Problem]
) -> Records:
    """From a sheet or from a model file."""
    if data.lstrip().startswith(b"{"):
        return _carried(open_model(data, file_name, kind), file_name, knowledge)
    if kind == "spectra":
        return spectra.read_spectra(data, file_name, refused, labelled=True)
    if kind == "rice":
        return rice.rice_cases(data, file_name, answers, knowledge, refused)
    read = samples.graded_fields if kind == "suitability" else samples.soil_samples
    return read(data, file_name, answers, knowledge, refused)


def count(records: Records) -> int:
    return len(records.soils if isinstance(records, Spectra) else records)


def _carried(file: ModelFile, file_name: str, knowledge: Knowledge) -> Records:
    try:
        records: Records = msgspec.json.decode(file.records, type=_RECORDS[file.kind])
    except (ValueError, RecursionError):
        raise not_a_model(file_name) from None
    if count(records) > MAX_ROWS:
        raise SheetError(Problem("too_many_rows", high=MAX_ROWS))
    each = [records] if isinstance(records, Spectra) else records
    if not all(all(_checks(record, knowledge)) for record in each):
        raise not_a_model(file_name)
    return records


def _checks(record: GradedField | RiceCase | SoilSample | Spectra, knowledge: Knowledge) -> Iterator[bool]:
    """What the readers of sheets would have seen to."""

    def within(value: float | None, limits: tuple[float, float]) -> bool:
        return value is None or limits[0] <= value <= limits[1]

    if isinstance(record, Spectra):
        rows, lab = record.intensities, record.lab_values.values()
        yield len(record.axis) >= spectra.MIN_POINTS and list(record.axis) == sorted(set(record.axis))
        yield all(len(row) == len(record.axis) for row in rows)
        yield len(lab) <= spectra.MAX_LAB_COLUMNS and all(len(own) == count(record) for own in (rows, *lab))
        yield all(within(value, spectra.INTENSITY) for row in (*rows, *lab) for value in row)
    elif isinstance(record, RiceCase):
        yield all(value in VALUES.get(name, ()) for name, value in record.attributes.items())
        yield all(within(getattr(record, name), rice.DOSE_KG_HA) for name in rice.DOSES)
    else:
        field = record.field
        yield not knowledge.resolve(Reading(*pair) for pair in field.card.measured().items()).refused
        yield all(within(getattr(field, name), limits) for name, limits in samples.WEATHER.items())
        if isinstance(record, GradedField):
            yield field.district in knowledge.districts and field.crop in knowledge.land.rasters
            yield field.sowing_month in range(1, 13) and field.water is not None
        else:
            yield field.district is None or field.district in knowledge.districts
            yield all(within(getattr(record, name), limits) for name, limits in samples.PLACE.items())
            yield all(
                name in samples.EXTRA and within(x, samples.EXTRA[name]) for name, x in record.extra.items()
            )
