"""A KVK's report on one sample, and the words that it is pushed in."""

from collections.abc import Mapping
from datetime import date, datetime

from msgspec import Struct

from advisory.card import Parameter, Rating
from advisory.field import Field
from bot.wording.field import acres
from bot.wording.language import Language, Voice, sentence

_IN_ORDER = ("normal", "medium", "sufficient")


class Report(Struct, frozen=True, kw_only=True):
    """It holds no name or village: the number may be mistyped, and a stranger must learn nothing of them."""

    id: int
    kvk: str  # its name
    field: Field  # with the card. The district, crop or area may be unknown
    language: Language  # the sheet's, or else the state's
    sample_id: str | None = None
    sampled_on: date | None = None
    correction: bool = False  # it replaces one that was sent
    shown: bool = False  # it has been sent, or is on its way
    opened: bool = False
    issued_at: datetime | None = None


def heading(say: Voice, report: Report) -> str:
    if report.correction:
        return say("{kvk}: CORRECTION. Use this, not the last one.", kvk=report.kvk)
    return say("{kvk} soil test:", kvk=report.kvk)


def label(say: Voice, report: Report) -> str:
    """Tells one sample from another on the same phone."""
    field = report.field
    words = [
        (report.sample_id or "")[:16],
        say.name("crop", field.crop) if field.crop else "",
        acres(say, field.area_acre) if field.area_acre else "",
        say.day(report.sampled_on, "d MMM y") if report.sampled_on else "",
    ]
    return ", ".join(filter(None, words)) or say("Sample {number}", number=str(report.id))


def in_plain_words(say: Voice, ratings: Mapping[Parameter, Rating]) -> list[str]:
    """The nutrients that share a rating go on one line, and what is in order goes last."""
    named: dict[Rating, list[Parameter]] = {}
    for parameter, rating in sorted(ratings.items(), key=lambda item: item[1] in _IN_ORDER):
        named.setdefault(rating, []).append(parameter)
    return [
        f"{sentence(say.names('parameter', names))}: {say.name('rating', rating)}"
        for rating, names in named.items()
    ]
