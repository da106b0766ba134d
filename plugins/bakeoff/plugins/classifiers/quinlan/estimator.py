"""What the three estimators share."""

from typing import Any

import numpy as np

from bakeoff.plugins.classifiers._tabular import TabularClassifier, as_case_counts
from bakeoff.plugins.classifiers.quinlan.cases import Cases, Table, sorted_cases
from bakeoff.plugins.classifiers.quinlan.text import Names


class QuinlanClassifier(TabularClassifier):
    """The base of ID3, C4.5 and C5.0."""

    def _training_cases(self, X: Any, y: Any, sample_weight: Any) -> tuple[Table, Cases]:
        self._validate_params()
        X, labels, weights = self._training_rows(X, y, sample_weight)
        columns = np.require(X.T, np.float64, ["C", "W"])
        table = Table(columns, self._level_counts(), labels.astype(np.int64), len(self.classes_))
        return table, sorted_cases(table, np.arange(len(X)), as_case_counts(weights))

    def _names(self, class_names: list[str]) -> Names:
        return Names(self._column_name, self._level_name, class_names)
