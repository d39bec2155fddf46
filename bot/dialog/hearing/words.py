"""What the words of a message say of the field, of the shop, and of what the farmer wants."""

from bisect import bisect
from collections.abc import Sequence

from bot.dialog.hearing.heard import Heard
from bot.wording.language import Term
from bot.wording.tokens import END, Token

FACTS = (
    "district", "crop", "season", "sowing_month", "water", "soil_type", "slope",
    "soil_depth", "variety", "duration", "establishment", "ratoon", "straw",
)  # fmt: skip


def take_words(tokens: Sequence[Token], heard: Heard, asked: str) -> None:
    # In a bare list such as "cotton akola rainfed black", even a common word can only be an answer.
    is_a_list = len(tokens) > 2 and all(any(term.kind in FACTS for term in token.answers) for token in tokens)
    padded = [END, *tokens, END]
    for before, token, after in zip(padded, tokens, padded[2:], strict=False):
        facts = [term for term in token.terms if term.kind in FACTS]
        if not facts:
            facts = [
                term for term in token.answers if term.kind in FACTS and (is_a_list or term.kind == asked)
            ]
            facts = facts if len({term.kind for term in facts}) == 1 else []
        if not _is_denied(before, token, after):
            for kind, key in facts:
                heard.learn(kind, _value(kind, key))
            if after.key("crop") and not (facts or after.after_pause):
                heard.qualifiers += token.answers
            for term in token.terms or (token.answers if asked == "crop" else ()):
                if term.kind in ("other_crop", "other_place"):
                    heard.uncovered = term
        heard.intents.update(
            term.key
            for term in (token.terms if len(tokens) > 1 else token.answers)
            if term.kind == "intent" and not facts
        )
        heard.asides.update(term for term in token.terms if term.kind in ("command", "answer"))
        if token.key("tense") == "now":
            heard.intents.add("now")
    heard.guesses = [guess for guess in dict.fromkeys(heard.guesses) if _is_open(guess, heard)]


def _value(kind: str, key: str) -> str | int | bool:
    if kind == "ratoon":
        return key == "yes"
    return int(key) if kind == "sowing_month" else key


def _is_denied(before: Token, token: Token, after: Token) -> bool:
    """True of "not cotton" and "விதை இல்லை", but not of "no, cotton"."""
    return (before.key("negation") == "before" and not token.after_pause) or (
        after.key("negation") == "after" and not after.after_pause
    )


def _is_open(guess: Term, heard: Heard) -> bool:
    return guess.kind not in heard.facts and guess.kind not in heard.rivals


def take_stock(tokens: Sequence[Token], heard: Heard) -> None:
    """English says "no DAP" and Tamil and Marathi say "DAP no", so a product takes the nearer such word."""
    markers = [(at, key) for at, token in enumerate(tokens) if (key := token.key("stock"))]
    for at, token in enumerate(tokens):
        if product := token.key("product"):
            split = bisect(markers, (at, ""))
            before = [
                (at - where, key) for where, key in markers[split - 1 : split] if key.endswith("before")
            ]
            after = [(where - at, key) for where, key in markers[split : split + 1] if key.endswith("after")]
            if before and after and before[0][1] == "have_before" and after[0][0] == 1:
                before = []  # "with me, DAP there is none"
            distance, marker = min(before + after, default=(0, ""))
            named = (
                heard.products if not 0 < distance <= 4 else heard.have if "have" in marker else heard.lacking
            )
            named.append(product)
