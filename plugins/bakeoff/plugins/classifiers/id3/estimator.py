"""ID3 (Quinlan, "Induction of Decision Trees", 1986)."""

from math import inf
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils._param_validation import Interval

from bakeoff.plugins.classifiers._tabular import Levels, Names, Positions
from bakeoff.plugins.classifiers.quinlan.cases import Cases
from bakeoff.plugins.classifiers.quinlan.estimator import QuinlanClassifier
from bakeoff.plugins.classifiers.quinlan.gain import FREE, GAIN, THRESHOLD, score_columns
from bakeoff.plugins.classifiers.quinlan.growing import Test, grow, seedling
from bakeoff.plugins.classifiers.quinlan.text import tree_text
from bakeoff.plugins.classifiers.quinlan.tree import NO_LINKS, compact


class ID3Classifier(QuinlanClassifier):
    """An unpruned tree that tests the column of highest information gain, a branch for each level.

    A number is cut in two, half way between neighbouring values.

    Parameters
    ----------
    min_cases : a test needs two branches with at least this many training cases.
    max_depth : the most tests on a path, or None for no limit.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    tree_ : the fitted `Tree`.
    """

    _parameter_constraints = {
        "min_cases": [Interval(Real, 0, None, closed="neither")],
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(
        self,
        *,
        min_cases: float = 1,
        max_depth: int | None = None,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.min_cases = min_cases
        self.max_depth = max_depth
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, everything = self._training_cases(X, y, sample_weight)
        min_cases = float(self.min_cases)

        def find_test(cases: Cases, counts: np.ndarray) -> Test | None:
            scores = score_columns(cases, table.labels, counts, table.levels, min_cases, FREE)
            column = int(scores[:, GAIN].round(9).argmax())
            if scores[column, GAIN] == -inf:
                return None
            return column, scores[column, THRESHOLD], NO_LINKS

        draft = seedling(table, everything)
        grow(draft, 0, table, everything, find_test, min_cases, self.max_depth or inf)
        self.tree_ = compact(draft)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's leaf."""
        X = self._rows(X)
        return self.tree_.distribution(X)[0]

    def _describe(self, class_names: list[str]) -> str:
        return tree_text(self.tree_, self._names(class_names))
