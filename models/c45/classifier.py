"""C4.5 as a scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from models.c45.cases import Cases, Floats, Test
from models.c45.growth import Grower, flatten
from models.c45.splits import Splitter
from models.c45.tree import Feature, Tree


class C45Classifier(ClassifierMixin, BaseEstimator):
    """A C4.5 decision tree, with the defaults of Weka's J48. None and NaN are unknown values.

    Parameters
    ----------
    confidence : The confidence factor of pruning. A lower one prunes more.
    min_cases : A test needs two branches with at least this many cases.
    prune : Whether to prune by expected errors.
    subtree_raising : Whether pruning may put a node's largest child in its place.
    categorical : Names or positions of columns whose numbers are codes. Text is always categorical.

    Attributes
    ----------
    tree_ : The fitted `Tree`, as plain data.
    gains_ : The information gain of each feature at the root, in bits.
    """

    _parameter_constraints: ClassVar = {
        "confidence": [Interval(Real, 0, 0.5, closed="right")],
        "min_cases": [Interval(Real, 1, None, closed="left")],
        "prune": ["boolean"],
        "subtree_raising": ["boolean"],
        "categorical": ["array-like"],
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        categorical: Sequence[int | str] = (),
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.categorical = categorical

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, _keep_types(X), y, dtype=None, ensure_all_finite=False)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        features = self._describe(X)
        grower = Grower(_encode(X, features), labels)
        sizes = [None if feature.categories is None else len(feature.categories) for feature in features]
        splitter = Splitter(grower.columns, labels, sizes, self.min_cases)
        self.gains_ = splitter.gains(grower.everything)
        root = grower.grow(splitter)
        if self.prune:
            grower.prune(root, self.confidence, self.subtree_raising)
        self.tree_ = Tree(features, tuple(self.classes_.tolist()), flatten(root))
        return self

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, _keep_types(X), dtype=None, ensure_all_finite=False, reset=False)
        columns = _encode(X, self.tree_.features)
        probabilities = np.zeros((len(X), len(self.classes_)))
        pending = [(self.tree_.nodes[0], Cases.whole(len(X)))]
        while pending:
            node, cases = pending.pop()
            if node.children:
                children, shares = zip(*self.tree_.branches(node), strict=True)
                parts = Test(node.feature, node.threshold, len(children)).divide(columns, cases, shares)
                pending += [pair for pair in zip(children, parts, strict=True) if len(pair[1].rows)]
            else:
                probabilities[cases.rows] += np.outer(cases.weights, node.shares)
        return probabilities

    def _describe(self, X: NDArray[Any]) -> tuple[Feature, ...]:
        names = list(getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])]))
        coded = set(self.categorical)
        if strangers := coded - {*names, *range(len(names))}:
            raise ValueError(f"categorical names columns that X lacks: {sorted(strangers, key=str)}")
        features = []
        for index, (name, column) in enumerate(zip(names, X.T, strict=True)):
            text = column.dtype.kind in "OU" and any(issubclass(kind, str) for kind in set(map(type, column)))
            if text or coded & {index, name}:
                seen = [np.asarray(value).item() for value in pd.unique(column[~pd.isna(column)])]
                features.append(Feature(name, tuple(sorted(seen, key=str))))
            else:
                features.append(Feature(name))
        return tuple(features)


def _keep_types(X: Any) -> Any:
    """Left to itself, NumPy turns the numbers of a mixed table into text."""
    if isinstance(X, pd.DataFrame):
        return X if all(dtype.kind in "fiu" for dtype in X.dtypes) else X.astype(object)
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else X


def _encode(X: NDArray[Any], features: Sequence[Feature]) -> Floats:
    """One row for each feature: its numbers or its category codes, and NaN where unknown or unseen."""
    columns = np.empty(X.shape[::-1])
    for index, (feature, column) in enumerate(zip(features, X.T, strict=True)):
        if feature.categories is None:
            columns[index] = np.where(pd.isna(column), np.nan, column)
        else:
            codes = pd.Index(feature.categories, dtype=object).get_indexer(pd.Index(column, dtype=object))
            columns[index] = np.where(codes < 0, np.nan, codes)
    assert_all_finite(columns, allow_nan=True, input_name="X")
    return columns
