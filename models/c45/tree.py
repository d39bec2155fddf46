"""A fitted decision tree as plain data. `msgspec.json` saves and loads it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

Label = str | int | float | bool
Row = Sequence[Any]  # a number or a category for each feature; None or NaN where unknown


class Feature(Struct, frozen=True, omit_defaults=True):
    name: str
    categories: tuple[Label, ...] | None = None  # None for a number


class Node(Struct, frozen=True, array_like=True, gc=False):
    """A leaf has no children. A threshold has two, `<=` then `>`. A categorical test has one a category."""

    cases: float
    shares: tuple[float, ...]  # of each class; a leaf that no case reached has its parent's
    feature: int = 0
    threshold: float | None = None
    children: tuple[int, ...] = ()


class Step(Struct, frozen=True):
    """One test on a row's way down, such as `ph <= 8.5`."""

    feature: str
    relation: Literal["<=", ">", "=", "unknown"]
    value: Label | None

    def __str__(self) -> str:
        value = f"{self.value:.10g}" if isinstance(self.value, float) else self.value
        return f"{self.feature} unknown" if value is None else f"{self.feature} {self.relation} {value}"


class Tree(Struct, frozen=True, dict=True):
    """The root is the first node, and a child comes after its parent."""

    features: tuple[Feature, ...]
    classes: tuple[Label, ...]
    nodes: tuple[Node, ...]

    def __post_init__(self) -> None:
        if not self.nodes:
            raise ValueError("a tree needs a root")
        for index, node in enumerate(self.nodes):
            if len(node.shares) != len(self.classes) or (node.children and not self._is_sound(index, node)):
                raise ValueError(f"node {index} does not fit the tree")

    def _is_sound(self, index: int, node: Node) -> bool:
        if not 0 <= node.feature < len(self.features):
            return False
        categories = self.features[node.feature].categories
        return (
            (categories is None) == (node.threshold is not None)
            and len(node.children) == (2 if categories is None else len(categories))
            and all(index < child < len(self.nodes) for child in node.children)
            and any(self.nodes[child].cases > 0 for child in node.children)
        )

    @cached_property
    def _linked(self) -> Any:
        """The nodes as nested tuples, which Python walks fastest. A leaf is (None, its class, ...)."""
        linked: list[Any] = [None] * len(self.nodes)
        for index, node in reversed(list(enumerate(self.nodes))):
            children = [linked[child] for child in node.children]
            if not children:
                linked[index] = (None, self._likeliest(node.shares), None, None)
            elif categories := self.features[node.feature].categories:
                linked[index] = (node.feature, None, dict(zip(categories, children, strict=True)), None)
            else:
                linked[index] = (node.feature, node.threshold, *children)
        return linked[0]

    def predict(self, rows: Iterable[Row]) -> list[Label]:
        return list(map(self.predict_one, rows))

    def predict_one(self, row: Row) -> Label:
        feature, test, low, high = self._linked
        while feature is not None:
            value = row[feature]
            if test is None:
                node = low.get(value)
            elif value is None:
                node = None
            else:
                node = low if value <= test else high if value > test else None
            if node is None:
                return self._likeliest(self.shares(row))
            feature, test, low, high = node
        label: Label = test
        return label

    def shares(self, row: Row) -> list[float]:
        """Each class's probability. An unknown value goes down every branch, as the training cases did."""
        shares = [0.0] * len(self.classes)
        pending = [(self.nodes[0], 1.0)]
        while pending:
            node, weight = pending.pop()
            if not node.children:
                shares = [total + weight * share for total, share in zip(shares, node.shares, strict=True)]
            elif (branch := self._branch(node, row)) is not None:
                pending.append((self.nodes[node.children[branch]], weight))
            else:
                pending += [(child, weight * share) for child, share in self.branches(node) if share]
        return shares

    def branches(self, node: Node) -> list[tuple[Node, float]]:
        """Each child with its share of the training cases."""
        children = [self.nodes[child] for child in node.children]
        cases = sum(child.cases for child in children)
        return [(child, child.cases / cases) for child in children]

    def route(self, row: Row) -> list[int]:
        """The nodes that the row visits. It ends at a leaf, or at the first value that is unknown."""
        route, node = [0], self.nodes[0]
        while node.children and (branch := self._branch(node, row)) is not None:
            route.append(node.children[branch])
            node = self.nodes[route[-1]]
        return route

    def path(self, row: Row) -> tuple[Step, ...]:
        """The tests on the row's route."""
        return tuple(
            Step(self.features[node.feature].name, "unknown", None)
            if (branch := self._branch(node, row)) is None
            else self.steps(node)[branch]
            for node in map(self.nodes.__getitem__, self.route(row))
            if node.children
        )

    def steps(self, node: Node) -> list[Step]:
        """The test that leads to each child."""
        feature = self.features[node.feature]
        if feature.categories:
            return [Step(feature.name, "=", category) for category in feature.categories]
        return [Step(feature.name, "<=", node.threshold), Step(feature.name, ">", node.threshold)]

    def leaves(self) -> Iterator[tuple[tuple[Step, ...], Node]]:
        """Each leaf, with the tests on the way to it."""
        pending: list[tuple[tuple[Step, ...], Node]] = [((), self.nodes[0])]
        while pending:
            path, node = pending.pop()
            if node.children:
                below = zip(self.steps(node), node.children, strict=True)
                pending += [((*path, step), self.nodes[child]) for step, child in below][::-1]
            else:
                yield path, node

    def label(self, node: Node) -> Label:
        return self._likeliest(node.shares)

    def _branch(self, node: Node, row: Row) -> int | None:
        """None for an unknown value, and for a category that training never saw."""
        value = row[node.feature]
        if categories := self.features[node.feature].categories:
            return categories.index(value) if value in categories else None
        return None if value is None or value != value else int(value > node.threshold)

    def _likeliest(self, shares: Sequence[float]) -> Label:
        return self.classes[shares.index(max(shares))]
