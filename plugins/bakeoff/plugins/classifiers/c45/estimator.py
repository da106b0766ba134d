"""C4.5 release 8 (Quinlan, "C4.5: Programs for Machine Learning", 1993, and "Improved Use of
Continuous Attributes in C4.5", 1996), which Weka calls J48."""

from math import inf
from numbers import Real
from typing import Any, Self

import numpy as np
from numba import njit
from sklearn.utils._param_validation import Interval

from bakeoff.plugins.classifiers._tabular import Levels, Names, Positions
from bakeoff.plugins.classifiers.quinlan.cases import Cases
from bakeoff.plugins.classifiers.quinlan.estimator import QuinlanClassifier
from bakeoff.plugins.classifiers.quinlan.gain import (
    GAIN,
    PER_CUT,
    SLACK,
    SPLIT_INFO,
    THRESHOLD,
    score_columns,
)
from bakeoff.plugins.classifiers.quinlan.growing import (
    Test,
    collapse,
    crowded,
    grow,
    lower_thresholds,
    seedling,
)
from bakeoff.plugins.classifiers.quinlan.pruning import Pruning, prune
from bakeoff.plugins.classifiers.quinlan.text import tree_text
from bakeoff.plugins.classifiers.quinlan.tree import NO_LINKS, Draft, compact


class C45Classifier(QuinlanClassifier):
    """A tree that tests the column of highest gain ratio, and is pruned by its expected errors.

    Parameters
    ----------
    confidence : the confidence factor of pruning, up to 0.5. Less prunes more.
    min_cases : a test needs two branches with at least this many training cases.
    prune : whether to prune.
    subtree_raising : whether pruning may put a node's largest branch in its place.
    laplace : whether to add one case of each class to a leaf, for its probabilities.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    tree_ : the fitted `Tree`.
    """

    _parameter_constraints = {
        "confidence": [Interval(Real, 1e-9, 0.5, closed="both")],
        "min_cases": [Interval(Real, 0, None, closed="neither")],
        "prune": ["boolean"],
        "subtree_raising": ["boolean"],
        "laplace": ["boolean"],
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        laplace: bool = False,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.laplace = laplace
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, everything = self._training_cases(X, y, sample_weight)
        min_cases = float(self.min_cases)
        misleading = crowded(table.levels, everything.weights.sum())

        def find_test(cases: Cases, counts: np.ndarray) -> Test | None:
            scores = score_columns(cases, table.labels, counts, table.levels, min_cases, PER_CUT)
            column = _best_ratio(scores, misleading)
            return None if column < 0 else (column, scores[column, THRESHOLD], NO_LINKS)

        draft = seedling(table, everything)
        grow(draft, 0, table, everything, find_test, min_cases)
        collapse(draft)
        if self.prune:
            how = Pruning(float(self.confidence), _largest_child if self.subtree_raising else None)
            prune(draft, table, everything.rows, everything.weights, how)
        self.tree_ = compact(draft)
        lower_thresholds(self.tree_, everything)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's leaf, or the weighted mean of several if it has blanks."""
        X = self._rows(X)
        return self.tree_.distribution(X, pseudocount=float(self.laplace))[0]

    def _describe(self, class_names: list[str]) -> str:
        return tree_text(self.tree_, self._names(class_names))


def _largest_child(tree: Draft, node: int, subtrees: list[int]) -> int:
    """The last of them, in a tie. C4.5 raises nothing if that is a leaf."""
    children = tree.children(node)
    sizes = map(sum, tree.counts[children.start : children.stop].tolist())
    return max(zip(sizes, children, strict=True))[1]


@njit(cache=True)
def _best_ratio(scores: np.ndarray, misleading: np.ndarray) -> int:
    """The column of highest gain ratio among those of at least average gain, or -1."""
    total, tests = 0.0, 0
    for column in range(len(scores)):
        if scores[column, GAIN] > -inf and not misleading[column]:
            total, tests = total + scores[column, GAIN], tests + 1
    best, highest = -1, 0.0
    for column in range(len(scores) if tests else 0):
        gain, split_info = scores[column, GAIN], scores[column, SPLIT_INFO]
        if gain >= total / tests - 1e-3 and split_info > 0 and gain / split_info > highest + SLACK:
            best, highest = column, gain / split_info
    return best
