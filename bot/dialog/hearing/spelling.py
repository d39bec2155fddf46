"""Knows a word under its case ending (நெல்லுக்கு, उसाला), and in a spelling of the farmer's own."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import extract

from bot.dialog.hearing.heard import Heard
from bot.wording.language import LOCALES, Term, word_list
from bot.wording.tokens import Token, known_phrases, normalise

MAX_UNKNOWN_WORDS = 150  # a longer message is not a question, and must not hold the others up
# A near spelling of these is only a guess, to be confirmed: Nellore is not Vellore.
CONFIRMED_KINDS = ("crop", "district")
# Short or common words that nothing should be bent into.
_EXACT_KINDS = {
    "answer", "command", "day", "ending", "label", "language", "negation", "number", "stock", "tense", "unit",
}  # fmt: skip
_SHORT_KINDS = {"crop", "other_crop", "district", "product", "intent"}
_LATIN = {"zh": "l", "ck": "k", "w": "v", "z": "s", "ph": "f", "ee": "i", "oo": "u", "y$": "i"}
_ASPIRATE = regex.compile("(?<=[bcdgjkst])h")
_SOUND_ALIKE = str.maketrans("ளழணனறீூईऊीूळऱषणॅ", "லலநநரிுइउिुलरशनै", "़ँं")
_DOUBLED = regex.compile(r"(.)[்्]?\1")
_FINAL_VOWEL = regex.compile(r"(?:ம்|[்ுாா्ािुे])$")


class _Index(NamedTuple):
    by_sound: dict[str, Token | None]  # None where two words that differ in meaning sound alike
    short: dict[str, Token]
    by_initial: dict[str, list[str]]
    endings: list[str]


def recognise(
    tokens: list[Token], heard: Heard, local_words: Mapping[str, Term] | None = None
) -> list[Token]:
    unknown = [at for at, token in enumerate(tokens) if not token.answers and not token.is_number]
    for at in unknown[:MAX_UNKNOWN_WORDS]:
        token = tokens[at]
        known, is_sure = _local(token.text, local_words or {}) or _meaning(token.text)
        guesses = [term for term in known.terms if term.kind in CONFIRMED_KINDS] if known else []
        if guesses and not is_sure:
            heard.guesses += guesses
        elif known:
            tokens[at] = token._replace(terms=known.terms, answers=known.answers)
    return tokens


def _local(word: str, local_words: Mapping[str, Term]) -> tuple[Token, bool] | None:
    for stem in _stems(word, _index().endings) if local_words else ():
        # A Tamil ending takes the place of the word's last sign.
        if term := local_words.get(stem) or local_words.get(stem + "்") or local_words.get(stem + "ு"):
            return Token(stem, (term,), (term,)), True
    return None


@lru_cache(maxsize=20_000)
def _meaning(word: str) -> tuple[Token | None, bool]:
    """The known word that this one stands for, and whether that is sure."""
    index = _index()
    if not 3 <= len(word) <= 40:
        return None, False
    stems = list(_stems(word, index.endings))
    sounds = list(map(_sound, stems))
    for stem, sound in zip(stems, sounds, strict=True):
        # A short word sounds like too many others, so its letters must match: "nel", "उस".
        known = index.by_sound.get(sound) if len(sound) >= 4 else index.short.get(_bare(stem))
        if known and (len(sound) >= 4 or len(word) > 4 or not word.isascii()):
            return known, True
    for sound in sounds[:3]:
        if slips := (len(sound) >= 5) + (len(sound) >= 8):
            near = extract(
                sound,
                index.by_initial.get(sound[0], ()),
                scorer=DamerauLevenshtein.distance,
                score_cutoff=slips,
                limit=1,
            )
            known = index.by_sound[near[0][0]] if near else None
            # Two slips are too many for a word whose meaning would be stored unasked.
            if known and (
                known.key("crop")
                or known.key("district")
                or (len(sound) >= 7 and (near[0][1] == 1 or known.key("intent")))
            ):
                return known, False
    return None, False


def _stems(word: str, endings: list[str]) -> Iterator[str]:
    yield word
    for ending in endings:
        if word.endswith(ending) and len(word) - len(ending) >= 2:
            yield word.removesuffix(ending)


def _bare(word: str) -> str:
    """Without the doubled consonants and the final vowel that come and go with an ending."""
    return str(_FINAL_VOWEL.sub("", _DOUBLED.sub(r"\1", word)))


def _sound(word: str) -> str:
    if not word.isascii():
        return _bare(word.translate(_SOUND_ALIKE))
    for spelling, sound in _LATIN.items():
        word = regex.sub(spelling, sound, word)
    return _bare(_ASPIRATE.sub("", word))


@cache
def _index() -> _Index:
    by_sound: dict[str, Token | None] = {}
    short: dict[str, Token] = {}
    for phrase, token in known_phrases().items():
        terms = tuple(term for term in token.terms if term.kind not in _EXACT_KINDS)
        if terms and len(word := "".join(phrase)) > 1 and not any(map(str.isdigit, word)):
            known, sound = Token(token.text, terms, terms), _sound(word)
            if len(sound) < 4 and any(term.kind in _SHORT_KINDS for term in terms):
                short[_bare(word)] = known
            other = by_sound.setdefault(sound, known)
            if other is None or not set(other.terms) & set(terms):
                by_sound[sound] = None
    by_initial: dict[str, list[str]] = {}
    for sound in filter(None, by_sound):
        by_initial.setdefault(sound[0], []).append(sound)
    endings = {
        normalise(word) for language in LOCALES for word in word_list(language)[Term("ending", "case")]
    }
    return _Index(by_sound, short, by_initial, sorted(endings, key=lambda ending: (len(ending), ending)))
