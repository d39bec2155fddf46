"""Rough-set rule induction (Pawlak 1982): reducts and every minimal certain rule.

A set of rows, or of rules, is an integer with one bit for each member.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

MAX_ATTRIBUTES = 12  # the search is exact, so its work doubles with each attribute

Value = str | float
Attributes = tuple[int, ...]


class Rule(Struct, frozen=True):
    """`conditions` maps a column to its value; `decision` is a position in the list of classes."""

    conditions: dict[int, Value]
    decision: int
    support: int


class RuleSet:
    """Finds the rule that decides a case. Saved rules work without their table."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(sorted(rules, key=lambda rule: (-rule.support, len(rule.conditions))))
        self._every_rule = (1 << len(self.rules)) - 1
        self._deciding = _members_by_value(rule.decision for rule in self.rules)
        self._tests: list[tuple[int, dict[Any, int], int]] = []
        for column in sorted({column for rule in self.rules for column in rule.conditions}):
            requiring = _members_by_value(rule.conditions.get(column) for rule in self.rules)
            indifferent = requiring.pop(None, 0)
            allowing = {value: members | indifferent for value, members in requiring.items()}
            self._tests.append((column, allowing, indifferent))

    def match(self, case: Sequence[Value | None]) -> int | None:
        """The position of the best supported rule that fires; None if none fires or they disagree."""
        fired = self._every_rule
        for column, allowing, indifferent in self._tests:
            fired &= allowing.get(case[column], indifferent)
        if not fired:
            return None
        first = (fired & -fired).bit_length() - 1
        return None if fired & ~self._deciding[self.rules[first].decision] else first


class RoughSetClassifier(ClassifierMixin, BaseEstimator):
    """Learns the minimal certain rules of a table of categories, within its smallest reduct.

    None and NaN are unknown. A row with an unknown value supports no rule that tests it, but still counts
    against any rule that it might contradict. Rows that contradict each other yield no rule.

    `predict` must name a class, so where the rules are silent or disagree it gives the commonest one
    among the training rows that are indiscernible from the case, or else among all.
    Use `match` to tell those cases apart.

    Attributes:
        reducts_: every minimal set of columns that decides as many rows as all do, smallest first.
        rules_: the rules with at least `min_support` rows, best supported first.
        quality_: the share of rows that are decided with certainty.
    """

    def __init__(self, min_support: int = 1) -> None:
        self.min_support = min_support

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = validate_data(self, _unmixed(X), y, dtype=None, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if self.n_features_in_ > MAX_ATTRIBUTES:
            raise ValueError(f"at most {MAX_ATTRIBUTES} attributes are supported, got {self.n_features_in_}")
        self.classes_, decisions = np.unique(labels, return_inverse=True)
        self.commonest_ = int(np.bincount(decisions).argmax())

        cases = _cases(table)
        rules, decided = _search(cases, decisions.tolist())
        positive_region = decided[tuple(range(self.n_features_in_))]
        self.quality_ = positive_region.bit_count() / len(table)
        self.reducts_ = tuple(
            attributes
            for attributes, rows in decided.items()
            if rows == positive_region and all(decided[fewer] != rows for fewer in _one_fewer(attributes))
        )
        kept = set(self.reducts_[0])
        self.rule_set_ = RuleSet(
            rule for rule in rules if rule.support >= self.min_support and rule.conditions.keys() <= kept
        )
        self.rules_ = self.rule_set_.rules

        votes: defaultdict[tuple[Value | None, ...], Counter[int]] = defaultdict(Counter)
        for case, decision in zip(cases, decisions.tolist(), strict=True):
            if self.rule_set_.match(case) is None:
                votes[tuple(case)][decision] += 1
        self.boundary_ = {values: count.most_common(1)[0][0] for values, count in votes.items()}
        return self

    def match(self, X: ArrayLike) -> list[Rule | None]:
        """The rule that decides each row; None where none fires or those that fire disagree."""
        return [self._rule(case) for case in self._checked_cases(X)]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        decisions = [
            rule.decision if (rule := self._rule(case)) else self.boundary_.get(tuple(case), self.commonest_)
            for case in self._checked_cases(X)
        ]
        return np.asarray(self.classes_[decisions])

    def _checked_cases(self, X: ArrayLike) -> list[list[Value | None]]:
        check_is_fitted(self)
        return _cases(
            validate_data(self, _unmixed(X), dtype=None, ensure_all_finite="allow-nan", reset=False)
        )

    def _rule(self, case: Sequence[Value | None]) -> Rule | None:
        position = self.rule_set_.match(case)
        return None if position is None else self.rules_[position]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


class _Block(NamedTuple):
    """The rows that have these values, and the rows that might because their own are unknown."""

    values: tuple[Value, ...]
    surely: int
    possibly: int


def _search(
    cases: Sequence[Sequence[Value | None]], decisions: Sequence[int]
) -> tuple[list[Rule], dict[Attributes, int]]:
    """Every minimal certain rule, and the rows that each set of attributes decides, smallest sets first."""
    columns = [_members_by_value(column) for column in zip(*cases, strict=True)]
    classes = _members_by_value(decisions)
    every_row = (1 << len(cases)) - 1
    rules: list[Rule] = []
    decided: dict[Attributes, int] = {}
    undecided: dict[Attributes, list[_Block]] = {}
    for size in range(len(columns) + 1):
        parents, undecided = undecided, {}
        for attributes in combinations(range(len(columns)), size):
            with_fewer = 0
            for fewer in _one_fewer(attributes):
                with_fewer |= decided[fewer]
            decided[attributes], undecided[attributes] = with_fewer, []
            blocks = (
                _split(parents[attributes[:-1]], attributes[-1], columns[attributes[-1]], cases)
                if attributes
                else [_Block((), every_row, every_row)]
            )
            for block in blocks:
                if block.surely & with_fewer:
                    continue  # a shorter rule already says it
                decision = decisions[block.surely.bit_length() - 1]
                if block.possibly & ~classes[decision]:
                    undecided[attributes].append(block)
                else:
                    conditions = dict(zip(attributes, block.values, strict=True))
                    rules.append(Rule(conditions, decision, block.surely.bit_count()))
                    decided[attributes] |= block.surely
    return rules, decided


def _split(
    blocks: Iterable[_Block], column: int, having: dict[Any, int], cases: Sequence[Sequence[Value | None]]
) -> Iterable[_Block]:
    unknown = having.get(None, 0)
    for values, surely, possibly in blocks:
        left = surely & ~unknown
        while left:
            value = cases[left.bit_length() - 1][column]
            assert value is not None
            yield _Block((*values, value), surely & having[value], possibly & (having[value] | unknown))
            left &= ~having[value]


def _one_fewer(attributes: Attributes) -> Iterable[Attributes]:
    return combinations(attributes, len(attributes) - 1) if attributes else ()


def _members_by_value(values: Iterable[Value | None]) -> dict[Any, int]:
    members: dict[Any, int] = {}
    for position, value in enumerate(values):
        members[value] = members.get(value, 0) | 1 << position
    return members


def _unmixed(X: ArrayLike) -> ArrayLike:
    """NumPy would turn the numbers of a list that also holds text into text."""
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else X


def _cases(table: NDArray[Any]) -> list[list[Value | None]]:
    return [[_value(cell) for cell in row] for row in table.tolist()]


def _value(cell: object) -> Value | None:
    if cell is None or isinstance(cell, str):
        return cell
    equals_itself: object = cell == cell
    if not (isinstance(equals_itself, bool | np.bool_) and equals_itself):  # NaN, or pandas' NA
        return None
    return float(cell) if isinstance(cell, Real) else str(cell)
