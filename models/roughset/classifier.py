"""Rough-set rule induction as a scikit-learn classifier."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from models.roughset.mistakes import without_mistakes
from models.roughset.rules import Rule, RuleSet, Validation
from models.roughset.search import eliminate, search
from models.roughset.table import DecisionTable, Value

EXACT_WORK = 1 << 21  # the exact search doubles with each attribute: 12 take 512 rows, and 7 take 16,384


class RoughSetClassifier(ClassifierMixin, BaseEstimator):
    """Learns the minimal certain rules of a table of categories, within its smallest reduct.

    None and NaN are unknown. A row with an unknown value supports no rule that tests it, but still counts
    against any rule that it might contradict. Rows that contradict each other yield no rule.

    `predict` must name a class, so where the rules are silent or disagree it gives the commonest one
    among the training rows that are indiscernible from the case, or else among all.
    Use `match` to tell those cases apart.

    Parameters:
        min_support: rules met by fewer rows are dropped.
        min_certainty: under 1, stray rows are first set aside by `mistakes.without_mistakes`.

    Attributes:
        exact_: whether rows times 2 ** columns is within EXACT_WORK. If not, `search.eliminate` was used.
        reducts_: the minimal sets of columns that decide as many rows as all do, smallest first.
            All of them when `exact_`, and otherwise one.
        core_: the columns that every reduct has.
        rules_: the rules, best supported first.
        quality_: the share of rows that are decided with certainty.
    """

    _parameter_constraints: ClassVar = {
        "min_support": [Interval(Integral, 1, None, closed="left")],
        "min_certainty": [Interval(Real, 0.5, 1, closed="right")],
    }

    def __init__(self, min_support: int = 1, min_certainty: float = 1) -> None:
        self.min_support = min_support
        self.min_certainty = min_certainty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._validate_params()
        cells, labels = validate_data(self, _unmixed(X), y, dtype=None, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, decisions = np.unique(labels, return_inverse=True)
        self.commonest_ = int(np.bincount(decisions).argmax())

        cases = _cases(cells)
        table = DecisionTable(cases, decisions.tolist())
        if self.min_certainty < 1:
            table = without_mistakes(table, self.min_certainty)
        self.exact_ = len(cases) << self.n_features_in_ <= EXACT_WORK
        self.reducts_, rules = (search if self.exact_ else eliminate)(table)
        self.core_ = table.core()
        self.quality_ = len(table.positive_region()) / len(cases)
        self.rule_set_ = RuleSet(rule for rule in rules if rule.support >= self.min_support)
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

    def validate(self, X: ArrayLike, y: ArrayLike) -> list[Validation]:
        """How each of `rules_` fares on held-out rows."""
        cases = self._checked_cases(X)
        check_consistent_length(cases, y)
        positions = {label: at for at, label in enumerate(self.classes_.tolist())}
        table = DecisionTable(cases, [positions.get(label, -1) for label in np.asarray(y).tolist()])
        return [rule.validate(table) for rule in self.rules_]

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
