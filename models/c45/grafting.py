"""Replaces branches of a fitted tree, and retrains those that miss an ordered class by too much."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from models.c45.tree import Feature, Label, Node, Row, Tree

Example = tuple[Row, Label]


def graft(host: Tree, scions: Mapping[int, Tree]) -> Tree:
    """Each scion replaces a node. It has the host's features, but may lack classes or categories."""
    nodes = []
    queue = [(host, host.nodes[0]) if 0 not in scions else (scions[0], scions[0].nodes[0])]
    for tree, node in queue:
        below = [
            (scions[at], scions[at].nodes[0]) if tree is host and at in scions else (tree, tree.nodes[at])
            for at in node.children
        ]
        if below and (categories := tree.features[node.feature].categories):
            grown = dict(zip(categories, below, strict=True))
            unseen = (tree, Node(0, node.shares))
            below = [grown.get(each, unseen) for each in host.features[node.feature].categories or ()]
        shares = _shares(tree, node, host.classes)
        children = tuple(range(len(queue), len(queue) + len(below)))
        nodes.append(Node(node.cases, shares, node.feature, node.threshold, children))
        queue += below
    return Tree(host.features, host.classes, tuple(nodes))


def join(
    features: tuple[Feature, ...], classes: tuple[Label, ...], name: str, branches: Sequence[Tree]
) -> Tree:
    """One tree whose root tests the named feature, with a branch for each of its categories."""
    tops = [Node(each.nodes[0].cases, _shares(each, each.nodes[0], classes)) for each in branches]
    cases = sum(top.cases for top in tops)
    shares = tuple(sum(top.cases * top.shares[at] for top in tops) / cases for at in range(len(classes)))
    tested = [feature.name for feature in features].index(name)
    root = Node(cases, shares, tested, children=tuple(range(1, len(tops) + 1)))
    return graft(Tree(features, classes, (root, *tops)), dict(enumerate(branches, 1)))


def _shares(tree: Tree, node: Node, classes: Sequence[Label]) -> tuple[float, ...]:
    by_class = dict(zip(tree.classes, node.shares, strict=True))
    return tuple(by_class.get(label, 0.0) for label in classes)


def retrain(
    tree: Tree,
    training: Sequence[Example],
    checking: Sequence[Example],
    fit: Callable[[Sequence[Example]], Tree],
) -> tuple[Tree, int]:
    """Regrow each branch that misses a checking row by over one class, on all the rows that reach it.

    The tree's classes are in order. A new branch stays only if it makes fewer such misses on those rows.
    Returns the tree and the number of branches replaced.
    """
    rank = {label: at for at, label in enumerate(tree.classes)}

    def far_misses(model: Tree, examples: Sequence[Example]) -> list[Row]:
        return [row for row, label in examples if abs(rank[model.predict_one(row)] - rank[label]) > 1]

    faulty = {tree.route(row)[-2:][0] for row in far_misses(tree, checking)}  # the test above the leaf
    reaching = defaultdict(list)
    for example in (*training, *checking):
        if (top := next((at for at in tree.route(example[0]) if at in faulty), None)) is not None:
            reaching[top].append(example)
    scions = {}
    for top, examples in reaching.items():
        scion = fit(examples)
        if len(far_misses(scion, examples)) < len(far_misses(tree, examples)):
            scions[top] = scion
    return graft(tree, scions), len(scions)
