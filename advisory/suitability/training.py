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

from advisory.calendar import Calendar, Window
from advisory.card import Band, Ratings
from advisory.field import Water
from advisory.suitability.grades import GRADES, RANK
from advisory.suitability.land import TREE_FEATURES, TREE_FILE, load_rasters
from advisory.suitability.raster import CropRaster, Kinds, Range
from advisory.tables import read_table
from models.c45.classifier import C45Classifier
from models.c45.tree import Feature, Node, Tree

SEED = 1
FIELDS_A_CROP = 30_000
STEP = 0.001  # finer than any card prints
IDEAL_SHARE = 0.6  # of the factors that do not decide a field's class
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


def labelled_fields(raster: CropRaster, count: int, random: Random) -> pd.DataFrame:
    """Fields spread evenly over the classes: one factor sets the class, and no other is worse."""
    rows = []
    for water in get_args(Water):
        irrigated = water == "irrigated"
        ranked = [
            [
                (value, RANK[limit.grade] if (limit := rule.limit(value, irrigated)) else 0)
                for value in probes(rule)
            ]
            for rule in raster.rules
        ]
        for target in range(len(GRADES)):
            ideal = [[value for value, rank in pool if rank == 0] for pool in ranked]
            no_worse = [[value for value, rank in pool if rank <= target] for pool in ranked]
            deciders = [
                (at, value) for at, pool in enumerate(ranked) for value, rank in pool if rank == target
            ]
            for at, value in random.choices(deciders, k=count // (2 * len(GRADES))) if deciders else ():
                values = [
                    random.choice(best if random.random() < IDEAL_SHARE else others)
                    for best, others in zip(ideal, no_worse, strict=True)
                ]
                values[at] = value
                rows.append((raster.crop, water, *values, raster.grade(values, irrigated)))
    return pd.DataFrame(rows, columns=[*TREE_FEATURES, "grade"])


def train(rasters: Mapping[str, CropRaster], fields_a_crop: int = FIELDS_A_CROP) -> Tree:
    """The root asks for the crop, and C4.5 grows each crop's branch, so a new crop disturbs no other."""
    nodes: list[Node] = []
    roots = []
    for crop, raster in rasters.items():
        fields = labelled_fields(raster, fields_a_crop, Random(f"{SEED} {crop}"))
        branch = C45Classifier().fit(fields[list(TREE_FEATURES)], fields["grade"]).tree_
        roots.append(offset := len(nodes) + 1)
        for node in branch.nodes:
            shares = dict(zip(branch.classes, node.shares, strict=True))
            nodes.append(
                structs.replace(
                    node,
                    shares=tuple(round(shares.get(grade, 0), 3) for grade in GRADES),
                    children=tuple(child + offset for child in node.children),
                )
            )
    tops = [nodes[root - 1] for root in roots]
    cases = sum(top.cases for top in tops)
    overall = tuple(sum(top.cases * top.shares[rank] for top in tops) / cases for rank in RANK.values())
    features = (Feature("crop", tuple(rasters)), *branch.features[1:])
    return Tree(features, GRADES, (Node(cases, overall, children=tuple(roots)), *nodes))


def main() -> None:
    ratings = Ratings(band for band in read_table("ratings", Band) if band.scheme == "national")
    tree = train(load_rasters(Calendar(read_table("calendar", Window)), ratings))
    TREE_FILE.write_bytes(msgspec.json.encode(tree) + b"\n")
    print(f"{len(tree.nodes):,} nodes from {tree.nodes[0].cases:,.0f} fields: {TREE_FILE}")


if __name__ == "__main__":
    main()
