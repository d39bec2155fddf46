"""Areas and yields, in figures or in words ("अडीच एकर", "அரை ஏக்கர்")."""

from itertools import groupby

import regex

from advisory.field import ACRES_PER_HECTARE, ACRES_PER_UNIT, yield_band
from advisory.units import Reading
from bot.dialog.hearing.heard import Heard
from bot.dialog.hearing.values import with_details
from bot.wording.tokens import END, Token

KG_PER_UNIT = {"kg": 1, "quintal": 100, "tonne": 1000}
GRADE = regex.compile(r"(\d\d?):(\d\d?):(\d\d?)(?::(\d\d?))?")


def band_of_yield(kg_acre: float) -> str | None:
    """None for a figure that cannot be kilos of paddy an acre, such as a count of bags."""
    t_ha = kg_acre * ACRES_PER_HECTARE / 1000
    return yield_band(t_ha) if 0.5 <= t_ha <= 15 else None


def with_number_words(tokens: list[Token], asked: str) -> list[Token]:
    """A number in words counts before a unit, or alone in answer to "how many acres?"."""

    def is_part(at: int) -> bool:
        token, following = tokens[at], tokens[at + 1 : at + 4]
        if token.key("label") == "and" or (token.text.isdecimal() and len(token.text) == 1):  # "2 and a half"
            skipped = [each for each in following if each.key("label") != "and"][:1]
            before_a_half = any(each.key("number") in ("0.5", "0.25") for each in skipped)
            return (
                before_a_half
                and (token.is_number or bool(at and is_number(tokens[at - 1])))
                and not is_labelled(at)
            )
        return bool(token.key("number"))

    def is_number(token: Token) -> bool:
        return token.is_number or bool(token.key("number")) or token.key("label") == "and"

    def is_labelled(at: int) -> bool:
        return bool(at and tokens[at - 1].key("parameter"))

    joined: list[Token] = []
    for in_words, group in groupby(range(len(tokens)), is_part):
        run = list(group)
        after = tokens[run[-1] + 1] if run[-1] + 1 < len(tokens) else END
        if in_words and (
            after.key("area") or after.key("period") or (asked == "area_acre" and len(run) == len(tokens))
        ):
            words = [tokens[at] for at in run]
            joined.append(Token(" ".join(word.text for word in words), is_number=True, value=_value(words)))
        else:
            joined += (tokens[at] for at in run)
    return joined


def _value(words: list[Token]) -> float | None:
    """One number, or a whole one and a fraction. Anything longer is asked again in figures."""
    keys = [word.key("number") or word.text for word in words if word.key("label") != "and"]
    if len(keys) > 1 and words[-1].text == "an":  # "half an acre"
        keys.pop()
    if "part" in keys or len(keys) > 2:
        return None
    whole, *rest = map(float, keys)
    return whole + sum(rest) if not rest or (whole.is_integer() and rest[0] < 1) else None


def take_amounts(tokens: list[Token], heard: Heard, asked: str) -> list[Token]:
    """Returns the words. A number that belongs to nothing goes to `heard.numbers`."""
    of_yield = asked == "yield_t_ha" or any(token.key("label") == "yield" for token in tokens)
    tokens, words = [*tokens, END, END, END], []
    areas: list[tuple[float | None, str]] = []
    at = 0
    while (token := tokens[at]) is not END:
        following, at = tokens[at + 1], at + 1
        if token.key("area") in ("acre", "hectare") and following.is_number and _stands_alone(tokens[at + 1]):
            areas.append((_figure(following, heard), str(token.key("area"))))  # "एकर २"
            at += 1
        elif not token.is_number:
            words.append(token)
        elif GRADE.fullmatch(token.text):
            heard.products.append(token.text)
        elif unit := following.key("area"):
            areas.append((None if _is_one_of_two(tokens, at - 1) else _figure(token, heard), unit))
            at += 1
        elif weight := following.key("weight"):
            if of_yield and token.value and weight in KG_PER_UNIT:
                _learn_yield(token.value * KG_PER_UNIT[weight], tokens[at + 1], heard)
            at += 1 + bool(tokens[at + 1].key("area"))
        elif (value := _figure(token, heard)) is not None:
            heard.is_bare_number &= following is END or following.is_number or bool(following.answers)
            number, at = with_details(Reading("n", value), tokens, at)
            heard.numbers.append(number)
    _learn_area(areas, heard)
    return words


def _stands_alone(following: Token) -> bool:
    return not (following.key("area") or following.key("weight") or following.key("product"))


def _is_one_of_two(tokens: list[Token], at: int) -> bool:
    """As in "2 or 3 acres", and in "1 हे 20 आर", where a unit that we do not know holds most of the land."""
    if at < 2 or not tokens[at - 2].is_number:
        return False
    between, is_small = tokens[at - 1], tokens[at + 1].key("area") not in ("acre", "hectare")
    return between.key("label") == "or" or (is_small and not between.answers and not between.is_number)


def _figure(token: Token, heard: Heard) -> float | None:
    if token.value is None:
        heard.bad_number = token.text
    return token.value


def _learn_yield(kg: float, per: Token, heard: Heard) -> None:
    per_hectare = per.key("unit") == "kg_ha" or per.key("area") == "hectare"
    if band := band_of_yield(kg / ACRES_PER_HECTARE if per_hectare else kg):
        heard.learn("yield_t_ha", band)


def _learn_area(areas: list[tuple[float | None, str]], heard: Heard) -> None:
    """Different units add up, as in "1 acre 20 guntha"."""
    units = [unit for _, unit in areas]
    acres = [
        value * ACRES_PER_UNIT[unit] for value, unit in areas if value is not None and unit in ACRES_PER_UNIT
    ]
    if "local" in units:
        heard.local_measure = True
    elif len(acres) < len(areas) or len(set(units)) < len(units) or {"acre", "hectare"} <= set(units):
        heard.rivals["area_acre"] = acres
    elif acres:
        heard.learn("area_acre", round(sum(acres), 4))
