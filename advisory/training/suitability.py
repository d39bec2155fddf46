"""Trains the suitability tree on a KVK's graded fields. The limits here are our own rules."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from zlib import crc32

import numpy as np
import pandas as pd
from msgspec import Struct, json

from advisory.field import Water
from advisory.knowledge import Knowledge
from advisory.suitability import FACTORS, GRADES, Land
from advisory.suitability.grades import RANK
from advisory.suitability.land import TREE_FEATURES, tree_features
from advisory.training.results import (
    Evaluation,
    GradedField,
    Plot,
    Progress,
    Series,
    Table,
    Trained,
    UnfitRecords,
    Value,
    judged,
    unwatched,
)
from models.c45.classifier import C45Classifier
from models.c45.display import draw, rules
from models.c45.grafting import Example, graft, join, retrain
from models.c45.tree import Node, Tree

MIN_FIELDS = 30  # of one crop, irrigated or rainfed; with fewer, the tree in use keeps that branch
MIN_HELD_OUT = 5
MAX_DISAGREEMENT = 0.2  # the share of fields on which the raster may overrule the tree
MAX_RULES_SHOWN = 200
PARTS = 5  # one is held out, one checks the branches, and the rest grow the tree
HELD_OUT, CHECKING = 0, 1


class Branch(Struct, frozen=True):
    crop: str
    waters: tuple[Water, ...]
    tree: Tree

    def __post_init__(self) -> None:
        if (self.tree.features, self.tree.classes) != (tree_features([self.crop]), GRADES):
            raise ValueError(f"the tree for {self.crop} is not a suitability tree")


class Model(Struct, frozen=True):
    branches: tuple[Branch, ...]


def installed(model: Model, knowledge: Knowledge) -> Knowledge:
    """Crops that the model lacks keep their branches, which start below the tests of crop and water."""
    tree, scions = knowledge.land.tree, {}
    for branch in model.branches:
        if branch.crop not in knowledge.land.rasters:
            raise ValueError(f"no such crop: {branch.crop}")
        for water in branch.waters:
            scions[tree.route([branch.crop, water, *[None] * len(FACTORS)])[2]] = branch.tree
    return dataclasses.replace(knowledge, land=knowledge.land.with_tree(graft(tree, scions)))


def train(
    records: Sequence[GradedField], knowledge: Knowledge, progress: Progress = unwatched
) -> Trained[Model]:
    counts = Counter((record.field.crop, record.field.water) for record in records)
    usable = [record for record in records if counts[record.field.crop, record.field.water] >= MIN_FIELDS]
    held_out: list[GradedField] = []
    by_crop: defaultdict[str, list[GradedField]] = defaultdict(list)
    for record in usable:
        (held_out if _part(record) == HELD_OUT else by_crop[record.field.crop or ""]).append(record)
    if not usable:
        raise UnfitRecords("too_few_rows" if len(records) < MIN_FIELDS else "too_few_of_a_crop", MIN_FIELDS)
    if len({record.grade for record in usable}) < 2:
        raise UnfitRecords("one_class", 2)
    if len(held_out) < MIN_HELD_OUT or not by_crop:
        raise UnfitRecords("too_few_rows", max(MIN_FIELDS, len(records) + PARTS * MIN_HELD_OUT))

    branches, gains, retrained = [], np.zeros(len(TREE_FEATURES)), 0
    for done, (crop, own) in enumerate(sorted(by_crop.items())):
        progress(done, len(by_crop) + 1)
        branch, crop_gains, replaced = _grow(crop, own, knowledge.land)
        branches.append(branch)
        gains += np.array(crop_gains) * len(own) / (len(usable) - len(held_out))
        retrained += replaced
    model = Model(tuple(branches))
    new, old = evaluate(held_out, installed(model, knowledge)), evaluate(held_out, knowledge)
    progress(len(by_crop) + 1, len(by_crop) + 1)

    tree = _joined(branches)
    found = rules(tree)
    ranking = sorted(zip(FACTORS, gains[-len(FACTORS) :].tolist(), strict=True), key=lambda pair: -pair[1])
    figures: dict[str, Value] = {
        "rows": len(records),
        "rows_left_out": len(records) - len(usable),
        "held_out_rows": len(held_out),
        "crops": ", ".join(branch.crop for branch in branches),
        "rules": len(found),
        "retrained_branches": retrained,
    }
    shown = tuple((rule.premise, rule.label, round(rule.cases), rule.confidence) for rule in found)
    evaluation = Evaluation(
        figures=new.figures | figures,
        tables=(
            Table("gain_ranking", ("factor", "gain"), tuple(ranking)),
            *new.tables,
            Table("rules", ("conditions", "grade", "support", "accuracy"), shown[:MAX_RULES_SHOWN]),
        ),
        plots=(
            Plot("gain_ranking", "bars", "factor", "gain", (Series("gain", *zip(*ranking, strict=True)),)),
            *new.plots,
        ),
        drawings={"tree": draw(tree)},
        warnings=new.warnings,
        verdicts=(judged("checked_accuracy", new, old),),
    )
    return Trained(model, evaluation)


def evaluate(records: Sequence[GradedField], knowledge: Knowledge) -> Evaluation:
    """The tree's own scores. `checked_accuracy` is that of the advice, after the raster's check."""
    if not records:
        raise UnfitRecords("too_few_rows", 1)
    land = knowledge.land
    verdicts = land.assess([record.field for record in records])
    actual = np.array([RANK[record.grade] for record in records])
    predicted = np.array([RANK[verdict.tree] for verdict in verdicts])
    steps = np.abs(predicted - actual)
    shares = np.array([land.tree.shares(land.tree_row(record.field)) for record in records])
    share_errors = np.abs(shares - np.eye(len(GRADES))[actual])
    disagreement = sum(verdict.disagreed for verdict in verdicts) / len(records)
    confusion = np.zeros((len(GRADES), len(GRADES)), dtype=int)
    np.add.at(confusion, (actual, predicted), 1)
    totals = {"recorded": confusion.sum(axis=1), "predicted": confusion.sum(axis=0)}
    bars = tuple(Series(key, GRADES, tuple(total.tolist())) for key, total in totals.items())
    rows = tuple((grade, *row) for grade, row in zip(GRADES, confusion.tolist(), strict=True))
    return Evaluation(
        figures={
            "rows": len(records),
            "accuracy": float(np.mean(steps == 0)),
            "within_one": float(np.mean(steps <= 1)),
            "checked_accuracy": float(np.mean(actual == [RANK[verdict.current] for verdict in verdicts])),
            "mae": float(steps.mean()),
            "rmse": float(np.sqrt(np.mean(steps**2))),
            "mae_probability": float(share_errors.mean()),
            "rmse_probability": float(np.sqrt(np.mean(share_errors**2))),
            "disagreement": disagreement,
            "disagreement_limit": MAX_DISAGREEMENT,
        },
        tables=(Table("confusion", ("recorded", *GRADES), rows),),
        plots=(Plot("grades", "bars", "grade", "rows", bars),),
        warnings=("data_does_not_fit",) if disagreement > MAX_DISAGREEMENT else (),
    )


def _part(record: GradedField) -> int:
    """By content, so that repeats of a field stay together and a longer file holds out the same fields."""
    return crc32(json.encode(record.field)) % PARTS


def _grow(crop: str, records: Sequence[GradedField], land: Land) -> tuple[Branch, list[float], int]:
    growing: list[Example] = []
    checking: list[Example] = []
    for record in records:
        (checking if _part(record) == CHECKING else growing).append(
            (land.tree_row(record.field), record.grade)
        )
    first = _fit(growing or checking)
    blank = Tree(tree_features([crop]), GRADES, (Node(0, (0,) * len(GRADES)),))
    tree, replaced = retrain(graft(blank, {0: first.tree_}), growing, checking, lambda part: _fit(part).tree_)
    waters = tuple(sorted({record.field.water for record in records if record.field.water}))
    return Branch(crop, waters, tree), first.gains_.tolist(), replaced


def _fit(examples: Sequence[Example]) -> C45Classifier:
    rows, grades = zip(*examples, strict=True)
    return C45Classifier().fit(pd.DataFrame(rows, columns=TREE_FEATURES), grades)


def _joined(branches: Sequence[Branch]) -> Tree:
    """One tree to show, whose root tests the crop."""
    trees = [branch.tree for branch in branches]
    if len(trees) == 1:
        return trees[0]
    return join(tree_features([branch.crop for branch in branches]), GRADES, "crop", trees)
