"""Words for staff about their sheets. `say` is a voice of the "sheets" catalog."""

import shlex

from bot.sheets.headers import Column
from bot.sheets.layout import Layout, units_of
from bot.sheets.problems import Cause, Problem
from bot.wording.language import N_, Voice

CAUSES: dict[Cause, str] = {
    "too_large": N_("The file is over {high} MB. Split it into smaller files."),
    "too_large_unpacked": N_("The file unpacks to over {high} MB. Split it into smaller files."),
    "too_many_rows": N_("The file has over {high} rows. Split it into smaller files."),
    "too_many_cells": N_("The file spans over {high} cells. Copy just the table into a new file."),
    "unreadable": N_("{value} is damaged, locked or not a sheet. Save it as XLSX or CSV, with no password."),
    "open_quote": N_("A quotation mark is never closed, and hides the rows below. Remove it."),
    "no_header": N_("No row of headers was found. Name the columns, such as pH, EC, N, P, K."),
    "no_rows": N_("The file has no rows of samples."),
    "counts": N_("Columns such as “{column}” count samples by class. Give each sample's own values."),
    "one_card": N_(
        "The tests run down the rows, as on a card. Give a column to each test, a row to each sample."
    ),
    "lost_letters": N_("Saving turned letters into “{column}”. Save the original as XLSX or CSV UTF-8."),
    "tab_skipped": N_("Left out: this tab is hidden, or has no table of samples."),
    "row_skipped": N_("Left out as a note or a total: “{value}”."),
    "unit_doubt": N_("“{column}” names no unit, and its middle value, {value}, is unusual for {unit}."),
    "unit_unstated": N_("“{column}” names no unit, and the sheet's N, P and K may not be in {unit}."),
    "unit_impossible": N_("“{column}” names a unit that a soil card does not use for this test."),
    "oxide_doubt": N_("The ratings beside “{column}” do not show whether it is the element or the oxide."),
    "unit_changed": N_("These values are unlike the earlier sheet's. What is the unit of “{column}”?"),
    "oxide_changed": N_("These values are unlike the earlier sheet's. Is “{column}” element or oxide?"),
    "codes": N_("“{column}” holds only small whole numbers, which look like codes, not values."),
    "header_unclear": N_("“{column}” may be {name}, but part of that header is not understood."),
    "duplicate": N_("Both “{value}” and “{column}” give {name}. Keep one."),
    "unknown_column": N_("There is no column “{value}”. Use one of: {choices}."),
    "unknown_unit": N_("“{value}” is not a unit of {name}. Use one of: {choices}."),
    "not_a_number": N_("{column}: “{value}” is not a clear number. Write it like 2.5, or leave it empty."),
    "impossible": N_("{column} cannot be {value}. It must be from {low} to {high}."),
    "wrong_unit": N_("{column}: this test is not measured in the unit beside {value}."),
    "unknown_word": N_("{column}: “{value}” is not understood. Use one of: {choices}."),
    "ambiguous": N_("{column}: “{value}” can mean two things. Write one of: {choices}."),
    "bad_phone": N_("{column} is not one Indian mobile number of 10 digits."),
    "mangled_phone": N_(
        "{column}: a spreadsheet has dropped the last digits. Type the number again, as text."
    ),
    "extra_cells": N_("The row has more cells than there are headers. Look for a stray comma."),
    "too_long": N_("{column} is over {high} characters long."),
    "target_incomplete": N_("A target-yield equation needs both soil_series and target_yield_t_ha."),
    "no_equation": N_("There is no target-yield equation for this crop in this district."),
    "no_series": N_("No one equation of this crop is for the series “{value}”. Use one of: {choices}."),
    "grown_otherwise": N_("The equation needs {column} to be {choices}. Here it is, or is assumed, {value}."),
    "target_range": N_("The equation is printed for a target of {choices} t/ha, not {value}."),
    "needs_npk": N_("The equation needs the card's own N, P and K."),
    "other_p_test": N_("The equation needs P measured by the {value} test."),
    "missing": N_("No plan: the row has no {name}."),
    "not_covered": N_("No plan: the {name} “{value}” is not covered. Check its spelling."),
    "no_dose": N_("No plan: there is no published dose for this crop grown this way."),
    "needs_column": N_("The records need a column named {value}."),
    "empty": N_("{column} is empty."),
    "outside": N_("The {name} “{value}” is not covered. Check its spelling."),
    "no_spectra": N_("No spectra were found. Give each a row, under wavelengths or wavenumbers in order."),
    "too_many_columns": N_("The file has over {high} columns of lab values."),
    "not_a_model": N_("{value} is damaged, or is not a model file of this version. Train the model again."),
    "other_model": N_("{value} is a model of the kind “{name}”. This needs one of: {choices}."),
    "not_better": N_("{value} did not beat the shipped model, so it gives no advice."),
    "unlikely": N_("{column} {value} is unusual. It was used as given: please check it."),
    "unit_unclear": N_("{column} {value} was taken as {unit}. Check that it is not per acre."),
    "rating_differs": N_("{column} {value}: the sheet's rating differs from ours. The value was used."),
    "bound_used": N_("{column} “{value}” was taken as {low}."),
    "bound_unused": N_("{column} “{value}” does not settle a rating, and counts as not tested."),
    "word_unused": N_("{column} “{value}” is not understood, and counts as unknown."),
    "bad_date": N_("{column} “{value}” was left out. Write the day first, as in 31/01/2025."),
    "no_values": N_("The row has no soil values, so any dose is the general one."),
}
_NAMES = {"crop": N_("crop"), "district": N_("district")}


