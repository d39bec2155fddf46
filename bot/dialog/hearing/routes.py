"""What a whole sentence is after. A linear model weighs its words and their parts; it supplies no value."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from bot.dialog.hearing.heard import Heard
from bot.wording.tokens import Token

WEIGHTS_FILE = Path(__file__).with_name("routes.json")  # written by `python -m scripts.routes`
MAX_WORDS = 40
# Below these chances the keywords decide. It takes the higher to overrule one that seldom misleads.
SURE, VERY_SURE = 0.35, 0.85
_PLAIN = {"call_centre", "what_now", "which_crop", "contents", "symptom", "when_to_sow"}
_NAMES = ("crop", "district", "other_crop", "other_place", "product", "parameter")
# The keywords that a route overrules, and the intent that it stands for.
_OVERRULED = {"dose", "what_now", "which_crop", "explain_card", "contents", "call_centre", "elsewhere", "now"}
_INTENTS = {"product": "contents", "dose": "field_details"}


class RouteModel(Struct, frozen=True):
    routes: list[str]
    bias: list[float]
    weights: dict[str, list[float]]


def features(tokens: Sequence[Token], heard: Heard) -> set[str]:
    found = {f"fact:{name}" for name in heard.facts} | {f"two:{name}" for name in heard.rivals}
    found |= {
        f"has:{name}"
        for name in ("readings", "day", "products", "uncovered", "have", "lacking")
        if getattr(heard, name)
    }
    for token in tokens[:MAX_WORDS]:
        for kind, key in token.terms:
            found.add(
                f"term:{kind}:{key}" if kind in ("intent", "label", "tense", "weight") else f"term:{kind}"
            )
        if not token.is_number and not any(term.kind in _NAMES for term in token.terms):
            word = f" {token.text[:24]} "
            found.update(word[at : at + size] for size in (3, 4, 5) for at in range(len(word) - size + 1))
    return found


def best_route(found: set[str], model: RouteModel) -> tuple[str, float]:
    rows = [model.bias, *filter(None, map(model.weights.get, found))]
    scores = [sum(column) for column in zip(*rows, strict=True)]
    best = max(scores)
    return model.routes[scores.index(best)], 1 / sum(math.exp(score - best) for score in scores)


def take_route(tokens: Sequence[Token], heard: Heard) -> None:
    route, chance = best_route(features(tokens, heard), _model())
    if chance < (VERY_SURE if heard.intents & _PLAIN else SURE) or route in ("other", "shop"):
        return
    kept = heard.intents & {"dose"} if route in ("dose", "what_now") else set()
    heard.intents = (heard.intents - _OVERRULED) | kept | {_INTENTS.get(route, route)}


@cache
def _model() -> RouteModel:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=RouteModel)
