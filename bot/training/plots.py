"""Lays a plot out for templates/plot.html. The browser sets its words, so Tamil and Marathi shape well."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from advisory.training.results import Plot

WIDTH, HEIGHT = 420, 280
LEFT, RIGHT, TOP, BOTTOM = 50, 22, 10, 28
BAR_LEFT, BAR_HEIGHT, BAR_GAP = 120, 11, 7
COLOURS = ("#1f5c3a", "#d98e04", "#1f5178", "#a52a1f", "#5b675f")
MAX_POINTS = 600  # of a scatter
TICKS = 5


class Axis:
    """Maps values to pixels, between round ends."""

    def __init__(self, values: Sequence[float], start_px: float, end_px: float, log: bool = False) -> None:
        self._log = log and min(values) > 0
        low, high = self._scaled(min(values)), self._scaled(max(values))
        step = max(ceil((high - low) / TICKS), 1) if self._log else _round_step((high - low or 1) / TICKS)
        first = floor(low / step)
        marks = [each * step for each in range(first, max(ceil(high / step), first + 1) + 1)]
        self._low, self._start_px = marks[0], start_px
        self._px_per_unit = (end_px - start_px) / (marks[-1] - marks[0])
        self.ticks = [10.0**mark if self._log else mark for mark in marks]

    def __call__(self, value: float) -> float:
        return round(self._start_px + (self._scaled(value) - self._low) * self._px_per_unit, 1)

    def _scaled(self, value: float) -> float:
        return log10(value) if self._log else value


class Bar(NamedTuple):
    value: float
    top_px: float
    colour: str


class Bars(NamedTuple):
    """They lie flat, which leaves room for their names."""

    x: Axis
    floor_px: float
    names: list[tuple[float | str, float]]
    bars: list[Bar]


class Points(NamedTuple):
    x: Axis
    y: Axis
    floor_px: float
    series: list[tuple[str, list[tuple[float, float]]]]  # a colour, and pixels


def bars(plot: Plot) -> Bars:
    names = dict.fromkeys(name for series in plot.series for name in series.x)
    depth = len(plot.series) * BAR_HEIGHT
    tops = {name: TOP + at * (depth + BAR_GAP) for at, name in enumerate(names)}
    drawn = [
        Bar(value, tops[name] + at * BAR_HEIGHT, COLOURS[at % len(COLOURS)])
        for at, series in enumerate(plot.series)
        for name, value in zip(series.x, series.y, strict=True)
    ]
    x = Axis([0, *(bar.value for bar in drawn)], BAR_LEFT, WIDTH - RIGHT)
    middles = [(name, top + depth / 2) for name, top in tops.items()]
    return Bars(x, TOP + len(names) * (depth + BAR_GAP), middles, drawn)


def points(plot: Plot) -> Points:
    pairs = [list(zip(map(float, series.x), series.y, strict=True)) for series in plot.series]
    xs, ys = ([pair[at] for own in pairs for pair in own] for at in (0, 1))
    scatter = plot.style == "scatter"
    if scatter:  # equal axes, so that the diagonal runs from corner to corner
        xs = ys = xs + ys
        pairs = [own[:: len(own) // MAX_POINTS + 1] for own in pairs]
    x, y = Axis(xs, LEFT, WIDTH - RIGHT, plot.log), Axis(ys, HEIGHT - BOTTOM, TOP, plot.log and scatter)
    series = [(COLOURS[at % len(COLOURS)], [(x(a), y(b)) for a, b in own]) for at, own in enumerate(pairs)]
    return Points(x, y, HEIGHT - BOTTOM, series)


def _round_step(rough: float) -> float:
    power = 10.0 ** floor(log10(rough))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
