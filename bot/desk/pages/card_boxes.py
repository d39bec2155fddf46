"""What was read from a card, as the boxes of the walk-in form hold it."""

from collections.abc import Collection

from advisory.card import NPK
from advisory.knowledge import Knowledge
from advisory.units import OXIDE_PER_ELEMENT, UNITS, Reading, resolve
from bot.wording.language import voice


def boxes(readings: Collection[Reading], ask_unit: bool, knowledge: Knowledge) -> dict[str, str]:
    """Values stay as printed, to be checked against the card. A unit in doubt is left for the officer."""
    resolved = resolve(readings, knowledge.ratings, knowledge.plausible)
    units = {each.unit for each in readings if each.parameter in NPK and each.unit in UNITS["n"]}
    in_doubt = ask_unit or any(problem.kind == "unit_unclear" for problem in resolved.doubted)
    npk_unit = "" if in_doubt else units.pop() if len(units) == 1 else "kg_ha"
    all_oxides = all(each.parameter in resolved.oxides for each in readings if each.parameter in ("p", "k"))
    values = {"npk_unit": npk_unit, "oxides": "yes" if resolved.oxides and all_oxides else ""}
    for each in readings:
        value = each.value
        if each.parameter in resolved.oxides and not all_oxides:  # the form has one choice for both
            value = round(value / OXIDE_PER_ELEMENT[each.parameter], 2)
        usual = npk_unit if each.parameter in NPK else next(iter(UNITS[each.parameter]), None)
        unit = voice("en").name("unit", each.unit) if each.unit not in (None, usual) else ""
        values[each.parameter] = f"{value:.12g} {unit}".strip()
    return values
