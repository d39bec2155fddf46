"""`python -m benchmarks [NAME...]` times the product beside its peers, and prints one table."""

import argparse
import os
import pkgutil
import runpy
import sys
from collections.abc import Iterable
from importlib import import_module

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks import speed
from benchmarks.timing import Row

COMPARISONS = [module.name for module in pkgutil.iter_modules(speed.__path__)]
# These print reports of their own, and some need a file or an outside program.
MEASUREMENTS = (
    "cards",
    "faults",
    "j48",
    "messages",
    "nutrients",
    "parser",
    "risks",
    "spectra",
    "suitability",
)


def table(rows: Iterable[Row]) -> Table:
    drawn = Table("Work", "Ours", "Peer", "Theirs", "Ratio", "Target", "Met", box=box.MARKDOWN)
    for row in rows:
        unit = f" {row.unit}" if row.ratio is None else "×"
        bounds = {"≤": row.at_most, "≥": row.at_least}
        drawn.add_row(
            row.work,
            _figure(row.ours, f" {row.unit}"),
            row.peer,
            _figure(row.theirs, f" {row.unit}"),
            _figure(row.ratio, "×"),
            "".join(f"{sign} {bound:,g}{unit}" for sign, bound in bounds.items() if bound is not None),
            {True: "yes", False: "NO", None: ""}[row.met],
        )
    return drawn


def _figure(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:,.0f}{unit}" if value >= 100 else f"{value:.3g}{unit}"


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in MEASUREMENTS:
        runpy.run_module(f"benchmarks.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
        return
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Time the product beside its peers. It fails if a target is missed.",
        epilog=f"Or name one measurement, followed by its own arguments: {', '.join(MEASUREMENTS)}.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(COMPARISONS)}")
    names = parser.parse_args().names or COMPARISONS
    if unknown := set(names).difference(COMPARISONS):
        parser.error(f"there is no comparison called {', '.join(sorted(unknown))}")
    rows: list[Row] = []
    for name in names:
        print(f"{name}: {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", file=sys.stderr)
        rows += import_module(f"benchmarks.speed.{name}").compare()
    Console(width=200, markup=False).print(table(rows))
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
