"""Splits what people type into numbers and known words, in any of our languages and scripts."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import regex

from bot.wording.language import LOCALES, Term, word_list

LOCAL_PHRASE = 3  # the most words in a name that staff add
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
_FRACTION = "|".join(_FRACTIONS)
_PIECE = regex.compile(
    rf"""
      (?P<word> p2[o0]5 | k2[o0] | [\p{{L}}\p{{M}}]+ | % )
    | (?P<pause> [\n,;!?।] | \.(?=\s) )
    | (?P<date> \d{{1,4}} - \d\d? - \d{{1,4}} (?:-\d+)? )
    | (?P<range> \d[\d.]{{0,8}} (?: [-–] | \ [-–]\ ) \d[\d.]{{0,8}} | [<>≤≥]\ ?\d[\d.]* )
    | (?P<whole> \d[ ] | \d{{1,4}}(?=[½¼¾]) )? (?P<fraction> {_FRACTION} ) (?![\d/])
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
    after_pause: bool = False  # a comma, a full stop or a new line
    starts_line: bool = False

    def key(self, kind: str) -> str | None:
        for term in self.terms:
            if term.kind == kind:
                return term.key
        return None


END = Token("")  # stands past the end of a message, so that looking ahead is always safe


def normalise(text: str) -> str:
    """NFC with no joiners, in lower case and ASCII digits. NFKC would turn "1½" into "11⁄2"."""
    if text.isascii():
        return text.replace("'", "").lower()
    text = _NATIVE_DIGIT.sub(
        lambda digit: str(unicodedata.digit(digit[0])), text.replace("₂", "2").replace("₅", "5")
    )
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).casefold()


def parse_number(text: str) -> float | None:
    text = text.replace("−", "-")
    return float(text.replace(",", "")) if text.strip("-") and _NUMBER.fullmatch(text) else None


def tokenise(text: str, local_words: Mapping[str, Term] | None = None) -> list[Token]:
    """The longest known phrase wins, so "black gram" is a crop and not a soil."""
    pieces, tokens = _pieces(text), []
    texts = [piece.text for piece in pieces]
    phrases, longest = known_phrases(), _longest_phrases()
    start = 0
    while start < len(pieces):
        token, length = pieces[start], 1
        most = max(longest.get(token.text, 0), LOCAL_PHRASE if local_words else 0)
        for size in range(min(most, len(pieces) - start), 0, -1):
            phrase = tuple(texts[start : start + size])
            local = local_words.get(" ".join(phrase)) if local_words else None
            known = phrases.get(phrase) or (local and Token(" ".join(phrase), (local,), (local,)))
            if known and not any(piece.after_pause for piece in pieces[start + 1 : start + size]):
                token, length = Token(*known[:5], token.after_pause, token.starts_line), size
                break
        tokens.append(token)
        start += length
    return tokens


def spelling_of(phrase: str) -> str:
    """The form in which `tokenise` looks a local word up."""
    return " ".join(piece.text for piece in _pieces(phrase))


def _pieces(text: str) -> list[Token]:
    pieces: list[Token] = []
    pause = ""
    for match in _PIECE.finditer(normalise(text)):
        piece, value = match[0], None
        if match["pause"]:
            pause += piece
            continue
        if is_word := bool(match["word"]):
            piece = piece.replace("0", "o")
        elif fraction := match["fraction"]:
            value = int(match["whole"] or 0) + _FRACTIONS[fraction]
        else:
            value = parse_number(piece)
        # The stops of "D. A. P." are no pauses.
        is_initial = pause == "." and len(piece) < 4 and bool(pieces) and len(pieces[-1].text) < 4
        pieces.append(Token(piece, (), (), not is_word, value, bool(pause) and not is_initial, "\n" in pause))
        pause = ""
    return pieces


@cache
def known_phrases() -> dict[tuple[str, ...], Token]:
    """Every phrase of every language, by its pieces."""
    tokens: dict[tuple[str, ...], Token] = {}
    for language in LOCALES:
        for term, words in word_list(language).items():
            for word in words if term.kind != "ending" else ():
                phrase = tuple(spelling_of(word.removesuffix("?")).split(" "))
                text, terms, answers, *_ = tokens.get(phrase) or Token(" ".join(phrase))
                if term not in answers:
                    answers += (term,)
                if term not in terms and not word.endswith("?"):
                    terms += (term,)
                tokens[phrase] = Token(text, terms, answers)
    return tokens


@cache
def _longest_phrases() -> dict[str, int]:
    return {phrase[0]: len(phrase) for phrase in sorted(known_phrases(), key=len)}
