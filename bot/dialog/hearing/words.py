"""What the words of a message say of the field, of the shop, and of what the farmer wants."""

from bisect import bisect
from collections.abc import Collection, Sequence
from itertools import pairwise

from advisory.card import NPK
from bot.dialog.hearing.heard import Heard
from bot.dialog.hearing.spelling import CONFIRMED_KINDS
from bot.dialog.hearing.values import label_of
from bot.wording.language import Term
from bot.wording.tokens import END, Token

FACTS = (
    "district", "crop", "season", "sowing_month", "water", "soil_type", "slope",
    "soil_depth", "variety", "duration", "establishment", "ratoon", "straw",
)  # fmt: skip
NEGATION_REACH = 3  # words


def take_words(tokens: Sequence[Token], heard: Heard, asked: str) -> None:
    # In a bare list such as "cotton akola rainfed black", even a common word can only be an answer.
    is_a_list = len(tokens) > 2 and all(any(term.kind in FACTS for term in token.answers) for token in tokens)
    for at, (token, after) in enumerate(pairwise([*tokens, END])):
        facts = _facts(token, FACTS if is_a_list else (asked,))
        # "I do not know the cotton dose" is still about cotton.
        reach = NEGATION_REACH if facts and facts[0].kind not in CONFIRMED_KINDS else 1
        if _is_denied(tokens, at, reach):
            heard.denied += [(kind, _value(kind, key)) for kind, key in facts if kind not in CONFIRMED_KINDS]
        else:
            for kind, key in facts:
                heard.learn(kind, _value(kind, key))
            if after.key("crop") and not (facts or after.after_pause):
                heard.qualifiers += token.answers
            for term in token.terms or (token.answers if asked == "crop" else ()):
                if term.kind in ("other_crop", "other_place"):
                    heard.uncovered = term
        if not facts:
            meanings = token.terms if len(tokens) > 1 else token.answers
            heard.intents.update(term.key for term in meanings if term.kind == "intent")
        heard.asides.update(term for term in token.terms if term.kind in ("command", "answer"))
        if token.key("tense") == "now":
            heard.intents.add("now")
        if label_of(token) in NPK and after.key("rating"):
            heard.ratings_alone = True
    heard.guesses = [guess for guess in dict.fromkeys(heard.guesses) if _is_open(guess, heard)]


def _facts(token: Token, expected: Collection[str]) -> list[Term]:
    """A common word counts only as the answer to one of the `expected` questions."""
    if sure := [term for term in token.terms if term.kind in FACTS]:
        return sure
    likely = [term for term in token.answers if term.kind in FACTS and term.kind in expected]
    return likely if len({term.kind for term in likely}) == 1 else []


def _value(kind: str, key: str) -> str | int | bool:
    if kind == "ratoon":
        return key == "yes"
    return int(key) if kind == "sowing_month" else key


def _is_denied(tokens: Sequence[Token], at: int, reach: int) -> bool:
    """True of "not a hybrid", "விதை இல்லை" and a final "hybrid no", but not of "no, cotton"."""
    for side, step in (("before", -1), ("after", 1)):
        for other in range(at + step, at + step * (reach + 1), step):
            if not 0 <= other < len(tokens) or tokens[max(other, other - step)].after_pause:
                break
            word, is_next = tokens[other], other == at + step
            if word.key("negation") == side or word.key("stock") == f"lack_{side}":
                if is_next or side == "after" or not word.key("answer"):  # "no it is hybrid" says that it is
                    return True
            elif word.key("negation") and is_next and other == len(tokens) - 1:
                return True
            if any(map(_takes_a_negation, word.terms)):
                break
    return False


def _takes_a_negation(term: Term) -> bool:
    """As the DAP of "irrigated, DAP there is none" does, and the seed of "hybrid seed it is not" does not."""
    return term.kind in (*FACTS, "product", "parameter", "intent") and term.key != "elsewhere"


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
