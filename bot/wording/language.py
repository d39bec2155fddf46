"""The languages that we speak: each is a catalog of sentences and a list of words."""

import csv
import gettext
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale
from babel.dates import format_date
from babel.numbers import parse_pattern

from locales import FOLDER as FOLDER
from locales import LOCALES as LOCALES
from locales import Language as Language

_INDIAN_GROUPING = parse_pattern("#,##,##0.####")


class Term(NamedTuple):
    kind: str
    key: str


@cache
def word_list(language: Language) -> dict[Term, list[str]]:
    """The first word is the one that we write. A final `?` marks one that is too common to trust unasked."""
    with (FOLDER / LOCALES[language] / "words.csv").open(encoding="utf-8", newline="") as file:
        return {Term(row["kind"], row["key"]): row["words"].split("|") for row in csv.DictReader(file)}


class Voice:
    """Speaks one language: `say("Day {day}", day=25)`. Numbers among the values take Indian grouping."""

    def __init__(self, language: Language, domain: str) -> None:
        self.language = language
        self._locale = Locale.parse(LOCALES[language])
        self._catalog = gettext.translation(domain, FOLDER, [LOCALES[language]])
        self._names: dict[tuple[str, str], str] = {
            term: words[0].removesuffix("?") for term, words in word_list(language).items()
        }

    def __call__(self, message: str, /, **values: object) -> str:
        return self._fill(self._catalog.gettext(message), values)

    def plural(self, one: str, many: str, count: float, /, **values: object) -> str:
        return self._fill(
            self._catalog.ngettext(one, many, 1 if count == 1 else 2), values | {"count": count}
        )

    def name(self, kind: str, key: object) -> str:
        if isinstance(key, bool):
            key = "yes" if key else "no"
        return self._names[kind, str(key)]

    def names(self, kind: str, keys: Iterable[object]) -> str:
        return ", ".join(self.name(kind, key) for key in keys)

    def number(self, value: float) -> str:
        return _number(value, self._locale)

    def day(self, on: date, pattern: str = "d MMM") -> str:
        return _day(on, pattern, self._locale)

    def _fill(self, template: str, values: dict[str, object]) -> str:
        return template.format_map(
            {
                name: self.number(value) if isinstance(value, int | float) else value
                for name, value in values.items()
            }
        )


@cache
def voice(language: Language, domain: str = "messages") -> Voice:
    return Voice(language, domain)


@lru_cache(maxsize=20_000)
def _number(value: float, locale: Locale) -> str:
    return str(_INDIAN_GROUPING.apply(value, locale))


@lru_cache(maxsize=5_000)
def _day(on: date, pattern: str, locale: Locale) -> str:
    return format_date(on, pattern, locale)


def N_(message: str) -> str:
    """Marks a sentence for the catalog where it is stored; it is translated where it is said."""
    return message


def sentence(text: str) -> str:
    return text if text.startswith("pH") else text[:1].upper() + text[1:]
