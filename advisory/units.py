"""Turns values as a card prints them into our inside units. Chat, sheets and pasted cards all come here."""

import math
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from advisory.card import MINOR_NUTRIENTS, NPK, Card, Parameter, Rating, Ratings
from advisory.field import ACRES_PER_HECTARE

Unit = Literal["kg_ha", "kg_acre", "mg_kg", "pct", "g_kg", "ds_m", "us_cm"]

KG_HA_PER_MG_KG = 2.24
OXIDE_PER_ELEMENT: dict[Parameter, float] = {"p": 2.291, "k": 1.2046}
PER_ACRE_SUSPECT_N = 140  # a lower N with no unit is often a per-acre figure

_TO_KG_HA: dict[Unit, float] = {"kg_ha": 1, "kg_acre": ACRES_PER_HECTARE, "mg_kg": KG_HA_PER_MG_KG}
_TO_MG_KG: dict[Unit, float] = {
    unit: factor / KG_HA_PER_MG_KG for unit, factor in reversed(_TO_KG_HA.items())
}
# The first unit of each parameter is the inside one.
UNITS: dict[Parameter, dict[Unit, float]] = {
    "ph": {},
    "ec": {"ds_m": 1, "us_cm": 0.001},
    "oc": {"pct": 1, "g_kg": 0.1},
    **dict.fromkeys(NPK, _TO_KG_HA),
    **dict.fromkeys(MINOR_NUTRIENTS, _TO_MG_KG),
}
_COARSE: dict[Rating | None, Rating] = {
    "very_low": "low",
    "low": "low",
    "medium": "medium",
    "high": "high",
    "very_high": "high",
}


class Reading(Struct, frozen=True, omit_defaults=True):
    """One value as printed, with whatever the card says beside it."""

    parameter: Parameter
    value: float
    unit: Unit | None = None
    oxide: bool | None = None
    rating: Rating | None = None
    normal_high: float | None = None  # the top of the printed normal range


class Plausible(Struct, frozen=True):
    parameter: Parameter
    possible_low: float
    possible_high: float
    likely_low: float
    likely_high: float
    source: str


class Problem(Struct, frozen=True):
    """`low` and `high` are the possible range, in the reading's own unit."""

    kind: Literal["impossible", "wrong_unit", "unlikely", "unit_unclear", "rating_differs"]
    parameter: Parameter
    value: float
    low: float = 0
    high: float = 0


class Resolved(Struct, frozen=True):
    """Refused values are left out of the card. Doubted ones are in it, as given."""

    card: Card
    refused: tuple[Problem, ...]
    doubted: tuple[Problem, ...]
    oxides: tuple[Parameter, ...]


def resolve(
    readings: Iterable[Reading], ratings: Ratings, plausible: Mapping[Parameter, Plausible]
) -> Resolved:
    given = {reading.parameter: reading for reading in readings}
    oxides = _oxides(given, ratings)
    other_unit = any(given[name].unit in ("kg_acre", "mg_kg") for name in NPK if name in given)
    values: dict[Parameter, float] = {}
    refused, doubted = [], []
    for parameter, reading in given.items():
        factor = _factor(reading)
        if factor is None:
            refused.append(Problem("wrong_unit", parameter, reading.value))
            continue
        if parameter in oxides:
            factor /= OXIDE_PER_ELEMENT[parameter]
        value = reading.value if factor == 1 else round(reading.value * factor, 3)
        limits = plausible[parameter]
        if not limits.possible_low <= value <= limits.possible_high:
            low, high = limits.possible_low / factor, limits.possible_high / factor
            refused.append(Problem("impossible", parameter, reading.value, low, high))
            continue
        values[parameter] = value
        if parameter in NPK and reading.unit is None and (other_unit or _looks_per_acre(reading)):
            doubted.append(Problem("unit_unclear", parameter, reading.value))
        elif not limits.likely_low <= value <= limits.likely_high:
            doubted.append(Problem("unlikely", parameter, reading.value))
        elif parameter in NPK and reading.rating in _COARSE and not _agrees(reading, value, ratings):
            doubted.append(Problem("rating_differs", parameter, reading.value))
    return Resolved(Card.of(values), tuple(refused), tuple(doubted), oxides)


def _factor(reading: Reading) -> float | None:
    return 1 if reading.unit is None else UNITS[reading.parameter].get(reading.unit)


def _looks_per_acre(reading: Reading) -> bool:
    return reading.parameter == "n" and reading.value < PER_ACRE_SUSPECT_N


def _agrees(reading: Reading, kg_ha: float, ratings: Ratings) -> bool:
    """The card may be from the KVK's own lab, or be a national one."""
    printed = _COARSE[reading.rating]
    return any(
        _COARSE.get(scheme.band(reading.parameter, kg_ha).rating) == printed
        for scheme in {ratings, ratings.national}
    )


def _oxides(given: Mapping[Parameter, Reading], ratings: Ratings) -> tuple[Parameter, ...]:
    """A card that prints one of P and K as an unlabelled oxide prints the other so too."""
    shown = {name: _shows_oxide(given[name], ratings) for name in OXIDE_PER_ELEMENT if name in given}
    oxide_card = True in shown.values()
    claims = {name: own if given[name].oxide is None else given[name].oxide for name, own in shown.items()}
    return tuple([name for name, claim in claims.items() if (oxide_card if claim is None else claim)])


def _shows_oxide(reading: Reading, ratings: Ratings) -> bool | None:
    """What the printed normal range or rating implies; None where both readings fit it."""
    factor, ratio = _factor(reading) or 1, OXIDE_PER_ELEMENT[reading.parameter]
    if reading.normal_high is not None:
        element_high = next(
            band.up_to for band in ratings.national.bands[reading.parameter] if band.rating == "medium"
        )
        assert element_high is not None
        return reading.normal_high * factor > element_high * math.sqrt(ratio)
    if reading.rating not in _COARSE:
        return None
    kg_ha = reading.value * factor
    as_oxide = _agrees(reading, kg_ha / ratio, ratings)
    return None if as_oxide == _agrees(reading, kg_ha, ratings) else as_oxide


def as_readings(card: Card) -> tuple[Reading, ...]:
    """A resolved card, stated so fully that resolving it again changes nothing."""
    return tuple(
        Reading(parameter, value, next(iter(UNITS[parameter]), None))
        for parameter, value in card.measured().items()
    )
