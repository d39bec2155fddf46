"""Grows a tree and prunes it. Nothing recurses, so no tree is too deep."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt
from statistics import NormalDist

import numpy as np

from models.c45.cases import Cases, Floats, Ints, Test
from models.c45.splits import TINY, Splitter
from models.c45.tree import Node

Counts = list[float]  # Python adds up a few numbers faster than NumPy does

COLLAPSE_SLACK = 1e-3
PRUNE_SLACK = 0.1  # the smaller tree wins unless it is expected to make this many more errors


@dataclass(slots=True)
class Branch:
    counts: Counts  # the weight of each class
    test: Test | None = None
    children: list["Branch"] = field(default_factory=list)
    errors: float = 0  # of its leaves: those made in training, then those expected while pruning

    def cut(self, errors: float) -> None:
        self.test, self.children, self.errors = None, [], errors


def misses(counts: Counts) -> float:
    return sum(counts) - max(counts)


@lru_cache(maxsize=1 << 14)
def added_errors(cases: float, errors: float, confidence: float) -> float:
    """How far the binomial's upper confidence limit lies above the errors seen."""
    if errors < 1:
        with_none: float = cases * (1 - confidence ** (1 / cases))
        return with_none + errors * (added_errors(cases, 1, confidence) - with_none) if errors else with_none
    if errors + 0.5 >= cases:
        return max(cases - errors, 0)
    z = NormalDist().inv_cdf(1 - confidence)
    rate = (errors + 0.5) / cases
    margin = z * sqrt(rate * (1 - rate) / cases + (z / cases) ** 2 / 4)
    return cases * (rate + z * z / (2 * cases) + margin) / (1 + z * z / cases) - errors


class Grower:
    def __init__(self, columns: Floats, labels: Ints) -> None:
        self.columns = columns
        self.labels = labels
        self.class_count = int(labels.max()) + 1
        self.everything = Cases.whole(len(labels))

    def grow(self, splitter: Splitter) -> Branch:
        """Split while a test gains, then collapse the subtrees that save no training error."""
        root = Branch(self._count(self.everything))
        pending, grown = [(root, self.everything)], []
        while pending:
            branch, cases = pending.pop()
            grown.append(branch)
            if sum(branch.counts) > 2 * splitter.min_cases - TINY and misses(branch.counts) > TINY:
                branch.test = splitter.best(cases)
            if branch.test:
                parts = branch.test.divide(self.columns, cases)
                branch.children = [Branch(self._count(part)) for part in parts]
                pending += zip(branch.children, parts, strict=True)
        for branch in reversed(grown):
            branch.errors = sum(child.errors for child in branch.children)
            if not branch.children or branch.errors >= misses(branch.counts) - COLLAPSE_SLACK:
                branch.cut(misses(branch.counts))
        return root

    def prune(self, root: Branch, confidence: float, subtree_raising: bool) -> None:
        """From the leaves up, put a leaf or the largest child in the place of a subtree that is no better."""
        pending = [(root, self.everything, False)]
        while pending:
            branch, cases, children_pruned = pending.pop()
            if not children_pruned:
                branch.counts = self._count(cases)
                if branch.test:
                    pending.append((branch, cases, True))
                    pending += [(child, part, False) for child, part in self._descend(branch, cases)]
                else:
                    branch.errors = self._expected(branch.counts, confidence)
                continue
            branch.errors = sum(child.errors for child in branch.children)
            as_leaf = self._expected(branch.counts, confidence)
            largest = max(reversed(branch.children), key=lambda child: sum(child.counts))
            raised = np.inf
            if subtree_raising:
                raised = self._expected_through(largest, cases, confidence, branch.errors + 2 * PRUNE_SLACK)
            if as_leaf < min(branch.errors, raised) + PRUNE_SLACK + TINY:
                branch.cut(as_leaf)
            elif raised < branch.errors + PRUNE_SLACK + TINY:
                branch.test, branch.children = largest.test, largest.children
                pending.append((branch, cases, False))

    def _expected_through(self, top: Branch, cases: Cases, confidence: float, enough: float) -> float:
        """The errors expected if all these cases went down `top`. Counting stops once it passes `enough`."""
        errors, pending = 0.0, [(top, cases)]
        while pending and errors <= enough:
            branch, cases = pending.pop()
            if not len(cases.rows):
                continue
            if branch.test:
                pending += sorted(self._descend(branch, cases), key=lambda pair: bool(pair[0].test))[::-1]
            else:
                errors += self._expected(self._count(cases), confidence)
        return errors

    def _descend(self, branch: Branch, cases: Cases) -> Iterator[tuple[Branch, Cases]]:
        assert branch.test
        return zip(branch.children, branch.test.divide(self.columns, cases), strict=True)

    def _count(self, cases: Cases) -> Counts:
        counts: Counts = np.bincount(self.labels[cases.rows], cases.weights, self.class_count).tolist()
        return counts

    @staticmethod
    def _expected(counts: Counts, confidence: float) -> float:
        cases, errors = sum(counts), misses(counts)
        return errors + added_errors(cases, errors, confidence) if cases > TINY else 0


def flatten(root: Branch) -> tuple[Node, ...]:
    """Breadth first. The queue grows while it is read."""
    nodes = []
    queue = [(root, root.counts)]
    for branch, parent_counts in queue:
        cases = float(sum(branch.counts))
        counts = branch.counts if cases > 0 else parent_counts
        feature, threshold, _ = branch.test or (0, None, 0)
        children = tuple(range(len(queue), len(queue) + len(branch.children)))
        total = sum(counts)
        nodes.append(Node(cases, tuple(count / total for count in counts), feature, threshold, children))
        queue += [(child, counts) for child in branch.children]
    return tuple(nodes)
