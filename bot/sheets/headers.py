"""What a header says: the column's clean name, and its unit."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz, process

from advisory.card import PARAMETERS
from advisory.field import ACRES_PER_UNIT
from bot.sheets.words import lookup, phrases, squash
from bot.wording.tokens import Token, tokenise

PERSON = ("sample_id", "name", "phone", "language", "village", "sample_date")
FIELD = (
    "district", "taluka", "crop", "season", "sowing_month", "water", "soil_type", "slope", "area_acre",
    "soil_depth", "variety", "duration", "establishment", "ratoon", "yield_t_ha", "straw",
)  # fmt: skip
TARGET = ("soil_series", "target_yield_t_ha", "p_test", "manure_credit")
NAMES = (*PERSON, *FIELD, *PARAMETERS, *TARGET)
OXIDES = {"p2o5": "p", "k2o": "k"}  # the clean names of P and K where they are given as oxides
OXIDE_OF = {element: oxide for oxide, element in OXIDES.items()}
_IN_T_HA = ("yield_t_ha", "target_yield_t_ha")
MAX_HEADER_CHARS = 200
MISSPELT_SIMILARITY, MISSPELT_LETTERS = 85, 6

# Only "value" is read into a sample; a "rating" settles oxides. The rest say why a column is left out.
Role = Literal["value", "rating", "unknown", "unclear", "counts", "codes", "duplicate", "ignored"]
Basis = Literal["stated", "ratings", "assumed"]


class Column(Struct, frozen=True, omit_defaults=True):
    header: str
    name: str = ""  # one of NAMES
    role: Role = "unknown"
    unit: str | None = None  # as stated; None means that the inside unit, or acres, is assumed
    oxide: bool = False
    oxide_basis: Basis = "assumed"
    confirmed: bool = False  # staff have said what it is


def known_names(cells: Iterable[object]) -> set[str]:
    columns = (read_header(cell) for cell in cells if isinstance(cell, str))
    return {column.name for column in columns if column.role in ("value", "rating", "counts")}


@lru_cache(4096)
def read_header(header: str) -> Column:
    header = " ".join(header.split())
    if len(header) > MAX_HEADER_CHARS:
        return Column(header[:MAX_HEADER_CHARS])
    written = unicodedata.normalize("NFKC", header.replace("⁻¹", ""))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", written)
    tokens = tokenise(re.sub(r"\((.*?)\)", lambda part: f" {lookup('unit', part[1]) or part[1]} ", spaced))
    column = _area(written, tokens) or _plain(written) or _soil_value(written, tokens)
    return replace(column, header=header)


def restated(column: Column) -> str:
    """A header that by itself says how the column is read, where a title or an answer had a part in that."""
    alone = read_header(column.header)
    if column.role not in ("value", "rating"):
        return "" if alone.role in ("value", "unclear") else column.header
    if column.role == "rating" or alone == replace(column, oxide_basis=alone.oxide_basis, confirmed=False):
        return column.header
    name = OXIDE_OF[column.name] if column.oxide else column.name.removesuffix("_acre")
    return f"{name} ({column.unit.replace('_', '/')})" if column.unit else name


def _plain(header: str) -> Column | None:
    """Also in two languages, or with a hint: "Name / नाव", "Water (irrigated or rainfed)"."""
    name = lookup("column", header)
    first, *others = re.split(r"[(/\[]", header)
    if not name and (name := lookup("column", first)):
        unsafe = dict.fromkeys(_IN_T_HA, lambda part: squash(part) not in ("t", "ha")).get(
            name, lambda part: lookup("column", part) not in (None, name) or lookup("header", part) == "past"
        )
        if any(map(unsafe, others)):
            return Column(header)
    return Column(header, name, "value") if name else None


def _area(header: str, tokens: list[Token]) -> Column | None:
    units = [token.key("area") or lookup("area", token.text) for token in tokens]
    stated = [unit for unit in units if unit]
    words = "".join(t.text for t, unit in zip(tokens, units, strict=True) if not unit and t.text != "in")
    if lookup("column", words) == "area_acre" or (stated and not words):
        if len(set(stated)) > 1 or not set(stated) <= ACRES_PER_UNIT.keys():
            return Column(header, "area_acre", "unclear")
        return Column(header, "area_acre", "value", next(iter(stated), None))
    if "(" in header and lookup("column", header.partition("(")[0]) == "area_acre":
        return Column(header, "area_acre", "unclear")
    return None


def _soil_value(header: str, tokens: list[Token]) -> Column:
    """Every word must be understood: "Total N", "N dose" and "K (meq/100 g)" are not the card's values."""
    names, units, marks = list[str](), set(), set()
    for token in tokens:
        if name := token.key("oxide") or token.key("parameter") or _misspelt(token.text):
            names.append(name)
        elif unit := token.key("unit") or lookup("unit", token.text):
            units.add(unit)
        elif not token.is_number:
            marks.add(lookup("header", token.text) or ("class" if token.key("rating") else "strange"))
    if not names or marks & {"other", "past"}:
        return Column(header)
    role: Role = "value"
    if "strange" in marks or len(units) > 1 or len(set(names)) > 1:
        role = "unclear"
    elif "class" in marks:
        role = "counts"
    elif "rating" in marks:
        role = "rating"
    oxide = any(token.key("oxide") for token in tokens)
    unit = units.pop() if role != "unclear" and units else None
    return Column(header, names[0], role, unit, oxide, "stated" if oxide else "assumed")


def _misspelt(word: str) -> str | None:
    known = phrases("parameter")
    if len(word) < MISSPELT_LETTERS or lookup("header", word):
        return known.get(word)
    close = process.extractOne(word, list(known), scorer=fuzz.ratio, score_cutoff=MISSPELT_SIMILARITY)
    return known[close[0]] if close else None
