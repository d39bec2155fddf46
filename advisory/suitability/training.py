"""Trains the shipped tree on fields that the raster labels: `python -m advisory.suitability.training`.

The tree sees a field's crop, water and ten raw values, and never the raster's grade of a factor.
"""

from collections.abc import Mapping
from itertools import pairwise
from math import isfinite
from random import Random
from typing import Any, get_args

import msgspec
import pandas as pd
from msgspec import structs

from advisory.calendar import load_calendar
from advisory.card import load_ratings
from advisory.field import Water
from advisory.suitability.grades import GRADES, RANK
from advisory.suitability.land import TREE_FEATURES, TREE_FILE, load_rasters, tree_features
from advisory.suitability.raster import CropRaster, Kinds, Range
from models.c45.classifier import C45Classifier
from models.c45.grafting import join
from models.c45.tree import Node, Tree

SEED = 1
FIELDS_A_BRANCH = 30_000
ROUNDS = 6
MISS_REPEATS = 4  # so that pruning does not take a missed field for noise
STEP = 0.001  # finer than any card prints
IDEAL_SHARES = (0.3, 1)  # of the factors that do not decide a field's class
TOPS = {
    "rainfall": 6000,
    "temperature": 45,
    "moisture": 1500,
    "ph": 11,
    "ec": 8,
    "n": 900,
    "p": 120,
    "k": 1200,
}


def probes(rule: Range | Kinds) -> list[Any]:
    """The values to train on: both sides of every limit, which fix the thresholds, and the ground between."""
    if isinstance(rule, Kinds):
        return list(rule.kinds)
    edges = {edge for edge in rule.edges if isfinite(edge)}
    between = [(low + high) / 2 for low, high in pairwise(sorted({0, *edges, TOPS[rule.factor]}))]
    beside = [edge + offset for edge in edges for offset in (-STEP, 0, STEP)]
    return sorted({round(value, 3) for value in between + beside})


def labelled_fields(raster: CropRaster, water: Water, count: int, random: Random) -> pd.DataFrame:
    """Fields spread evenly over the classes: one factor sets the class, and no other is worse."""
    irrigated = water == "irrigated"
    ranked = [
        [
            (value, RANK[limit.grade] if (limit := rule.limit(value, irrigated)) else 0)
            for value in probes(rule)
        ]
        for rule in raster.rules
    ]
    ideal = [[value for value, rank in pool if rank == 0] for pool in ranked]
    rows = []
    for target in RANK.values():
        no_worse = [[value for value, rank in pool if rank <= target] for pool in ranked]
        deciding = [[value for value, rank in pool if rank == target] for pool in ranked]
        deciders = [at for at, pool in enumerate(deciding) if pool]
        for at in random.choices(deciders, k=count // len(GRADES)) if deciders else ():
            ideal_share = random.uniform(*IDEAL_SHARES)
            values = [
                random.choice(best if random.random() < ideal_share else others)
                for best, others in zip(ideal, no_worse, strict=True)
            ]
            values[at] = random.choice(deciding[at])
            rows.append((raster.crop, water, *values, raster.grade(values, irrigated)))
    return pd.DataFrame(rows, columns=[*TREE_FEATURES, "grade"])


def grow_branch(raster: CropRaster, water: Water, count: int) -> Tree:
    """Each round tries the tree on new fields, and fits it again with those that it missed."""
    random = Random(f"{SEED} {raster.crop} {water}")
    features = list(TREE_FEATURES)
    fields = labelled_fields(raster, water, count, random)
    model = C45Classifier().fit(fields[features], fields["grade"])
    for _ in range(ROUNDS):
        trial = labelled_fields(raster, water, count, random)
        missed = trial[model.predict(trial[features]) != trial["grade"]]
        fields = pd.concat([fields, *[missed] * MISS_REPEATS])
        model.fit(fields[features], fields["grade"])
    return model.tree_


def train(rasters: Mapping[str, CropRaster], fields_a_branch: int = FIELDS_A_BRANCH) -> Tree:
    """The root tests crop, then water, so a new crop disturbs no other. C4.5 grows the rest."""

    def crop_branch(raster: CropRaster) -> Tree:
        waters = [grow_branch(raster, water, fields_a_branch) for water in get_args(Water)]
        return join(tree_features([raster.crop]), GRADES, "water", waters)

    tree = join(tree_features(rasters), GRADES, "crop", list(map(crop_branch, rasters.values())))
    return structs.replace(tree, nodes=tuple(map(_rounded, tree.nodes)))


def _rounded(node: Node) -> Node:
    """It keeps the file small."""
    return structs.replace(node, shares=tuple(round(share, 3) for share in node.shares))


def main() -> None:
    ratings = load_ratings()
    tree = train(load_rasters(load_calendar(), ratings))
    TREE_FILE.write_bytes(msgspec.json.encode(tree) + b"\n")
    print(f"{len(tree.nodes):,} nodes from {tree.nodes[0].cases:,.0f} fields: {TREE_FILE}")


if __name__ == "__main__":
    main()
