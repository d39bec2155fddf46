"""What can be wrong with a file, a column or a row. The words come last, in `wording`."""

from typing import Literal

from msgspec import Struct

Cause = Literal[
    # The file
    "too_large", "too_large_unpacked", "too_many_rows", "too_many_cells", "unreadable", "open_quote",
    "no_header", "no_rows", "counts", "one_card", "lost_letters",
    # What was left out of it
    "tab_skipped", "row_skipped",
    # A query about a column
    "unit_doubt", "unit_unstated", "unit_impossible", "oxide_doubt", "codes", "header_unclear", "duplicate",
    "unit_changed", "oxide_changed",
    # An answer that we cannot use
    "unknown_column", "unknown_unit",
    # A row that cannot be read
    "not_a_number", "impossible", "wrong_unit", "unknown_word", "bad_phone", "mangled_phone", "extra_cells",
    "too_long", "ambiguous",
    # A target yield that cannot be served
    "target_incomplete", "no_equation", "no_series", "grown_otherwise", "target_range", "needs_npk",
    "other_p_test",
    # A row that is read, but cannot be planned
    "missing", "not_covered", "no_dose",
    # Records to train on, and a model's file
    "needs_column", "empty", "outside", "no_spectra", "too_many_columns", "not_a_model", "other_model",
    "not_better",
    # A flag
    "unlikely", "unit_unclear", "rating_differs", "bound_used", "bound_unused", "word_unused", "bad_date",
    "no_values",
]  # fmt: skip


class Problem(Struct, frozen=True, omit_defaults=True):
    """`column` is the header as typed, and `name` the clean column that it was read as."""

    cause: Cause
    column: str = ""
    name: str = ""
    value: str | float = ""
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    row: int | None = None
    tab: str = ""


class SheetError(Exception):
    """Nothing can be read until this is mended."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.cause)
        self.problem = problem
