"""Computes `data/area_profiles.csv` from the Soil Health Card dashboard's counts for each village.

python -m advisory.area_profiles village_class_counts.csv
"""

import argparse
import csv
from pathlib import Path

import pandas as pd
from msgspec import structs

from advisory.risks import LEVELS, Cell
from advisory.tables import DATA

MIN_CELL_SAMPLES = 20
MIN_DISTRICT_SAMPLES = 200  # a district with fewer borrows from the nearest one

# The dashboard's columns, in the order of LEVELS and of MINOR_NUTRIENTS.
LEVEL_COLUMNS = {"ph": ["pH Acidic", "pH Neutral", "pH Alkaline"]} | {
    parameter: [f"{name} Low", f"{name} Medium", f"{name} High"]
    for parameter, name in {"oc": "OC", "n": "Nitrogen", "p": "Phosphorus", "k": "Potassium"}.items()
}
_NUTRIENTS = ("Sulphur", "Zinc", "Boron", "Iron", "Manganese", "Copper")
DEFICIENT = [f"{name} Deficient" for name in _NUTRIENTS]
SUFFICIENT = [f"{name} Sufficient" for name in _NUTRIENTS]

_RENAMED = {
    "ahmednagar": "ahilyanagar",
    "kanchipuram": "kancheepuram",
    "the_nilgiris": "nilgiris",
    "thiruvallur": "tiruvallur",
    "thiruvarur": "tiruvarur",
    "tuticorin": "thoothukudi",
    "villupuram": "viluppuram",
}


def read_villages(path: Path) -> pd.DataFrame:
    """A row for each village and cycle, with our district key, its taluka and its commonest classes."""
    counts = pd.read_csv(path, keep_default_na=False)
    for columns in LEVEL_COLUMNS.values():
        counts = counts[counts[columns].sum(axis=1) > 0]
    return counts.rename(columns={"n": "samples"}).assign(
        district=counts["district"].str.lower().str.replace(" ", "_").replace(_RENAMED),
        taluka=counts["block"].str.strip().str.title(),
        **{
            parameter: [LEVELS[level] for level in counts[columns].to_numpy().argmax(axis=1)]
            for parameter, columns in LEVEL_COLUMNS.items()
        },
    )


def compute_cells(villages: pd.DataFrame) -> list[Cell]:
    villages = villages[villages.groupby("district")["samples"].transform("sum") >= MIN_DISTRICT_SAMPLES]
    totals = villages.groupby(["district", "taluka", *LEVEL_COLUMNS])[
        ["samples", *DEFICIENT, *SUFFICIENT]
    ].sum()
    tested = totals[DEFICIENT] + totals[SUFFICIENT].to_numpy()
    shares = (totals[DEFICIENT] / tested).round(2)
    table = totals[["samples"]].join(shares)[totals["samples"] >= MIN_CELL_SAMPLES].dropna()
    return [Cell(*row) for row in table.reset_index().itertuples(index=False)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Compute the area profiles from village class counts.")
    parser.add_argument("counts", type=Path)
    parser.add_argument("--output", type=Path, default=DATA / "area_profiles.csv")
    arguments = parser.parse_args()
    cells = compute_cells(read_villages(arguments.counts))
    with arguments.output.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [Cell.__struct_fields__, *map(structs.astuple, cells)]
        )
    print(f"{len(cells)} cells from {sum(cell.samples for cell in cells)} samples")


if __name__ == "__main__":
    main()
