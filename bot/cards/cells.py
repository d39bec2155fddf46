"""Pieces of text with their places on a page, and the rows and columns that they stand in."""

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
import regex
from msgspec import Struct
from numpy.typing import NDArray

from bot.wording.tokens import normalise

Floats = NDArray[np.float64]

LEGIBLE = 0.85
# A number that opens a cell, read from end to end.
_VALUE = regex.compile(
    r"""[:=|]?\ ?
    (   \d+[.,]\d+ (?!\ \d+(?:$|[\ %]))         # a point often blurs into a comma; "18.4 2" has come apart
    |   \d+ (?!\ ?[^\w\s(\[<>≤≥%]?\ ?\d)        # and so have "32 .55", "32·55" and "32 55"
    )
    (?![\d.,/:] | \ ?[-–—~]\ ?\d | \ to\ | \p{L}+\d | [a-z]\b | \ \d+[.,]\d)  # no range, date, ratio or code
    """,
    regex.VERBOSE,
)
_DECIMAL_COMMA = regex.compile(r",(?=\d\d?$)")
_SAME_ROW = 0.4  # of the text's height


class Cell(Struct, frozen=True):
    text: str
    left: float
    right: float
    y: float  # of the middle, downwards
    height: float
    score: float = 1  # the OCR's confidence in the text
    is_sure: bool = True  # every digit and point of its `number` is beyond doubt

    @property
    def number(self) -> str | None:
        return leading_number(self.text)

    def overlaps(self, other: "Cell") -> bool:
        shared = min(self.right, other.right) - max(self.left, other.left)
        return shared > 0.4 * min(self.right - self.left, other.right - other.left)


Row = Sequence[Cell]


def leading_number(text: str) -> str | None:
    found = _VALUE.match(normalise(text).strip())
    return _DECIMAL_COMMA.sub(".", found[1]) if found else None


def is_legible_word(cell: Cell) -> bool:
    return cell.score >= LEGIBLE and bool(regex.search(r"\p{L}{4}", cell.text))


def in_rows(cells: Sequence[Cell]) -> list[Row]:
    rows: list[list[Cell]] = []
    reach = _SAME_ROW * median([cell.height for cell in cells] or [0])
    for cell in sorted(cells, key=lambda cell: cell.y):
        if not rows or cell.y - median(other.y for other in rows[-1]) > reach:
            rows.append([])
        rows[-1].append(cell)
    return [sorted(row, key=lambda cell: cell.left) for row in rows]


def in_columns(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The fullest first."""
    columns, left = [], list(cells)
    while left:
        near = max(([cell for cell in left if cell is seed or cell.overlaps(seed)] for seed in left), key=len)
        typical = sorted(near, key=lambda cell: cell.left + cell.right)[len(near) // 2]
        columns.append([cell for cell in left if cell is typical or cell.overlaps(typical)])
        left = [cell for cell in left if cell not in columns[-1]]
    return columns


def levelled(boxes: Floats) -> Floats:
    """Left, right, y and height of each box (corners clockwise from top left), without tilt or keystone."""
    along = (boxes[:, 1] + boxes[:, 2] - boxes[:, 0] - boxes[:, 3]) / 2
    lengths, heights = np.hypot(*along.T), np.hypot(*(boxes[:, 3] - boxes[:, 0]).T)
    tilt = np.median(np.arctan2(along[:, 1], along[:, 0])[lengths >= np.quantile(lengths, 0.6)])
    turn = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    x, y = ((boxes.mean(axis=1) - boxes.mean(axis=(0, 1))) @ turn).T
    height = float(np.median(heights))
    # A wider search of the rows' slope could line each label up with its neighbour's value.
    [level] = _lined_up(y[None], x, height, steepest=0.03)
    left, right = _lined_up(np.stack([x - lengths / 2, x + lengths / 2]), y, height, steepest=0.12)
    return np.stack([left, right, level, heights], axis=1)


def _lined_up(edges: Floats, across: Floats, height: float, steepest: float) -> Floats:
    """Tries each slope and perspective, and keeps the one at which most edges meet."""

    def meetings(moved: Floats) -> float:
        apart = (moved[:, :, None] - moved[:, None, :]) / moved.std() * edges.std() / (0.2 * height)
        return float(np.maximum(0, 1 - apart**2 / 4).sum())

    span = np.ptp(across) + height
    trials: Iterator[Floats] = (
        (edges - slope * across) / (1 + taper * across / span)
        for slope in np.linspace(-steepest, steepest, 17)
        for taper in np.linspace(-0.2, 0.2, 17)
    )
    return max(trials, key=meetings)
