"""Reads one cell. A cell that cannot be read raises `BadCell`: it is never guessed at."""

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple, cast, get_args

import phonenumbers

from advisory.card import Rating
from advisory.field import ACRES_PER_UNIT, LARGEST_PLOT_ACRE, SMALLEST_PLOT_ACRE, YieldBand, yield_band
from advisory.units import Unit
from bot.dialog.absorb import HOW_GROWN
from bot.dialog.hearing import hear
from bot.sheets.problems import Cause, Problem
from bot.sheets.words import lookup, squash
from bot.wording.language import word_list
from bot.wording.tokens import normalise, parse_number, tokenise

Cell = str | float

CACHED = 1 << 16
MAX_CELL_CHARS = 200
POSSIBLE_YIELD_T_HA = (0.5, 15)
YEARS = range(1990, 2100)
SPREADSHEET_EPOCH = date(1899, 12, 30)

_MEASURE = re.compile(r"'?([<>≤≥]?)=?\s*([-+−]?[\d.,]*\d)\.?(e[-+]?\d{1,2})?\s*([^\d]*(?:-1\)?)?)")
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_SCIENTIFIC = re.compile(r"[\d.,]+e\+?\d+|91\d{4}0{6}")  # the second is the first, saved again
_PHONE = re.compile(r"(?:\+?91|0091)?0?(\d{10})(?:[.,]0+)?")
_INDIA = phonenumbers.PhoneMetadata.metadata_for_region("IN")
assert _INDIA and _INDIA.mobile and _INDIA.mobile.national_number_pattern
_MOBILE = re.compile(_INDIA.mobile.national_number_pattern)
_DATE = re.compile(r"(\d{1,4})[-/. ]+(\d{1,2}|[^\d\s/.,-]+)[-/., ]+(\d{1,4})(?:[ t,].*)?")
_BRACKETS = re.compile(r"\(.*?\)")


class BadCell(ValueError):
    def __init__(
        self, cause: Cause, *, low: float = 0, high: float = 0, choices: tuple[str, ...] = ()
    ) -> None:
        self.problem = Problem(cause, low=low, high=high, choices=choices)


class Measure(NamedTuple):
    value: float
    unit: Unit | None = None
    rating: Rating | None = None
    bound: str = ""  # "<" or ">"


def text(cell: Cell) -> str:
    """As typed. A whole number loses the ".0" that a spreadsheet gave it."""
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def identifier(written: str) -> str:
    """In ASCII digits, and without the ".0" of a number saved as text."""
    written = written.removesuffix(".0") if written[:-2].isdigit() else written
    return written if written.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), written)


def is_blank(cell: Cell) -> bool:
    """Empty, or one of the ways to write "not tested"."""
    return isinstance(cell, str) and not cell[-1:].isdigit() and _says_untested(cell)


@lru_cache(CACHED)
def _says_untested(cell: str) -> bool:
    return cell.strip().strip("-–—_.*\u200b\ufeff") in ("", "?") or lookup("cell", cell) == "untested"


def measure(cell: Cell, decimal_comma: bool = False) -> Measure:
    return _written_measure(cell, decimal_comma) if isinstance(cell, str) else Measure(cell)


@lru_cache(CACHED)
def _written_measure(cell: str, decimal_comma: bool) -> Measure:
    if len(cell) > MAX_CELL_CHARS or not (match := _MEASURE.fullmatch(normalise(cell).strip())):
        raise BadCell("not_a_number")
    bound, digits, exponent, rest = match.groups("")
    if decimal_comma and _POINT_GROUPS.fullmatch(digits):
        digits = digits.replace(".", "") if "," in digits else ""  # "1.250" may be either
    value = parse_number((digits.replace(",", ".") if decimal_comma else digits).removeprefix("+"))
    if value is None:
        raise BadCell("not_a_number")
    unit = rated = None
    for token in tokenise(rest.removesuffix(")").removesuffix("-1")) if rest else ():
        if token.key("unit") and not unit:
            unit = cast(Unit, token.key("unit"))
        elif rated or not (rated := rating(token.text)):
            raise BadCell("not_a_number")
    value = float(f"{value:f}{exponent}") if exponent else value
    return Measure(value, unit, rated, {"≤": "<", "≥": ">"}.get(bound, bound))


@lru_cache(CACHED)
def rating(cell: Cell) -> Rating | None:
    return cast(Rating | None, word("rating", cell))


@lru_cache(CACHED)
def word(kind: str, cell: Cell) -> str | None:
    """The one key of this kind that the cell names. A stray word spoils it: "sweet corn" is not maize."""
    written = _phrase(cell)
    if key := lookup(kind, written):
        return None if rivals(kind, cell) else key
    if kind == "crop" and hear(written, "crop").uncovered:  # even in brackets: "Maize (fodder)"
        return None
    tokens = tokenise(_BRACKETS.sub(" ", written))
    if any(not (each.answers or each.is_number or lookup("header", each.text)) for each in tokens):
        return None
    if any(each.key("other_crop") or each.key("answer") == "no" or each.text == "not" for each in tokens):
        return None
    keys = {term.key for each in tokens for term in each.answers if term.kind == kind}
    return keys.pop() if len(keys) == 1 else None


