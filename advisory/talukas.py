"""Recognises a taluka's name in any case, spelling or script."""

import re
from collections.abc import Sequence
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz import fuzz, process

MIN_SIMILARITY = 80
MIN_LETTERS = 3

# Letters that transliterations of Tamil and Marathi use for one another.
_ALIKE = str.maketrans("gqdbfcjzwm", "kktppsssvn", "h")
_NOT_THE_NAME = re.compile(r"\b(?:taluka?|tq|tal|tehsil|tahsil|block|vttm)\b|[^a-z]")
_LEADING_DIRECTION = re.compile(r"^(north|south|east|west)\b(.*)")


def match_taluka(text: str, names: Sequence[str]) -> str | None:
    """The one of a district's `names` that is meant; None if none is, or several are equally close."""
    written = _spelling(text)
    if len(written) < MIN_LETTERS:
        return None
    spellings = [_spelling(name) for name in names]
    if written in spellings:
        return names[spellings.index(written)]
    sounds = [_sound(spelling) for spelling in spellings]
    close = process.extract(_sound(written), sounds, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY, limit=2)
    if len(close) == 1 or (close and close[0][1] > close[1][1]):
        return names[close[0][2]]
    # Tamil and Devanagari leave their commonest vowel unwritten.
    outline = _consonants(_sound(written))
    alike = [name for name, sound in zip(names, sounds, strict=True) if _consonants(sound) == outline]
    return alike[0] if len(alike) == 1 and not text.isascii() else None


@lru_cache(maxsize=5000)  # a district's names come again with every text
def _spelling(name: str) -> str:
    """Plain letters, with "North Solapur" put as "Solapur North"."""
    return _NOT_THE_NAME.sub("", _LEADING_DIRECTION.sub(r"\2 \1", anyascii(name).lower().strip()))


def _sound(spelling: str) -> str:
    for written, heard in (("zh", "l"), ("ee", "i"), ("oo", "u")):
        spelling = spelling.replace(written, heard)
    return _undoubled(spelling.translate(_ALIKE))


def _consonants(sound: str) -> str:
    return _undoubled(re.sub("[aeiouy]", "", sound))


def _undoubled(letters: str) -> str:
    return re.sub(r"(.)\1+", r"\1", letters)
