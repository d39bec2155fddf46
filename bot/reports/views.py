"""What the desk and the API get back."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from advisory.advice import Advice
from advisory.card import Parameter
from advisory.field import Field
from bot.sheets.layout import Layout
from bot.sheets.problems import Problem
from bot.sheets.samples import Sample
from bot.wording.language import Language

Item = TypeVar("Item")

# "asking": a layout has queries. "sending": its rows are becoming reports. "confirmed": they all have.
UploadStatus = Literal["reading", "asking", "ready", "sending", "confirmed", "failed", "discarded"]
# "changed": it differs from an earlier report, and stays unsent until staff choose. "filed": it is a report.
Verdict = Literal["unread", "refused", "new", "duplicate", "changed", "correction", "filed"]
Choice = Literal["correction", "new"]
ChangeKind = Literal["correction", "override", "target"]
Route = Literal["telegram", "sms", "held", "stopped", "no_phone"]
# "held": it is shown when the farmer writes or links.
Status = Literal["waiting", "held", "sent", "failed", "cancelled"]
Reason = Literal[
    "no_route", "no_phone", "stopped", "blocked", "refused", "unreachable", "disowned", "deleted",
    "over_budget", "unconfirmed", "undelivered", "delivered",
]  # fmt: skip
Refusal = Literal[
    "wrong_state", "key_reused", "bad_values", "no_reason", "no_dose", "above_ceiling", "unchanged",
    "disowned",
]  # fmt: skip


class NotFound(LookupError):
    """There is no such thing, or it is another KVK's."""


class Refused(Exception):
    def __init__(self, cause: Refusal, problems: tuple[Problem, ...] = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.problems = problems


class Page(Struct, Generic[Item], frozen=True):
    items: list[Item]
    next: int | None  # pass it as `after` for the next page


class UploadTable(Struct, frozen=True):
    tab: str
    layout: Layout
    remembered: bool = False  # staff's earlier answers for these headers were applied


class Upload(Struct, frozen=True, kw_only=True):
    id: int
    name: str
    status: UploadStatus
    total: int  # rows; 0 until the file is opened
    done: int  # while reading or sending
    problem: Problem | None  # why it failed
    tables: list[UploadTable]  # empty unless it was a file
    skipped: list[Problem]
    fill: dict[str, str]
    created_at: datetime
    confirmed_at: datetime | None

    @property
    def at_work(self) -> bool:
        return self.status in ("reading", "sending")


class SharedPhone(Struct, frozen=True):
    phone: str
    villages: list[str]
    samples: int


class Totals(Struct, frozen=True):
    """`routes` and `sms_parts` count only what confirming would send."""

    verdicts: dict[Verdict, int]
    routes: dict[Route, int]
    sms_parts: int
    shared_phones: list[SharedPhone]  # those in several villages; the first 50


class Push(Struct, frozen=True):
    route: Route
    language: Language
    text: str
    sms_parts: int  # 0 unless it goes by SMS


class UploadRow(Struct, frozen=True, kw_only=True):
    id: int
    table_index: int
    verdict: Verdict
    cells: list[tuple[str, str]]  # header and text, by position
    sample: Sample  # a refused row's causes are its `errors`
    push: Push | None  # of a row that could be sent
    report_id: int | None
    earlier: Sample | None  # what a changed row differs from


class Delivery(Struct, frozen=True, kw_only=True):
    """A report, and how far it has got."""

    id: int
    upload_id: int
    sample: Sample
    status: Status
    reason: Reason | None
    detail: str | None  # the channel's own words
    channel: str | None
    attempts: int
    correction: bool
    opened: bool
    sent_at: datetime | None
    created_at: datetime


class Change(Struct, frozen=True):
    kind: ChangeKind
    reason: str
    author: str
    before: Field
    at: datetime


class ReportDetail(Struct, frozen=True):
    delivery: Delivery
    advice: Advice | None  # if it has a district and a crop
    push: Push  # as it would go now
    changes: list[Change]


class LinkCode(Struct, frozen=True):
    code: str  # sent as "link <code>"
    url: str | None  # opens the Telegram bot, if there is one
    expires_at: datetime


class ChatFarmer(Struct, frozen=True):
    """Someone who asked for advice themselves. We know no name."""

    contact_id: int
    channel: str
    phone: str | None
    district: str | None
    taluka: str | None


class Found(Struct, frozen=True):
    reports: list[Delivery]
    chat_farmers: list[ChatFarmer]
    more: bool  # a longer query would find others


class GivenAdvice(Struct, frozen=True):
    id: int
    asked: Field  # with its card
    advice: Advice
    report_id: int | None
    at: datetime


class Said(Struct, frozen=True):
    by_farmer: bool
    channel: str
    text: str
    at: datetime


class Farmer(Struct, frozen=True, kw_only=True):
    """Everything at one phone or chat, which may serve several people. Lists are newest first."""

    phone: str | None
    on_telegram: bool
    stopped: bool
    reports: list[Delivery]
    advices: list[GivenAdvice]
    messages: list[Said]


class Village(Struct, frozen=True):
    """`lacking` counts low or deficient values, and a pH or EC that is a problem."""

    name: str  # empty for the samples that name none
    samples: int
    tested: dict[Parameter, int]
    lacking: dict[Parameter, int]
