"""Dates as farmers type them: "5/6", "5 June", "yesterday", "20 days ago". The day comes first."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

import regex
from msgspec import Struct

from bot.wording.tokens import END, Token

_DAY_FIRST = regex.compile(r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)(?:[-/.](?P<year>\d\d|20\d\d))?")
_YEAR_FIRST = regex.compile(r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)")
_ORDINALS = ("st", "nd", "rd", "th", "of", "ம்", "ஆம்", "வது", "தேதி")
MAX_DAYS_AWAY = 999


class Relative(Struct, frozen=True):
    days_ahead: int

    def on(self, today: date, past: bool) -> date | None:
        return today + timedelta(self.days_ahead)


class Dated(Struct, frozen=True):
    day: int
    month: int
    year: int | None = None

    def on(self, today: date, past: bool) -> date | None:
        """With no year: the latest such day if it is known to be past, else the nearest."""
        years = [self.year] if self.year else range(today.year - 1, today.year + 2)
        days = []
        for year in years:
            with suppress(ValueError):  # 29 February is in some years only
                days.append(date(year, self.month, self.day))
        if past and not self.year:
            return max((day for day in days if day <= today), default=None)
        return min(days, key=lambda day: abs(day - today), default=None)


SaidDay = Relative | Dated


def find_day(tokens: Sequence[Token], asked: bool) -> tuple[SaidDay, range] | None:
    """A planting date and the tokens that spell it. "5/6" and "5 6" count only where a date was asked for."""
    padded = [*tokens, *[END] * 5]
    of_planting = asked or any(
        token.key("label") == "planted" or token.key("establishment") for token in tokens
    )
    of_a_crop = any(token.key("crop") or token.key("intent") in ("what_now", "dose") for token in tokens)
    for at, token in enumerate(tokens):
        found: tuple[SaidDay, range] | None = None
        if offset := token.key("day"):  # in "what do I apply today", today is no planting day
            found = (Relative(int(offset)), range(at, at + 1)) if of_planting else None
        elif token.key("sowing_month"):
            found = _month_then_day(padded, at)
        elif token.is_number and not (at and tokens[at - 1].key("parameter")):
            found = _from_number(padded, at, asked)
        if found and (of_planting or of_a_crop or len(tokens) <= len(found[1]) + 1):
            return found
    return None


def _from_number(tokens: Sequence[Token], at: int, asked: bool) -> tuple[SaidDay, range] | None:
    token = tokens[at]
    match = _DAY_FIRST.fullmatch(token.text) or _YEAR_FIRST.fullmatch(token.text)
    if match and (match["year"] or (asked and not tokens[at + 1].terms)):
        year = int(match["year"]) % 100 + 2000 if match["year"] else None
        return Dated(int(match["day"]), int(match["month"]), year), range(at, at + 1)
    if token.value is None or token.value < 0:
        return None
    after = at + 1
    while tokens[after].text in _ORDINALS and after < at + 3:
        after += 1
    if (period := tokens[after].key("period")) and (
        days := round(token.value * int(period))
    ) <= MAX_DAYS_AWAY:
        tenses = {each.key("tense") for each in tokens[max(at - 1, 0) : after + 2]}
        if (
            not asked
            and not tenses & {"past", "ahead"}
            and any(each.key("duration") or "variety" in each.text for each in tokens)
        ):
            return None  # "a 120 days variety"
        return Relative(days if "ahead" in tenses and "past" not in tenses else -days), range(at, after + 1)
    month = next((term.key for term in tokens[after].answers if term.kind == "sowing_month"), None)
    if asked and tokens[after].text.isdecimal() and len(tokens[after].text) < 3:
        month = tokens[after].text
    if month and token.text.isdecimal() and token.value <= 31:
        year = _year(tokens[after + 1])
        return Dated(int(token.value), int(month), year), range(at, after + 1 + bool(year))
    return None


def _month_then_day(tokens: Sequence[Token], at: int) -> tuple[SaidDay, range] | None:
    day, end = tokens[at + 1], at + 2
    if not day.text.isdecimal() or len(day.text) > 2 or tokens[end].key("area") or tokens[end].key("weight"):
        return None
    end += tokens[end].text in _ORDINALS
    year = _year(tokens[end])
    return Dated(int(day.text), int(tokens[at].key("sowing_month") or 0), year), range(at, end + bool(year))


def _year(token: Token) -> int | None:
    return int(token.text) if regex.fullmatch(r"20[0-4]\d", token.text) else None
