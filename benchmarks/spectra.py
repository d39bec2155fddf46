"""Scores the spectral model on labelled infrared spectra, and finds the lines in emission spectra.

python -m benchmarks.spectra mid_infrared_labelled.csv emission_unlabelled.csv
"""

import argparse
from collections import Counter
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from advisory.emission import find_lines
from advisory.training import spectra
from advisory.training.results import Spectra
from advisory.training.samples import plain_rows
from benchmarks.nutrients import show
from models.knn import Floats

LAB_VALUES = (
    "C", "N", "P_tot", "ex_K", "ex_Ca", "ex_Mg", "S", "ex_Na", "Zn_DTPA", "Cu_DTPA", "Fe_DTPA", "Mn_DTPA",
)  # fmt: skip
FALSE_SHIFTS_NM = (-3, -2, -1, 1, 2, 3)


def read_infrared(path: Path) -> Spectra:
    table = pd.read_csv(path)
    axis = [column for column in table.columns if column.isdigit()]
    return Spectra(
        tuple(map(float, axis)),
        tuple(map(tuple, table[axis].to_numpy().tolist())),
        tuple(table["sample_id"]),
        dict(zip(LAB_VALUES, plain_rows(table[list(LAB_VALUES)].to_numpy().T), strict=True)),
    )


def read_emission(path: Path) -> tuple[Floats, Floats]:
    table = np.loadtxt(path, delimiter=",")
    table = table[:, table[0].argsort()]  # the spectrometer's channels overlap
    return table[0], table[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the spectral model.")
    parser.add_argument("infrared", type=Path)
    parser.add_argument("emission", type=Path)
    arguments = parser.parse_args()
    start = perf_counter()
    evaluation = spectra.train(read_infrared(arguments.infrared)).evaluation
    print(f"trained and tested in {perf_counter() - start:.1f} s")
    show(evaluation)

    axis, intensities = read_emission(arguments.emission)
    print("lines found:", Counter(each.line.element for each in find_lines(axis, intensities)))
    by_chance = [len(find_lines(axis + shift, intensities)) for shift in FALSE_SHIFTS_NM]
    print("lines found with the axis shifted by 1 to 3 nm:", by_chance)


if __name__ == "__main__":
    main()
