"""The words of headers and cells, from each language's `columns.csv` and `words.csv`."""

import csv
from functools import cache

import regex

from bot.wording.language import FOLDER, LOCALES, word_list
from bot.wording.tokens import normalise

_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


def squash(text: str) -> str:
    """Without case, spaces or punctuation."""
    return str(_NOT_A_LETTER.sub("", normalise(text)))


@cache
def phrases(kind: str) -> dict[str, str]:
    """Each squashed phrase of a kind with its key. A key's likelier phrases come first."""
    rows = []
    for path in sorted(FOLDER.glob("*/columns.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows += [(row["kind"], row["key"], row["words"].split("|")) for row in csv.DictReader(file)]
    for language in LOCALES:
        rows += [(*term, words) for term, words in word_list(language).items()]
    ranked = [
        (rank, squash(phrase), key)
        for own_kind, key, words in rows
        if own_kind == kind
        for rank, phrase in enumerate([key, *words])
    ]
    return {phrase: key for _, phrase, key in sorted(ranked) if phrase}


def lookup(kind: str, text: str) -> str | None:
    return phrases(kind).get(squash(text))
