"""Our C4.5 beside Weka's J48, from Debian's `weka`: `python -m benchmarks.j48`."""

import csv
import re
import subprocess
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
import pandas as pd

from advisory.places import District
from advisory.suitability import GRADES
from advisory.suitability.land import TREE_FEATURES
from advisory.tables import read_table
from benchmarks.suitability import random_field, shipped_land
from models.c45.classifier import C45Classifier

JAR = "/usr/share/java/weka.jar"
EXAMPLES = Path("/usr/share/doc/weka/examples")
J48 = "weka.classifiers.trees.J48"
SETS = ("iris", "vote", "soybean", "labor", "credit-g", "glass", "diabetes", "ionosphere", "breast-cancer")
FOLDS = 10
PAPER_FIELDS, TEST_FIELDS = 74_737, 25_000
RUNS = 3


def weka(*arguments: str | Path) -> str:
    return subprocess.run(["java", "-cp", JAR, *arguments], capture_output=True, text=True, check=True).stdout


def read_example(name: str) -> pd.DataFrame:
    """The class is the last column."""
    text = (EXAMPLES / f"{name}.arff").read_text()
    head, body = re.split(r"(?im)^@data", text)
    columns = dict(re.findall(r"(?im)^@attribute\s+'?([^'\s]+)'?\s+(\S)", head))
    lines = [line for line in body.splitlines() if line.strip() and not line.startswith("%")]
    rows = csv.reader(lines, quotechar="'", skipinitialspace=True)
    cells = [[None if cell.strip() == "?" else cell.strip() for cell in row] for row in rows]
    numbers = {column: float for column, kind in columns.items() if kind != "{"}
    return pd.DataFrame(cells, columns=list(columns)).astype(numbers)


def fit(table: pd.DataFrame) -> C45Classifier:
    return C45Classifier().fit(table.iloc[:, :-1], table.iloc[:, -1])


def hits(model: C45Classifier, table: pd.DataFrame) -> int:
    return int((model.predict(table.iloc[:, :-1]) == table.iloc[:, -1]).sum())


def cross_validate(name: str, folder: Path) -> tuple[float, float]:
    """Our accuracy and J48's, in percent. Weka draws the folds, and a column of row numbers shows them."""
    numbered, filters = folder / f"{name}.arff", "weka.filters.unsupervised.attribute"
    weka(f"{filters}.AddID", "-i", EXAMPLES / f"{name}.arff", "-o", numbered)
    printed = weka(
        *("weka.classifiers.meta.FilteredClassifier", "-t", numbered, "-x", str(FOLDS), "-p", "1"),
        *("-F", f"{filters}.Remove -R 1", "-W", J48),
    )
    folds: list[list[int]] = []
    misses = 0
    for place, missed, row in re.findall(r"(?m)^\s*(\d+) .*?(\+?)\s+[\d.]+ \((\d+)\)\s*$", printed):
        if place == "1":
            folds.append([])
        folds[-1].append(int(row) - 1)
        misses += bool(missed)
    table = read_example(name)
    assert len(folds) == FOLDS and sum(map(len, folds)) == len(table)
    ours = sum(hits(fit(table.drop(fold)), table.iloc[fold]) for fold in folds)
    return 100 * ours / len(table), 100 * (1 - misses / len(table))


def leaves_of_both(name: str) -> tuple[set[tuple[str, ...]], set[tuple[str, ...]]]:
    """Each leaf as its tests, its class and its count of rows: ours, then J48's."""
    tree = fit(read_example(name)).tree_
    ours = {(*map(str, steps), str(tree.label(leaf)), f"{leaf.cases:.1f}") for steps, leaf in tree.leaves()}
    theirs, path = set(), list[str]()
    printed = weka(J48, "-t", EXAMPLES / f"{name}.arff", "-no-cv")
    branch = r"(?m)^((?:\|   )*)(\S+ (?:=|<=|>) [^:\s]+)(?:: (\S+) \(([\d.]+))?"
    for bars, test, label, cases in re.findall(branch, printed):
        path[bars.count("|") :] = [test]
        if label:
            theirs.add((*path, label, cases))
    return ours, theirs


def fields(count: int, mislabelled: float) -> pd.DataFrame:
    """Random fields of every crop, labelled by the raster. Some labels are then drawn at random."""
    land, random = shipped_land(), Random(3)
    districts, crops = [row.key for row in read_table("districts", District)], list(land.rasters)
    rows = []
    for crop in random.choices(crops, k=count):
        field = random_field(crop, random.choice(districts), False, random)
        values = land.factors(field)
        grade = land.rasters[crop].grade(values, field.water == "irrigated")
        rows.append(
            (crop, field.water, *values, random.choice(GRADES) if random.random() < mislabelled else grade)
        )
    return pd.DataFrame(rows, columns=[*TREE_FEATURES, "grade"])


def write_arff(table: pd.DataFrame, path: Path) -> Path:
    lines = ["@relation fields"]
    for name, column in table.items():
        kind = "numeric" if column.dtype.kind in "fi" else f"{{{','.join(sorted(set(column)))}}}"
        lines.append(f"@attribute {name} {kind}")
    path.write_text("\n".join([*lines, "@data", table.to_csv(header=False, index=False)]))
    return path


def race(mislabelled: float, folder: Path) -> None:
    """The best of a few runs. J48 times itself, without Java's start or the file's loading."""
    table = fields(PAPER_FIELDS + TEST_FIELDS, mislabelled)
    train, test = table[:PAPER_FIELDS], table[PAPER_FIELDS:]
    files = ("-t", write_arff(train, folder / "train.arff"), "-T", write_arff(test, folder / "test.arff"))
    times = []
    for _ in range(RUNS):
        wall, cpu = perf_counter(), process_time()
        model = fit(train)
        wall, cpu = perf_counter() - wall, process_time() - cpu
        printed = weka(J48, *files)
        times.append((wall, cpu, float(re.findall(r"build model: ([\d.]+)", printed)[0])))
    wall, cpu, theirs = np.min(times, axis=0)
    their_hits = int(re.findall(r"Correctly Classified Instances\s+(\d+)", printed)[-1])
    print(
        f"{PAPER_FIELDS:,} fields, {mislabelled:.0%} random labels: "
        f"ours {hits(model, test) / TEST_FIELDS:.3%} in {wall:.2f} s ({cpu:.2f} s of CPU), "
        f"J48 {their_hits / TEST_FIELDS:.3%} in {theirs:.2f} s"
    )


def main() -> None:
    with TemporaryDirectory() as name:
        scores = {example: cross_validate(example, Path(name)) for example in SETS}
        for example, (ours, theirs) in scores.items():
            print(f"{example}: ours {ours:.2f}%, J48 {theirs:.2f}%")
        ours, theirs = map(mean, zip(*scores.values(), strict=True))
        print(f"mean: ours {ours:.2f}%, J48 {theirs:.2f}%")
        for example in ("weather.nominal", "weather.numeric"):
            our_leaves, their_leaves = leaves_of_both(example)
            print(f"{example}: {'the same' if our_leaves == their_leaves else 'another'} tree")
        for mislabelled in (0, 0.02):
            race(mislabelled, Path(name))


if __name__ == "__main__":
    main()
