"""`bhumitra advise` from CSV to each output format, as a whole process. It has no peer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.lab_sheet import lab_rows, write_sheet
from benchmarks.speed.sheets import advise
from benchmarks.timing import Row, run, seconds

FORMS = ("jsonl", "csv", "xlsx", "table")


def compare() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        for count in (100, 10_000):
            sheet = write_sheet(Path(name, "lab.csv"), list(lab_rows(count)))
            times = seconds(*(partial(run, *advise(sheet, form)) for form in FORMS), rounds=1)
            for form, time_s in zip(FORMS, times, strict=True):
                yield Row(f"`advise`, {count:,} rows, CSV to {form}", time_s, "s")
