"""A seeded lab sheet whose rows all differ, over every district and crop."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import get_args

import xlsxwriter

from advisory.calendar import load_calendar
from advisory.field import SoilType, Water
from advisory.places import load_districts
from advisory.risks import Cell
from advisory.tables import read_table
from benchmarks.timing import SEED

LabRow = dict[str, str | float]

# The lowest and highest value, and the decimals. They span every class of each test.
MAJOR = {
    "ph": (5, 9, 2), "ec": (0.05, 1.5, 2), "oc": (0.1, 1.2, 2),
    "n": (140, 750, 0), "p": (4, 45, 1), "k": (80, 500, 0),
}  # fmt: skip
MINOR = {
    "s": (3, 40, 1), "zn": (0.2, 3, 2), "b": (0.2, 2, 2),
    "fe": (2, 25, 1), "mn": (1, 20, 1), "cu": (0.1, 3, 2),
}  # fmt: skip


def lab_rows(count: int, minor_share: float = 0.5, seed: int = SEED) -> Iterator[LabRow]:
    """`minor_share` of the samples were also tested for S, Zn, B, Fe, Mn and Cu."""
    random = Random(seed)
    talukas = sorted({(cell.district, cell.taluka) for cell in read_table("area_profiles", Cell)})
    districts, calendar = load_districts(), load_calendar()
    villages = [_word(random) for _ in range(2000)]
    for number in range(count):
        (district, taluka), crop = random.choice(talukas), random.choice(calendar.crops)
        tests = MAJOR | MINOR if random.random() < minor_share else MAJOR
        yield {
            "sample_id": f"S{number}",
            "name": f"{_word(random)} {_word(random)}",
            "phone": f"9{random.randrange(10**9):09}",
            "village": random.choice(villages),
            "district": district.replace("_", " ").title(),
            "taluka": taluka,
            "crop": crop.replace("_", " "),
            "sowing_month": random.choice(
                random.choice(calendar.windows(districts[district].state, crop)).months
            ),
            "water": random.choice(get_args(Water)),
            "soil_type": random.choice(get_args(SoilType)),
            "area_acre": round(random.uniform(0.25, 10), 2),
            **dict.fromkeys(MAJOR | MINOR, ""),
            **{name: round(random.uniform(low, high), places) for name, (low, high, places) in tests.items()},
        }


def _word(random: Random) -> str:
    return "".join(random.choice("bdgklmnprstv") + random.choice("aeiu") for _ in range(4)).title()


def write_sheet(path: Path, rows: Sequence[LabRow]) -> Path:
    """As CSV or XLSX, by the path's ending."""
    lines: list[Sequence[str | float]] = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
    else:
        with xlsxwriter.Workbook(path) as workbook:
            sheet = workbook.add_worksheet()
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)
    return path
