"""What goes into a trainer and what comes out, as plain data without words.

The trainers are the modules `suitability`, `rice`, `nutrients` and `spectra`. Each has:

    Model                                   a frozen Struct that msgspec saves, loads and validates
    train(records, knowledge, progress)     -> Trained[Model]; seeded, so the same records give the same model
    evaluate(records, knowledge)            -> Evaluation of the model that `knowledge` holds
    installed(model, knowledge)             -> Knowledge that advises with the model; the caller versions it

`nutrients.installed(model, knowledge, nutrients)` installs only the named nutrients, over any that are there.
A spectral model is in no Knowledge, so `spectra` has `evaluate(records, model)` and, in place of `installed`,
`predict(model, spectra) -> list[dict[str, Estimated]]`.
"""

from collections.abc import Callable
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from advisory.field import Field
from advisory.suitability.grades import Grade

Kind = Literal["suitability", "rice", "nutrients", "spectra"]
Progress = Callable[[int, int], None]  # steps done, steps in all
Value = str | int | float | bool | None  # never NaN or infinite, which JSON cannot hold
ModelT = TypeVar("ModelT")


def unwatched(done: int, total: int) -> None:
    """The progress callback for when nobody looks."""


class UnfitRecords(ValueError):
    """The records can train or test no model. `needed` is the least number that would do."""

    def __init__(
        self,
        cause: Literal[
            "too_few_rows",
            "too_few_of_a_crop",
            "too_few_groups",
            "one_class",
            "no_values",
            "no_lines",
            "other_axis",
        ],
        needed: int = 0,
    ) -> None:
        super().__init__(cause, needed)
        self.cause, self.needed = cause, needed


class GradedField(Struct, frozen=True):
    """The field has its district, crop, sowing month and water."""

    field: Field
    grade: Grade


class RiceCase(Struct, frozen=True):
    attributes: dict[str, str]  # an unknown one is left out
    n_kg_ha: float
    p2o5_kg_ha: float
    k2o_kg_ha: float


class SoilSample(Struct, frozen=True, omit_defaults=True):
    """`field.district` is None outside the districts that we cover."""

    field: Field
    village: str  # with its district and taluka, so that no two villages share it
    lat: float | None = None
    lon: float | None = None
    extra: dict[str, float] = {}  # measured, but not on the card: "ca", "mg", "na", "mo"


class Spectra(Struct, frozen=True):
    """One row a spectrum. Repeats of one soil share its id."""

    axis: tuple[float, ...]  # rising: nm for emission, 1/cm for infrared
    intensities: tuple[tuple[float, ...], ...]
    soils: tuple[str, ...]
    lab_values: dict[str, tuple[float | None, ...]] = {}  # by column name
    technique: Literal["infrared", "emission"] = "infrared"


class Estimated(Struct, frozen=True):
    """A predicted value, and the range that holds the true one 8 times in 10."""

    value: float
    low: float
    high: float


class Table(Struct, frozen=True):
    key: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]


class Series(Struct, frozen=True):
    key: str
    x: tuple[float | str, ...]  # the names of the bars, in a bar plot
    y: tuple[float, ...]


class Plot(Struct, frozen=True, omit_defaults=True):
    """A "scatter" sets predicted values against measured ones, about the diagonal."""

    key: str
    style: Literal["bars", "lines", "scatter"]
    x_key: str
    y_key: str
    series: tuple[Series, ...]
    subject: str = ""  # such as the nutrient
    log: bool = False


class Verdict(Struct, frozen=True):
    """A new model against the one in use, on the same held-out records. A score is None where it has none."""

    part: str  # the nutrient, or "" for a whole model
    measure: str
    score: float | None
    score_in_use: float | None
    better: bool  # only then may it be activated


class Evaluation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Keys are snake_case, and the report finds their words. A share runs from 0 to 1."""

    figures: dict[str, Value] = {}
    tables: tuple[Table, ...] = ()
    plots: tuple[Plot, ...] = ()
    drawings: dict[str, str] = {}  # SVG
    warnings: tuple[str, ...] = ()  # such as "data_does_not_fit"
    verdicts: tuple[Verdict, ...] = ()  # from `train` alone


def judged(measure: str, new: Evaluation, in_use: Evaluation) -> Verdict:
    """A whole model wins if it scores higher on that figure, with no warning."""
    score, score_in_use = (float(each.figures[measure] or 0) for each in (new, in_use))
    return Verdict("", measure, score, score_in_use, score > score_in_use and not new.warnings)


class Trained(Struct, Generic[ModelT], frozen=True):
    model: ModelT
    evaluation: Evaluation
