"""A target yield that staff ask for: which equation serves it, or why none does."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from advisory.cultivation import cultivation_of
from advisory.dose import Dose, Npk, guard
from advisory.dose_table import DoseRow
from advisory.equations import Equation
from advisory.field import Field, PTest, Target
from advisory.knowledge import Knowledge

Cause = Literal["no_equation", "no_series", "grown_otherwise", "target_range", "needs_npk", "other_p_test"]


class Misfit(Struct, frozen=True):
    cause: Cause
    equations: Sequence[Equation] = ()  # those that came nearest
    field: Field = Field()  # with the assumptions filled in


def equations_for(field: Field, knowledge: Knowledge) -> list[Equation]:
    district = knowledge.districts.get(field.district or "")
    return [
        each
        for each in knowledge.equations.values()
        if district and (each.state, each.crop) == (district.state, field.crop)
    ]


def target_for(
    field: Field, series: str, t_ha: float, p_test: PTest, manure_credit: bool, knowledge: Knowledge
) -> Target | Misfit:
    """`series` is the series' name, with any system such as SRI, or else an equation's id."""
    equations = equations_for(field, knowledge)
    if not equations:
        return Misfit("no_equation")
    grown = cultivation_of(field, True, knowledge)
    field, card = replace(field, **grown.filled), field.card
    words = _words(series)
    system = {each.system.lower() for each in knowledge.equations.values()} & words
    tests: dict[Cause, Callable[[Equation], bool]] = {
        "no_series": lambda each: (
            _words(each.id) == words or (_words(each.name) <= words and _words(each.system) == system)
        ),
        "grown_otherwise": lambda each: not each.unmet(field),
        "target_range": lambda each: each.lowest_t_ha <= t_ha <= each.highest_t_ha,
        "needs_npk": lambda _: None not in (card.n_kg_ha, card.p_kg_ha, card.k_kg_ha),
        "other_p_test": lambda each: each.p_test == p_test,
    }
    for cause, passes in tests.items():
        if not (passed := list(filter(passes, equations))):
            return Misfit(cause, equations, field)
        equations = passed
    if len(equations) > 1:
        return Misfit("no_series", equations, field)
    if grown.row is None:  # and so no guard
        return Misfit("no_equation")
    (equation,) = equations
    return Target(equation.id, t_ha, manure_credit and bool(equation.manure_credit_kg_ha), card)


def aimed(dose: Dose, field: Field, row: DoseRow, knowledge: Knowledge) -> Dose:
    """The dose for the field's target. One that was set for another crop, card or season has lapsed."""
    target = field.target
    equation = knowledge.equations.get(target.equation) if target else None
    if not (target and equation and target.card == field.card):
        return dose
    if (equation.state, equation.crop) != (row.state, row.crop) or equation.unmet(field):
        return dose
    credit = equation.manure_credit_kg_ha if target.manure_credit else (0, 0, 0)
    base = Npk(*(round(kg, 1) for kg in equation.dose(field.card, target.t_ha, credit)))
    return replace(dose, final=guard(base, row), base=base, basis="target_yield", rule=None, target=target)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
