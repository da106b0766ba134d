"""C5.0 (Quinlan), with the defaults of R's C50 package."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils._param_validation import Interval

from bakeoff.plugins.classifiers._tabular import Levels, Names, Positions
from bakeoff.plugins.classifiers.c50.boosting import boost, probabilities, vote
from bakeoff.plugins.classifiers.c50.grouping import MOST_GROUPS
from bakeoff.plugins.classifiers.c50.induction import Recipe
from bakeoff.plugins.classifiers.c50.rules import RuleSet
from bakeoff.plugins.classifiers.c50.winnowing import winnow
from bakeoff.plugins.classifiers.quinlan.estimator import QuinlanClassifier
from bakeoff.plugins.classifiers.quinlan.growing import crowded
from bakeoff.plugins.classifiers.quinlan.text import tree_text


class C50Classifier(QuinlanClassifier):
    """C4.5's successor: it groups levels, prunes globally, and can boost, winnow and make rules.

    Parameters
    ----------
    trials : the number of boosting rounds; 1 for a single model.
    rules : whether to turn each tree into a rule set.
    winnow : whether to drop first the columns that a trial tree finds useless.
    subset : whether levels may share a branch.
    confidence : the confidence factor of pruning, up to 0.5. Less prunes more.
    min_cases : a test needs two branches with at least this many training cases.
    global_pruning : whether to end with cost-complexity pruning within one standard error.
    early_stopping : whether boosting ends at a model that is perfect or no better than chance.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    models_ : a `Tree` or a `RuleSet` for each trial that was kept.
    winnowed_ : the positions of the columns that winnowing dropped.
    """

    _parameter_constraints = {
        "trials": [Interval(Integral, 1, None, closed="left")],
        "rules": ["boolean"],
        "winnow": ["boolean"],
        "subset": ["boolean"],
        "confidence": [Interval(Real, 1e-9, 0.5, closed="both")],
        "min_cases": [Interval(Real, 0, None, closed="neither")],
        "global_pruning": ["boolean"],
        "early_stopping": ["boolean"],
    }

    def __init__(
        self,
        *,
        trials: int = 1,
        rules: bool = False,
        winnow: bool = False,
        subset: bool = True,
        confidence: float = 0.25,
        min_cases: float = 2,
        global_pruning: bool = True,
        early_stopping: bool = True,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.trials = trials
        self.rules = rules
        self.winnow = winnow
        self.subset = subset
        self.confidence = confidence
        self.min_cases = min_cases
        self.global_pruning = global_pruning
        self.early_stopping = early_stopping
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        stop: Callable[[], bool] | None = None,
    ) -> Self:
        """Fit. Boosting ends after the first trial at which `stop()` is true."""
        table, cases = self._training_cases(X, y, sample_weight)
        usable = ~crowded(table.levels, cases.weights.sum())
        if self.subset:
            usable |= table.levels <= MOST_GROUPS
        recipe = Recipe(
            usable, float(self.min_cases), float(self.confidence), self.subset, self.global_pruning
        )
        if self.winnow:
            recipe = replace(recipe, usable=winnow(table, cases, recipe))
        self.winnowed_ = np.flatnonzero(usable & ~recipe.usable)
        stop = stop or (lambda: False)
        self.models_ = boost(
            table, cases, recipe, self.trials, self.rules, self.early_stopping, stop
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A single model's probabilities, or each class's share of the boosted models' votes."""
        X = self._rows(X)
        return vote(self.models_, X) if len(self.models_) > 1 else probabilities(self.models_[0], X)

    def _describe(self, class_names: list[str]) -> str:
        names = self._names(class_names)
        parts = [
            model.text(names) if isinstance(model, RuleSet) else tree_text(model, names)
            for model in self.models_
        ]
        if len(parts) > 1:
            parts = [f"Trial {number}:\n\n{part}" for number, part in enumerate(parts, start=1)]
        if len(self.winnowed_):
            parts.insert(
                0, f"Winnowed: {', '.join(map(self._column_name, self.winnowed_.tolist()))}"
            )
        return "\n\n".join(parts)
