"""The columns that ask for a target yield, and the reason where no equation serves the row."""

from collections.abc import Mapping
from typing import Any, get_args

from msgspec.structs import replace

from advisory.field import Field, PTest, Target
from advisory.knowledge import Knowledge
from advisory.targets import Misfit, target_for
from bot.sheets import cells
from bot.sheets.cells import MAX_CELL_CHARS, BadCell, Cell
from bot.sheets.headers import TARGET
from bot.sheets.problems import Problem, SheetError
from bot.sheets.words import lookup


def read_cell(name: str, cell: Cell, decimal_comma: bool = False) -> object:
    if name == "target_yield_t_ha":
        t_ha, unit, _, bound = cells.measure(cell, decimal_comma)
        if unit or bound:
            raise BadCell("not_a_number")
        return t_ha
    if name == "p_test":
        if p_test := lookup("p_test", cells.text(cell)):
            return p_test
        raise BadCell("unknown_word", choices=get_args(PTest))
    if name == "manure_credit":
        if answer := cells.word("answer", cell):
            return answer == "yes"
        raise BadCell("unknown_word", choices=("yes", "no"))
    return cells.text(cell)[:MAX_CELL_CHARS]


def read_asked(values: Mapping[str, Cell]) -> dict[str, object]:
    """The TARGET columns among these, as a form or a fill gives them."""
    asked = {}
    for name in TARGET:
        if not cells.is_blank(cell := values.get(name, "")):
            try:
                asked[name] = read_cell(name, cell)
            except BadCell as bad:
                value = cells.text(cell)[:MAX_CELL_CHARS]
                raise SheetError(replace(bad.problem, name=name, value=value)) from None
    return asked


def target_of(field: Field, asked: Mapping[str, Any], knowledge: Knowledge) -> Target | Problem:
    """`asked` holds the values of the TARGET columns, by clean name."""
    series, t_ha = asked.get("soil_series"), asked.get("target_yield_t_ha")
    if not series or t_ha is None:
        return Problem("target_incomplete", name="target_yield_t_ha" if series else "soil_series")
    p_test, credit = asked.get("p_test", "olsen"), asked.get("manure_credit", True)
    found = target_for(field, series, t_ha, p_test, credit, knowledge)
    return found if isinstance(found, Target) else _problem(found, series, t_ha)


def _problem(misfit: Misfit, series: str, t_ha: float) -> Problem:
    cause, nearest = misfit.cause, misfit.equations
    match cause:
        case "no_series":
            names = tuple(dict.fromkeys(each.name for each in nearest))
            return Problem(cause, name="soil_series", value=series, choices=names)
        case "grown_otherwise":
            name = nearest[0].unmet(misfit.field)
            assert name is not None
            allowed = tuple(map(str, getattr(nearest[0], name)))
            return Problem(cause, name=name, value=str(getattr(misfit.field, name)), choices=allowed)
        case "target_range":
            low, high = nearest[0].lowest_t_ha, nearest[0].highest_t_ha
            printed = f"{low:g}" if low == high else f"{low:g}-{high:g}"
            return Problem(cause, name="target_yield_t_ha", value=f"{t_ha:g}", choices=(printed,))
        case "other_p_test":
            return Problem(cause, name="p_test", value=nearest[0].p_test.title())
    return Problem(cause, name="target_yield_t_ha")
