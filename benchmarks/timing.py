"""A row of the benchmark's table, and the ways to time one."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from msgspec import Struct

SEED = 2027  # of the published figures. Tune on another.
BHUMITRA = Path(sys.executable).with_name("bhumitra")


class Row(Struct, frozen=True):
    """The target bounds the ratio of ours to the peer's or, with no peer, our own figure."""

    work: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.theirs else None

    @property
    def met(self) -> bool | None:
        figure = self.ours if self.ratio is None else self.ratio
        if self.at_most is not None:
            return figure <= self.at_most
        return None if self.at_least is None else figure >= self.at_least


def seconds(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """The median time of each. They take turns, so that a busy machine slows them alike."""
    times = [[_seconds(work) for work in works] for _ in range(rounds)]
    return [median(own) for own in zip(*times, strict=True)]


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def run(*command: str | Path, typed: str = "") -> str:
    """The standard output of a program, which must succeed."""
    done = subprocess.run(command, input=typed, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout
