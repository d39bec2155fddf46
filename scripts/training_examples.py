"""Writes examples/training/synthetic_*.csv. Every value is made up: none is a measurement or advice."""

import csv
from collections.abc import Iterator
from math import exp, sin
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parents[1] / "examples" / "training"
Rows = Iterator[tuple[object, ...]]


def suitability(random: Random) -> Rows:
    """A KVK that grades alkaline fields one class lower than the raster does."""
    yield (
        "district",
        "crop",
        "sowing_month",
        "water",
        "soil_type",
        "slope",
        "pH",
        "EC",
        "N",
        "P",
        "K",
        "class",
    )
    for _ in range(200):
        ph, ec = round(random.uniform(6, 7.4), 1), round(random.uniform(0.1, 0.6), 2)
        npk = random.randint(300, 500), random.randint(12, 30), random.randint(150, 400)
        yield "Thanjavur", "rice", 9, "irrigated", "clay", "plain", ph, ec, *npk, "S2" if ph > 6.6 else "S1"


def rice(random: Random) -> Rows:
    yield (
        "state",
        "water",
        "establishment",
        "variety",
        "season",
        "straw",
        "n_kg_ha",
        "p2o5_kg_ha",
        "k2o_kg_ha",
    )
    for _ in range(80):
        variety, season = random.choice(("inbred", "hybrid")), random.choice(("wet", "dry"))
        straw = random.choice(("retained", "removed"))
        dose = 160 if variety == "hybrid" else 130, 44, 36 if straw == "retained" else 56
        yield "TN", "irrigated", "transplanted", variety, season, straw, *dose


def nutrients(random: Random) -> Rows:
    """Zinc follows organic carbon, iron follows pH, and boron follows nothing."""
    yield "district", "village", "pH", "EC", "OC", "N", "P", "K", "Zn", "Fe", "B"
    for village in range(1, 41):
        for _ in range(6):
            ph, oc, ec = random.uniform(5.8, 8.6), random.uniform(0.2, 1), random.uniform(0.1, 0.6)
            npk = random.randint(180, 400), random.randint(8, 30), random.randint(150, 400)
            minor = 1.3 * oc, 5 * exp(7.5 - ph), random.uniform(0.2, 1)
            noisy = (round(value * random.lognormvariate(0, 0.1), 2) for value in minor)
            yield "Thanjavur", f"Village {village}", round(ph, 1), round(ec, 2), round(oc, 2), *npk, *noisy


def spectra(random: Random) -> Rows:
    """Two scans of each soil, with a band for carbon and another for calcium."""
    axis = range(1000, 3000, 40)
    yield "soil_id", "C", "Ca", *axis
    for soil in range(1, 41):
        carbon, calcium = round(random.uniform(3, 20), 1), random.randint(200, 2000)
        bands = ((2800, carbon / 40), (1400, calcium / 4000), (2000, 0.8))
        clean = [
            1 + sin(x / 900) / 5 + sum(h * exp(-(((x - at) / 90) ** 2)) for at, h in bands) for x in axis
        ]
        for _ in range(2):
            yield f"soil-{soil}", carbon, calcium, *(round(random.gauss(each, 0.004), 3) for each in clean)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for rows in (suitability, rice, nutrients, spectra):
        with (FOLDER / f"synthetic_{rows.__name__}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows(Random(1)))