@lru_cache(CACHED)
def rivals(kind: str, cell: Cell) -> tuple[str, ...]:
    """Where one word of the cell has two meanings, as "direct seeded" may be wet or dry."""
    for token in tokenise(_phrase(cell)):
        if len(keys := [term.key for term in token.answers if term.kind == kind]) > 1:
            return tuple(keys)
    return ()


def _phrase(cell: Cell) -> str:
    """With full-width letters as plain ones. Not for numbers, since "1½" would become "11⁄2"."""
    return unicodedata.normalize("NFKC", text(cell)[:MAX_CELL_CHARS])


def choice(kind: str, cell: Cell) -> str:
    if key := word(kind, cell):
        return key
    if keys := rivals(kind, cell):
        raise BadCell("ambiguous", choices=keys)
    raise BadCell("unknown_word", choices=tuple(term.key for term in word_list("en") if term.kind == kind))


@lru_cache(CACHED)
def crop_facts(cell: Cell) -> dict[str, object]:
    """What a crop's cell says besides, as in "Sugarcane (ratoon)" or "Bt cotton"."""
    facts = hear(_phrase(cell), "variety").facts  # so that "Onion (big)" counts
    return {name: facts[name] for name in ("season", *HOW_GROWN) if name in facts}


@lru_cache(CACHED)
def month(cell: Cell) -> int:
    number = parse_number(normalise(text(cell)))
    if number in range(1, 13):
        return int(cast(float, number))
    try:
        return int(word("sowing_month", cell) or day(cell).month)
    except BadCell:
        raise BadCell("impossible", low=1, high=12) from None


@lru_cache(CACHED)
def area_acre(cell: Cell, unit: str, decimal_comma: bool) -> float:
    written, factor = text(cell)[:MAX_CELL_CHARS], ACRES_PER_UNIT[unit]
    tokens = tokenise(written)
    acres: float | None
    if not all(token.is_number or token.key("area") for token in tokens):
        acres = None
    elif any(token.key("area") for token in tokens):
        heard = hear(written.replace(",", ".") if decimal_comma else written)
        acres, factor = None if heard.numbers or heard.bad_number else heard.facts.get("area_acre"), 1
    elif len(tokens) == 1 and tokens[0].value and re.search("[/½¼¾]", written):
        acres = tokens[0].value * factor
    else:
        acres = measure(cell, decimal_comma).value * factor
    if acres is None:
        raise BadCell("not_a_number")
    if not SMALLEST_PLOT_ACRE <= acres <= LARGEST_PLOT_ACRE:
        raise BadCell("impossible", low=SMALLEST_PLOT_ACRE / factor, high=LARGEST_PLOT_ACRE / factor)
    return round(acres, 4)


@lru_cache(CACHED)
def paddy_yield(cell: Cell, decimal_comma: bool) -> str:
    """A band or a figure in t/ha. Spreadsheets turn the band "5-6" into a date, in either order."""
    written = re.sub(r"\s*[-–]\s*", "-", normalise(text(cell)))
    if dated := re.fullmatch(r"\d{4}-0(\d)-0(\d)", written):
        written = "-".join(sorted(dated.groups()))
    if written in get_args(YieldBand):
        return written
    t_ha, (low, high) = measure(cell, decimal_comma).value, POSSIBLE_YIELD_T_HA
    if not low <= t_ha <= high:
        raise BadCell("impossible", low=low, high=high)
    return yield_band(t_ha)


def phone(cell: Cell) -> str:
    """An Indian mobile number, in E.164."""
    written = text(cell)
    if not (written.isascii() and written.isdigit()):
        written = re.sub(r"[\s()–-]", "", normalise(written))
    if _SCIENTIFIC.fullmatch(written):
        raise BadCell("mangled_phone")
    if (match := _PHONE.fullmatch(written)) and _MOBILE.fullmatch(match[1]):
        return f"+91{match[1]}"
    raise BadCell("bad_phone")


@lru_cache(CACHED)
def day(cell: Cell) -> date:
    """Day first, unless the year is."""
    written = normalise(text(cell))
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", written):
            found = SPREADSHEET_EPOCH + timedelta(int(written[:5]))
        elif match := _DATE.fullmatch(written):
            first, middle, last = match.groups()
            year, number = (first, last) if len(first) == 4 else (last, first)
            in_year = middle if squash(middle).isdigit() else word("sowing_month", middle) or 0
            found = date(int(year) + (2000 if len(year) == 2 else 0), int(in_year), int(number))
        else:
            found = date.min
    except ValueError:
        found = date.min
    if found.year not in YEARS:
        raise BadCell("bad_date")
    return found
