"""Splits what people type into numbers and known words, in any of our languages and scripts."""

import unicodedata
from functools import cache
from typing import NamedTuple

import regex

from bot.wording.language import LOCALES, Term, word_list

_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
_FRACTION = "|".join(_FRACTIONS)
_PIECE = regex.compile(
    rf"""
      (?P<word> p2[o0]5 | k2[o0] | [\p{{L}}\p{{M}}]+ | % )
    | (?P<date> \d{{1,4}} - \d\d? - \d{{1,4}} (?:-\d+)? )
    | (?P<whole> \d\s | \d+(?=[½¼¾]) )? (?P<fraction> {_FRACTION} ) (?![\d/])
    | (?P<number>
        (?: (?<![^\s:=]) [-−] )?  # in "n-210" the dash only separates
        (?: \d | (?<![^\s:=-]) \.(?=\d) ) (?: [\p{{N}}] | [.,/:]\d | e[+-]?\d )*
      )
    | (?P<odd_number> \p{{N}}+ )
    """,
    regex.VERBOSE,
)
# A comma must group digits, in thousands or lakhs: "2,5" may mean 2.5, and must never become 25.
_NUMBER = regex.compile(r"-?(?:[0-9]{0,9}|[1-9][0-9]{0,2}(?:,[0-9]{2,3}){0,2},[0-9]{3})(?:\.[0-9]{1,20})?")
_NATIVE_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_INVISIBLE = regex.compile(r"\p{Cf}|['’]")


class Token(NamedTuple):
    text: str
    terms: tuple[Term, ...] = ()  # what it means wherever it stands
    answers: tuple[Term, ...] = ()  # what it may mean in answer to a question
    is_number: bool = False
    value: float | None = None  # None for a malformed number, such as "2,5" or "7.2.1"

    def key(self, kind: str) -> str | None:
        for term in self.terms:
            if term.kind == kind:
                return term.key
        return None


def normalise(text: str) -> str:
    """NFC with no joiners, in lower case and ASCII digits. NFKC would turn "1½" into "11⁄2"."""
    if not text.isascii():
        text = _NATIVE_DIGIT.sub(
            lambda digit: str(unicodedata.digit(digit[0])), text.replace("₂", "2").replace("₅", "5")
        )
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).casefold()


def parse_number(text: str) -> float | None:
    text = text.replace("−", "-")
    return float(text.replace(",", "")) if text.strip("-") and _NUMBER.fullmatch(text) else None


def tokenise(text: str) -> list[Token]:
    """The longest known phrase wins, so "black gram" is a crop and not a soil."""
    pieces, phrases, tokens = _pieces(text), _phrases(), []
    start = 0
    while start < len(pieces):
        token, length = pieces[start], 1
        for phrase, known in phrases.get(token.text, ()):
            if phrase == tuple(piece.text for piece in pieces[start : start + len(phrase)]):
                token, length = known, len(phrase)
                break
        tokens.append(token)
        start += length
    return tokens


def _pieces(text: str) -> list[Token]:
    pieces = []
    for match in _PIECE.finditer(normalise(text)):
        if word := match["word"]:
            pieces.append(Token(word.replace("0", "o")))
        elif fraction := match["fraction"]:
            pieces.append(
                Token(match[0], is_number=True, value=int(match["whole"] or 0) + _FRACTIONS[fraction])
            )
        else:
            pieces.append(Token(match[0], is_number=True, value=parse_number(match[0])))
    return pieces


@cache
def _phrases() -> dict[str, list[tuple[tuple[str, ...], Token]]]:
    """Every phrase of every language, by its first piece, longest first."""
    tokens: dict[tuple[str, ...], Token] = {}
    for language in LOCALES:
        for term, words in word_list(language).items():
            for word in words:
                phrase = tuple(piece.text for piece in _pieces(word))
                text, terms, answers, *_ = tokens.get(phrase) or Token(" ".join(phrase))
                if term not in answers:
                    answers += (term,)
                if term not in terms and not word.endswith("?"):
                    terms += (term,)
                tokens[phrase] = Token(text, terms, answers)
    by_first: dict[str, list[tuple[tuple[str, ...], Token]]] = {}
    for phrase in sorted(tokens, key=len, reverse=True):
        by_first.setdefault(phrase[0], []).append((phrase, tokens[phrase]))
    return by_first
