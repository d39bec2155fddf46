"""The classes of land, and the verdict on a field."""

from typing import Literal, get_args

from msgspec import Struct

# Best first. Money could mend N1; nothing can mend N2.
Grade = Literal["S1", "S2", "S3", "N1", "N2"]
Factor = Literal["rainfall", "temperature", "moisture", "soil_type", "slope", "ph", "ec", "n", "p", "k"]
Side = Literal["low", "high", "kind"]

GRADES: tuple[Grade, ...] = get_args(Grade)
UNSUITABLE: tuple[Grade, ...] = ("N1", "N2")
FACTORS: tuple[Factor, ...] = get_args(Factor)
RANK = {grade: rank for rank, grade in enumerate(GRADES)}


class Limit(Struct, frozen=True):
    """A factor outside the crop's S1 range, and that range."""

    factor: Factor
    grade: Grade
    value: float | str
    side: Side
    expected_low: float | None = None
    expected_high: float | None = None
    expected_kinds: tuple[str, ...] = ()
    changeable: bool = False  # by irrigation, an amendment or fertiliser


class Suitability(Struct, frozen=True):
    current: Grade
    potential: Grade  # once the changeable limits are mended
    tree: Grade
    raster: Grade
    disagreed: bool = False  # the raster overruled the tree
    limits: tuple[Limit, ...] = ()  # worst first
    unchecked: tuple[Factor, ...] = ()


def tree_stands(tree: Grade, raster: Grade) -> bool:
    """The tree may differ by one class, but it never calls unsuitable land suitable."""
    return abs(RANK[tree] - RANK[raster]) <= 1 and (tree, raster) != ("S3", "N1")
