"""What a comparison measured. Its statistics, tables and pictures are functions of this alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class DatasetFacts:
    """One table's characteristics."""

    rows: int
    columns: Mapping[str, int]
    """How many of the columns in use are of each kind: number, category, date, text or image."""
    class_counts: Mapping[str, int]
    """The rows of each class, in the order of the confusion matrices' rows."""
    blanks: float = 0.0
    """The share of cells that are blank, from 0 to 1."""
    copies: float | None = None
    """The share of test rows with a copy in training, over all splits. None if not counted."""


@dataclass(frozen=True)
class Failure:
    """A family that failed on a table, was skipped for it, or is not installed."""

    dataset: str
    classifier: str
    reason: str
    status: str = "failed"
    """What stands in place of its score: failed, skipped, unavailable or unfinished."""


@dataclass(frozen=True, eq=False)
class Scatter:
    """Two numeric columns of one table, to be drawn against each other by class."""

    dataset: str
    x: pd.Series
    """Its `name` labels the axis. Rows with a blank in `x` or `y` are not drawn."""
    y: pd.Series
    labels: pd.Series


@dataclass(frozen=True, eq=False)
class Results:
    metric: str
    """The metric that was tuned, and on which families are ranked: a column of `splits`."""
    greater_is_better: bool
    protocol: str
    """A sentence on how the scores came about: the splits, the trials and the seed."""
    datasets: Mapping[str, DatasetFacts]
    """By each table's unique name, in the order in which to show them."""
    splits: pd.DataFrame
    """One row for each table, family and outer split that was scored. Its columns are:

    - `dataset`, and `classifier`, which is the family's label;
    - `split`, a number that means the same rows for every family on that table;
    - each metric, NaN where the test rows do not define it;
    - `fit_seconds` and `predict_seconds`, of the final fit;
    - `train_rows` and `test_rows`;
    - `params`, a dict of the parameters that were chosen.
    """
    failures: tuple[Failure, ...] = ()
    """A pair that is listed here has no score, whatever rows it has in `splits`."""
    confusions: Mapping[tuple[str, str], np.ndarray] = field(default_factory=dict)
    """By (dataset, classifier): test rows by true class (down) and predicted class (across),
    summed over the splits."""
    scatter: Scatter | None = None
    scaling: pd.DataFrame | None = None
    """In scaling mode, one row for each fit on a sample: `dataset`, `classifier`, `rows` (trained
    on), `score` (on `metric`), `fit_seconds` and `predict_seconds`. A size may repeat. If
    predictions were timed on a number of rows that varies, `test_rows` gives it."""
    notes: tuple[str, ...] = ()
    """Whatever else a reader should know, such as the audit's findings."""

    @property
    def classifiers(self) -> list[str]:
        """Every family that took part, in order of appearance, with a score or without."""
        failed = [failure.classifier for failure in self.failures]
        return list(dict.fromkeys([*self.splits.get("classifier", ()), *failed]))
