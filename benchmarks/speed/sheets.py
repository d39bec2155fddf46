"""`bhumitra advise` as a whole process, beside pandas only reading the same file."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.lab_sheet import lab_rows, write_sheet
from benchmarks.timing import BHUMITRA, Row, run, seconds

MEDIUM, LARGE = 10_000, 100_000
READ_EXCEL = "import sys, pandas; pandas.read_excel(sys.argv[1], engine='openpyxl')"
# A child's peak starts from its parent's size, so a small parent must measure it.
PEAK_KIB = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def advise(sheet: Path, form: str) -> list[str | Path]:
    return [BHUMITRA, "advise", sheet, "--format", form, "--output", sheet.with_name(f"advice.{form}")]


def compare() -> Iterator[Row]:
    rows = list(lab_rows(LARGE))
    with TemporaryDirectory() as name:
        large, medium = (write_sheet(Path(name, f"{count}.xlsx"), rows[:count]) for count in (LARGE, MEDIUM))
        peaks_kib: list[str] = []
        medium_s, large_s, pandas_s = seconds(
            partial(run, *advise(medium, "jsonl")),
            lambda: peaks_kib.append(run(sys.executable, "-c", PEAK_KIB, *advise(large, "jsonl"))),
            partial(run, sys.executable, "-c", READ_EXCEL, large),
        )
        with Path(name, "advice.jsonl").open("rb") as records:
            if sum(1 for _ in records) != LARGE:
                raise RuntimeError("some rows have no record")
        work = f"`advise`, {LARGE:,} rows, XLSX to jsonl"
        yield Row(work, large_s, "s", "`pandas.read_excel` with openpyxl", pandas_s, at_most=1)
        yield Row("The same", large_s, "s", f"Our {MEDIUM:,} rows", medium_s, at_most=11)
        yield Row("Its peak memory", max(map(int, peaks_kib)) * 1024 / 1e6, "MB", at_most=1000)
