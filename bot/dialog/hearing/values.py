"""Card values: a label with its number, and whatever the card prints beside them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import regex

from advisory.card import NPK, Parameter, Rating
from advisory.units import Reading, Unit
from bot.dialog.hearing.heard import Heard
from bot.wording.tokens import END, Token

PASTED_LINES = 4
_UNIT_OF_AREA: dict[str | None, Unit] = {"acre": "kg_acre", "hectare": "kg_ha"}
_RANGE = regex.compile(r"[\d.]+ ?[-–] ?(?P<high>\d+(?:\.\d+)?)")
_LIMIT = regex.compile(r"[<>≤≥].*")


def label_of(token: Token) -> Parameter | None:
    return cast("Parameter | None", token.key("parameter") or token.key("oxide"))


def take_values(tokens: list[Token], heard: Heard) -> list[Token]:
    """Returns the other tokens."""
    tokens = [*_labels_first(tokens, heard), END, END, END]
    rest: list[Token] = []
    found: list[tuple[Reading, list[Token]]] = []
    at = 0
    while tokens[at] is not END:
        reading, end = _labelled(tokens, at, heard) if label_of(tokens[at]) else (None, at + 1)
        if reading:
            found.append((reading, tokens[at : end + 1]))
        else:
            rest += tokens[at:end]
        at = end
    for reading, spelt in found:
        # "Potash 50 kg" is a purchase, unless it stands among a card's other values.
        weighed = [token.key("weight") for token in spelt if token.key("weight")]
        among_products = (
            len(found) == 1 and spelt[0].key("product") and any(each.key("product") for each in rest)
        )
        if among_products or (weighed and (len(found) < 3 or weighed != ["kg"])):
            rest += [token for token in spelt[:-1] if token.key("product")]
        else:
            heard.read(reading)
    return rest


def _labelled(tokens: Sequence[Token], at: int, heard: Heard) -> tuple[Reading | None, int]:
    parameter, start = label_of(tokens[at]), at
    assert parameter is not None
    oxide, unit = False, None
    while (
        label_of(token := tokens[at]) == parameter
        or token.key("unit")
        or token.key("label") == "link"
        or token.key("rating")
    ):
        oxide, unit = oxide or bool(token.key("oxide")), token.key("unit") or unit
        at += 1
    is_area = tokens[at + 1].key("area") and parameter not in NPK and not _starts_an_area(tokens, at + 1)
    if not token.is_number or is_area or tokens[at + 1].key("period"):
        return None, max(at, start + 1)
    if token.value is None:
        heard.bad_number = token.text
        return None, at + 1
    return with_details(
        Reading(parameter, token.value, cast("Unit | None", unit), oxide or None), tokens, at + 1
    )


def with_details(bare: Reading, tokens: Sequence[Token], at: int) -> tuple[Reading, int]:
    """Adds the unit, rating and normal range that follow a value. `tokens` end in three END."""
    unit, rating, normal_high = bare.unit, None, None
    while True:
        token = tokens[at]
        per_area = _UNIT_OF_AREA.get(token.key("area")) if bare.parameter in NPK and not unit else None
        if token.key("unit") or (per_area and not _starts_an_area(tokens, at)):
            unit = cast("Unit | None", token.key("unit")) or per_area
        elif token.key("rating") and not token.after_pause:
            rating = rating or cast(Rating, token.key("rating"))
        elif (printed := _RANGE.fullmatch(token.text)) and not tokens[at + 1].key("area"):
            normal_high = float(printed["high"])
        elif not _LIMIT.fullmatch(token.text):
            return Reading(bare.parameter, bare.value, unit, bare.oxide, rating, normal_high), at
        at += 1


def _starts_an_area(tokens: Sequence[Token], at: int) -> bool:
    """As in "acre 2"."""
    return tokens[at + 1].is_number and not tokens[at + 2].key("area")


def _labels_first(tokens: list[Token], heard: Heard) -> list[Token]:
    """Rewrites "7.2 ph 0.3 ec" and "n p k 210 18 300" as "ph 7.2 ec 0.3" and "n 210 p 18 k 300"."""
    padded = [*tokens, END, END]
    labels = [at for at, token in enumerate(tokens) if label_of(token)]

    def is_free_number(at: int) -> bool:
        return (
            at >= 0
            and padded[at].is_number
            and not padded[at + 1].key("area")
            and not padded[at + 1].key("period")
        )

    if not labels:
        return tokens
    count, first, last = len(labels), labels[0], labels[-1]
    if count > 1 and last - first == count - 1 and len({label_of(tokens[at]) for at in labels}) > 1:
        numbers = list(range(last + 1, min(last + 1 + count, len(tokens))))
        if is_free_number(last + 1) and is_free_number(last + 2):
            heard.check_card = True
            if len(numbers) < count or not all(map(is_free_number, numbers)):
                return tokens[:first] + tokens[last + 1 :]  # we cannot tell which number is whose
            paired = [tokens[at] for pair in zip(labels, numbers, strict=True) for at in pair]
            return tokens[:first] + paired + tokens[numbers[-1] + 1 :]
    starts = [at - 1 - bool(at and tokens[at - 1].key("unit")) for at in labels]
    if all(map(is_free_number, starts)) and not is_free_number(last + 1):
        heard.check_card = True
        for start, at in zip(starts, labels, strict=True):
            tokens[start : at + 1] = [tokens[at], *tokens[start:at]]
    return tokens


def is_a_pasted_card(tokens: Sequence[Token]) -> bool:
    """A table, whose rows hold more than a farmer would type: row numbers, ranges or "Available"."""
    rows = [line for line in _lines(tokens) if any(map(label_of, line))]
    printed = sum(
        any(token.text == "available" or _RANGE.fullmatch(token.text) for token in row)
        or (row[0].is_number and any(token.is_number for token in row[1:]))
        for row in rows
    )
    return len(rows) >= PASTED_LINES and printed >= 2


def take_pasted_card(tokens: Sequence[Token], heard: Heard) -> None:
    """Only the values count: the card's head has a date, a survey number and other seasons' crops."""
    heard.check_card = True
    lines = _lines(tokens)
    starts = [at for at, line in enumerate(lines) if any(map(label_of, line))]
    for start, end in pairwise([*starts, len(lines)]):
        row = lines[start]
        # With one cell to a line, the last may number the next row.
        if not any(token.is_number for token in row[1:]):
            cells = lines[start + 1 : end]
            numbered = (
                start
                and len(lines[start - 1]) == 1
                and lines[start - 1][0].text.isdecimal()
                and starts[0] > 0
            )
            row = row + [
                token for line in (cells[:-1] if numbered and end < len(lines) else cells) for token in line
            ]
        if reading := _row(row, heard):
            heard.read(reading)


def _row(row: Sequence[Token], heard: Heard) -> Reading | None:
    first = next(at for at, token in enumerate(row) if label_of(token))
    parameter, cells = label_of(row[first]), row[first:]
    assert parameter is not None
    # "1:2.5" beside pH or EC is the ratio of soil to water.
    numbers = [
        token for token in cells if token.is_number and not regex.search(r"[-–<>≤≥:]", token.text.lstrip("-"))
    ]
    if not numbers:
        return None
    if numbers[0].value is None:
        heard.bad_number = numbers[0].text
        return None
    details = [
        token._replace(after_pause=False)
        for token in cells
        if token.key("unit") or token.key("rating") or _RANGE.fullmatch(token.text)
    ]
    oxide = any(token.key("oxide") for token in cells) or None
    return with_details(Reading(parameter, numbers[0].value, oxide=oxide), [*details, END, END, END], 0)[0]


def _lines(tokens: Sequence[Token]) -> list[list[Token]]:
    lines: list[list[Token]] = []
    for token in tokens:
        if token.starts_line or not lines:
            lines.append([])
        lines[-1].append(token)
    return lines
