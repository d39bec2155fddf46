"""The shapes that the API takes and gives, as its OpenAPI document shows them."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from advisory.card import Parameter
from advisory.dose_table import DayBasis
from advisory.mixes import Unmet
from advisory.products import Application
from advisory.risks import Estimate
from advisory.suitability.grades import Suitability
from bot.api.intake import MAX_JSON_MB, MAX_JSON_ROWS
from bot.reports.views import Push, Reason, Route, SharedPhone, Status, UploadStatus, Verdict
from bot.sheets.files import MAX_MB, MAX_ROWS
from bot.sheets.headers import NAMES
from bot.sheets.problems import Cause

REFERENCE = "#/components/schemas/{name}"


class Error(Struct, frozen=True):
    detail: str


class Remark(Struct, frozen=True):
    cause: Cause
    column: str | None
    message: str


class Dose(Struct, frozen=True):
    n: float
    p2o5: float
    k2o: float


class Target(Struct, frozen=True):
    equation: str
    t_ha: float
    manure_credit: bool


class Mix(Struct, frozen=True):
    products: list[Application]
    cost_rs: float | None
    priced_on: date | None


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """A sample and its advice, the same as a line of `bhumitra advise --format jsonl`."""

    row: Annotated[int, Meta(description="As a spreadsheet shows it. In JSON, the position from 1.")]
    tab: str | None
    status: Literal["advised", "no_plan", "refused"]
    sample_id: str | None
    name: str | None
    phone: str | None
    village: str | None
    sample_date: date | None
    district: str | None
    crop: str | None
    area_acre: float | None
    errors: Annotated[list[Remark], Meta(description="Why there is no dose.")]
    flags: Annotated[list[Remark], Meta(description="What someone should look at.")]
    soil: Annotated[
        dict[Parameter, float | None],
        Meta(description="Measured values only. N, P and K are elements in kg/ha."),
    ]
    ratings: dict[Parameter, str]
    soil_problems: list[str]
    suitability: Suitability | None
    dose_kg_ha: Dose | None
    dose_source: str | None
    dose_row: Annotated[str | None, Meta(description="Its id in the table of general doses.")]
    target: Annotated[Target | None, Meta(description="Where a target-yield equation gave the dose.")]
    products: Annotated[list[Application], Meta(description="`kg` is for the whole plot.")]
    cost_rs: Annotated[float | None, Meta(description="Of the NPK products, if all have a price.")]
    priced_on: Annotated[date | None, Meta(description="The date of the oldest of those prices.")]
    alternative: Annotated[Mix | None, Meta(description="The same dose in other products.")]
    unmet: Annotated[Unmet | None, Meta(description="`shop`: the plan needs a product out of stock.")]
    days_from: DayBasis | None
    estimates: dict[Parameter, Estimate]
    assumptions: dict[str, str | float | bool | None]
    knowledge_version: str


class Row(Record, frozen=True):
    verdict: Annotated[Verdict, Meta(description="Confirming sends the `new` ones, which are then `filed`.")]
    message: Push | None


class Rows(Struct, frozen=True):
    rows: list[Row]
    next: int | None


class Upload(Struct, frozen=True):
    id: int
    status: UploadStatus
    problem: Annotated[str | None, Meta(description="Why it failed.")]
    queries: Annotated[list[str], Meta(description="To be answered before any row is read.")]
    columns: Annotated[list[str], Meta(description="How the file's columns and units were read.")]
    skipped: list[str]
    total: int
    verdicts: dict[Verdict, int]
    routes: Annotated[dict[Route, int], Meta(description="How the rows would go, if confirmed now.")]
    sms_parts: int
    shared_phones: Annotated[list[SharedPhone], Meta(description="Those that stand in several villages.")]
    delivery: dict[Status, int]
    rows: Annotated[list[Row], Meta(description="The first page.")]
    next: int | None


class Delivery(Struct, frozen=True):
    row: int
    sample_id: str | None
    phone: str | None
    status: Status
    reason: Reason | None
    channel: str | None
    sent_at: datetime | None


class Deliveries(Struct, frozen=True):
    deliveries: list[Delivery]
    next: int | None


SHAPES = (Record, Rows, Upload, Deliveries, Error)
SAMPLE = {
    "description": "A row of a clean sheet. A soil value may carry its unit, as in `85 kg/acre`.",
    "type": "object",
    "properties": {
        name: {"type": ["string", "number", "boolean", "null"]} for name in (*NAMES, "p2o5", "k2o")
    },
    "examples": [
        {"district": "thanjavur", "crop": "rice", "water": "irrigated", "ph": 7.2, "n": 210, "p": 18}
    ],
}
_SAMPLE = {"$ref": REFERENCE.format(name="Sample")}
_FILE = {
    "type": "string",
    "contentMediaType": "application/octet-stream",
    "description": "CSV, XLSX, XLS or ODS",
}
SAMPLES = {
    "requestBody": {
        "required": True,
        "description": (
            f"JSON: up to {MAX_JSON_MB} MB and {MAX_JSON_ROWS:,} rows. "
            f"A file: up to {MAX_MB} MB and {MAX_ROWS:,} rows."
        ),
        "content": {
            "application/json": {
                "schema": {"oneOf": [_SAMPLE, {"type": "array", "items": _SAMPLE, "maxItems": MAX_JSON_ROWS}]}
            },
            "multipart/form-data": {
                "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
            },
        },
    }
}


def answers(status: int, shape: type[Struct], *, or_list: bool = False) -> dict[int | str, dict[str, Any]]:
    schema: dict[str, Any] = {"$ref": REFERENCE.format(name=shape.__name__)}
    if or_list:
        schema = {"oneOf": [schema, {"type": "array", "items": schema}]}
    error = {"application/json": {"schema": {"$ref": REFERENCE.format(name="Error")}}}
    return {
        status: {"description": "Done.", "content": {"application/json": {"schema": schema}}},
        "4XX": {"description": "Refused. `detail` says why.", "content": error},
        503: {"description": "The database is unavailable. Try again.", "content": error},
    }
