"""Scores and times the nutrient model on a file of samples with a village column.

python -m benchmarks.nutrients andhra_pradesh.csv
"""

import argparse
from pathlib import Path
from time import perf_counter
from timeit import repeat

import numpy as np
import pandas as pd
from msgspec import structs
from sklearn.neighbors import KNeighborsRegressor

from advisory.card import MINOR_NUTRIENTS, PARAMETERS, Card
from advisory.field import Field
from advisory.knowledge import load_knowledge
from advisory.training import nutrients
from advisory.training.results import Evaluation, SoilSample
from models.holdout import folds, r2


def read_samples(path: Path) -> list[SoilSample]:
    """Values keep the file's units, which R² on the log scale does not depend on."""
    rows = pd.read_csv(path).rename(columns=str.lower).to_dict("records")
    known = [{key: value for key, value in row.items() if pd.notna(value)} for row in rows]
    return [
        SoilSample(
            Field(taluka=row["block"], card=Card(*map(row.get, PARAMETERS))),
            f"{row.get('district')}/{row['block']}/{row['village']}",
            row.get("lat"),
            row.get("lon"),
            {name: row[name] for name in ("ca", "mg", "na") if name in row},
        )
        for row in known
    ]


def noise_scores() -> tuple[float | None, ...]:
    """R² of the paper's KNN on 10 repeats of 45 soils of pure noise: split at random, then by soil."""
    random = np.random.default_rng(0)
    soils = np.repeat(np.arange(45), 10)
    features = random.normal(size=(45, 35))[soils] + random.normal(scale=0.05, size=(450, 35))
    truth = random.normal(size=45)[soils]
    values = np.empty((2, len(soils)))
    for found, groups in zip(values, (np.arange(len(soils)), soils), strict=True):
        for fitted, tested in folds(groups):
            found[tested] = (
                KNeighborsRegressor(4).fit(features[fitted], truth[fitted]).predict(features[tested])
            )
    return tuple(r2(truth, found) for found in values)


def show(evaluation: Evaluation) -> None:
    print(evaluation.figures)
    for table in evaluation.tables:
        print(pd.DataFrame(table.rows, columns=list(table.columns)).to_string(index=False))
    print(*evaluation.verdicts, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score and time the nutrient model.")
    parser.add_argument("samples", type=Path)
    samples, knowledge = read_samples(parser.parse_args().samples), load_knowledge()
    start = perf_counter()
    trained = nutrients.train(samples, knowledge)
    print(f"trained and tested in {perf_counter() - start:.1f} s")
    show(trained.evaluation)

    profiles = nutrients.installed(trained.model, knowledge, MINOR_NUTRIENTS).area_profiles
    fields = [
        Field(district="thanjavur", card=Card(*structs.astuple(s.field.card)[:6])) for s in samples[:500]
    ]
    one = min(repeat(lambda: profiles.estimate(fields[:1]), number=20, repeat=20)) / 20
    batch = min(repeat(lambda: profiles.estimate(fields), number=1, repeat=5)) / len(fields)
    print(f"one field: {one * 1e6:.0f} µs alone, {batch * 1e6:.0f} µs in a batch")
    print("pure noise, split at random and by soil:", noise_scores())


if __name__ == "__main__":
    main()
