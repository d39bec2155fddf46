"""Words for a soil card and for what is wrong with a value."""

from collections.abc import Iterable, Mapping

from advisory.card import NPK, Parameter, Rating
from advisory.units import UNITS, Problem, Reading
from bot.wording.language import Voice, sentence

SYMBOLS: dict[Parameter, str] = {
    "ph": "pH", "ec": "EC", "oc": "OC", "n": "N", "p": "P", "k": "K",
    "s": "S", "zn": "Zn", "b": "B", "fe": "Fe", "mn": "Mn", "cu": "Cu",
}  # fmt: skip


def label(say: Voice, parameter: Parameter) -> str:
    """The name with the symbol that the card prints."""
    name, symbol = sentence(say.name("parameter", parameter)), SYMBOLS[parameter]
    return name if symbol in name and parameter in ("ph", "ec") else f"{name} ({symbol})"


def inside_unit(say: Voice, parameter: Parameter) -> str:
    return next((say.name("unit", unit) for unit in UNITS[parameter]), "")


def value_lines(
    say: Voice, readings: Iterable[Reading], ratings: Mapping[Parameter, Rating], oxides: Iterable[Parameter]
) -> list[str]:
    """Each value as the farmer typed it, with the unit that we took it in."""
    lines = []
    for reading in readings:
        parameter = reading.parameter
        unit = say.name("unit", reading.unit) if reading.unit else inside_unit(say, parameter)
        words = [say.number(reading.value), unit if parameter != "ec" else ""]
        if parameter in oxides:
            words.append(say.name("oxide", parameter))
        value = " ".join(filter(None, words))
        lines.append(f"• {label(say, parameter)} {value}: {say.name('rating', ratings[parameter])}")
    return lines


def value_list(say: Voice, readings: Iterable[Reading], ratings: Mapping[Parameter, Rating]) -> str:
    return ", ".join(
        f"{SYMBOLS[each.parameter]} {say.number(each.value)} {say.name('rating', ratings[each.parameter])}"
        for each in readings
    )


def refusal(say: Voice, problem: Problem) -> str:
    symbol = SYMBOLS[problem.parameter]
    if problem.kind == "wrong_unit":
        return say("{name} is not measured in that unit. Please check the card.", name=symbol)
    digits = 0 if problem.parameter in NPK else 1
    return say(
        "{name} cannot be {value}. It must be from {low} to {high}.",
        name=symbol,
        value=problem.value,
        low=round(problem.low, digits),
        high=round(problem.high, digits),
    )


def meaning(say: Voice, ratings: Mapping[Parameter, Rating]) -> list[str]:
    def rated(*wanted: Rating, among: Iterable[Parameter] = ratings) -> str:
        return say.names("parameter", [name for name in among if ratings.get(name) in wanted])

    lines = []
    if low := rated("very_low", "low", among=NPK):
        lines.append(say("Short of {names}: your crop needs more of it than usual.", names=low))
    if high := rated("high", "very_high", among=NPK):
        lines.append(say("Rich in {names}: you can spend less on it.", names=high))
    if lacking := rated("deficient"):
        lines.append(say("The card shows too little {names}.", names=lacking))
    if ratings.get("oc") in ("very_low", "low"):
        lines.append(say("Organic carbon is low: manure and compost build it up."))
    return lines