def cause(say: Voice, problem: Problem) -> str:
    name = problem.name
    return say(
        CAUSES[problem.cause],
        column=problem.column or name,
        name=say(_NAMES[name]) if name in _NAMES else name,
        value=problem.value,
        low=round(problem.low, 3),
        high=round(problem.high, 1),
        unit=_unit(say, name, None),
        choices=", ".join(problem.choices),
    )


def place(say: Voice, row: int | None, tab: str) -> str:
    return ", ".join(filter(None, (tab, say("Row {row}", row=str(row)) if row else "")))


def located(say: Voice, problem: Problem) -> str:
    return ": ".join(filter(None, (place(say, problem.row, problem.tab), cause(say, problem))))


def layout_lines(say: Voice, layout: Layout) -> list[str]:
    read = [column_reading(say, column) for column in layout.columns if column.role == "value"]
    left = [column.header for column in layout.columns if column.role != "value" and column.header]
    lines = [say("Read: {list}", list="; ".join(read))]
    return [*lines, say("Not read as values: {list}", list="; ".join(left))] if left else lines


def column_reading(say: Voice, column: Column) -> str:
    """Such as "Avail-P = p (kg/ha assumed, P2O5 by the ratings)"."""
    notes = []
    if unit := _unit(say, column.name, column.unit):
        notes.append(unit if column.unit else " ".join((unit, say("assumed"))))
    if column.oxide:
        basis = {"stated": "", "ratings": say("by the ratings"), "assumed": say("assumed")}
        notes.append(f"{say.name('oxide', column.name)} {basis[column.oxide_basis]}".strip())
    words = column.header if column.header.lower() == column.name else f"{column.header} = {column.name}"
    return f"{words} ({', '.join(notes)})" if notes else words


def command_line_fix(say: Voice, query: Problem) -> str:
    def column(header: str, name: str) -> str:
        return f"--column {shlex.quote(f'{header}={name}')}"

    if query.cause == "duplicate":
        options = [column(position, query.name) for position in query.choices]
    elif query.cause in ("codes", "header_unclear"):
        options = [column(query.column, query.name)]
    else:
        options = [f"--unit {query.name}={unit}" for unit in query.choices]
    if query.cause in ("codes", "header_unclear", "unit_impossible"):
        options.append(column(query.column, "ignore"))
    return say("Answer with {options}.", options=" | ".join(options))


def _unit(say: Voice, name: str, stated: str | None) -> str:
    if not (units := units_of(name)):
        return ""
    return say.name("area" if name == "area_acre" else "unit", stated or units[0])
