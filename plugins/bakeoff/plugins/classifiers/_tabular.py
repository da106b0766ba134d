"""The base of our own estimators: numbers, categories and blanks in, a readable model out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bakeoff.contract.task import Task
from bakeoff.errors import InputError

Positions = Sequence[int] | None
Names = Sequence[str] | np.ndarray | None
Levels = Mapping[int, Sequence[str] | np.ndarray] | None

LONGEST_NAME = 100
"""An array of text is as wide as its longest entry, so names that are only printed are cut."""


def layout(task: Task) -> dict[str, Any]:
    """The constructor parameters that describe this task's matrix to a `TabularClassifier`."""

    def packed(names: Sequence[str]) -> np.ndarray:
        # skops saves an array at once, but a list entry by entry.
        return np.array([name[:LONGEST_NAME] for name in names], dtype=str)

    categorical = task.positions("category")
    return {
        "categorical": categorical,
        "feature_names": packed(task.names),
        "levels": {column: packed(task.columns[column].levels) for column in categorical},
    }


def as_case_counts(weights: np.ndarray) -> np.ndarray:
    """Weights for a learner that counts cases: scaled up to a mean of 1 if theirs is less."""
    return weights / min(weights.mean(), 1.0)


class TabularClassifier(ClassifierMixin, BaseEstimator):
    """A classifier for a matrix or a DataFrame of numbers and categories, with NaN for blanks.

    A subclass stores the three parameters below in its own constructor, starts `fit` with
    `_training_rows` and `predict_proba` with `_rows`, and writes `_describe`. It is given CSR
    matrices too if it sets the tag `input_tags.sparse`.

    Parameters
    ----------
    categorical : the positions of the columns whose numbers are category codes. A DataFrame's
        text, Boolean and categorical columns are categories without being listed.
    feature_names : a name for each column, for printing. By default a DataFrame's own.
    levels : for printing, the name of each code 0, 1, ... by the position of its column.

    Attributes
    ----------
    classes_ : the labels, sorted.
    categories_ : by position, the sorted values that each category had in training. Subclasses
        see a value's index here, and a blank for any other value.
    """

    categorical: Positions
    feature_names: Names
    levels: Levels

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def describe(self, class_names: Names = None) -> str:
        """The fitted model as text. `class_names` stand in for `classes_`, in the same order."""
        check_is_fitted(self)
        names = self.classes_ if class_names is None else class_names
        if len(names) != len(self.classes_):
            raise InputError(f"Got {len(names)} class names for {len(self.classes_)} classes.")
        return self._describe([str(name) for name in names])

    def __str__(self) -> str:
        return self.describe() if hasattr(self, "classes_") else repr(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _describe(self, class_names: list[str]) -> str:
        raise NotImplementedError

    def _training_rows(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        """Learn the columns and classes. Return a float64 matrix, labels from 0, and weights.

        Rows of weight 0 are left out. The results may share memory with the arguments.
        """
        texts = _text_levels(X) if isinstance(X, pd.DataFrame) else {}
        declared = _declared_categories(X) if isinstance(X, pd.DataFrame) else []
        X, y = validate_data(self, _without_text(X, texts), y, **self._matrix_rules())
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        listed = self._listed_categories()
        self.classes_, labels = np.unique(y, return_inverse=True)
        if not weights.all():
            X, labels, weights = X[weights > 0], labels[weights > 0], weights[weights > 0]
        self.categories_: dict[int, np.ndarray] = {
            column: texts[column] if column in texts else _distinct(_column(X, column))
            for column in sorted({*texts, *declared, *listed})
        }
        return self._with_indices(X), labels, weights

    def _rows(self, X: Any) -> Any:
        """Rows to predict, in the form that `_training_rows` gave."""
        check_is_fitted(self)
        texts = {at: known for at, known in self.categories_.items() if known.dtype.kind == "U"}
        X = validate_data(self, _without_text(X, texts), reset=False, **self._matrix_rules())
        return self._with_indices(X)

    def _level_counts(self) -> np.ndarray:
        """For each column, its number of levels (at least 1), or 0 if it holds numbers."""
        counts = np.zeros(self.n_features_in_, dtype=np.int64)
        for column, known in self.categories_.items():
            counts[column] = max(len(known), 1)
        return counts

    def _column_name(self, column: int) -> str:
        names = self.feature_names
        if names is None:
            names = getattr(self, "feature_names_in_", None)
        return f"x{column}" if names is None else str(names[column])

    def _level_name(self, column: int, level: int) -> str:
        value = self.categories_[column][level]
        if isinstance(value, str):
            return str(value)
        names = (self.levels or {}).get(column, ())
        named = value.is_integer() and 0 <= value < len(names)
        return str(names[int(value)]) if named else f"{value:.15g}"

    def _matrix_rules(self) -> dict[str, Any]:
        return {
            "accept_sparse": "csr" if get_tags(self).input_tags.sparse else False,
            "dtype": np.float64,
            "ensure_all_finite": "allow-nan",
        }

    def _listed_categories(self) -> list[int]:
        """Check the parameters that describe the columns, and return `categorical`."""
        width = self.n_features_in_
        if self.feature_names is not None and len(self.feature_names) != width:
            raise InputError(f"Got {len(self.feature_names)} feature_names for {width} columns.")
        listed = [] if self.categorical is None else list(self.categorical)
        for column in listed:
            if isinstance(column, bool | np.bool_) or column not in range(width):
                raise InputError(
                    f"categorical takes column positions from 0 to {width - 1}, not {column!r}."
                )
        return [int(column) for column in listed]

    def _with_indices(self, X: Any) -> Any:
        """Replace each numeric category's values by their indices in `categories_`."""
        original = X
        for column, known in self.categories_.items():
            if known.dtype.kind == "U":
                continue
            values = _column(X, column)
            indices = _indices(values, known)
            if not np.array_equal(indices, values, equal_nan=True):
                if X is original:
                    X = X.copy() if isinstance(X, np.ndarray) else X.tolil()
                X[:, [column]] = indices[:, None]
        return X if isinstance(X, np.ndarray) else X.tocsr()


def _text_levels(frame: pd.DataFrame) -> dict[int, np.ndarray]:
    """The sorted levels of each column that does not hold numbers."""
    levels = {}
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "iufc":
            continue
        if column.dtype.kind in "mM":
            raise InputError(f"Column {name!r} holds dates or times. Turn them into numbers first.")
        values = pd.Series(np.asarray(column.dropna().unique(), dtype=object)).infer_objects()
        if values.dtype.kind not in "iuf":
            levels[position] = np.unique(values.to_numpy(dtype=str))
    return levels


def _declared_categories(frame: pd.DataFrame) -> list[int]:
    return [at for at, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def _without_text(X: Any, texts: Mapping[int, np.ndarray]) -> Any:
    """Put indices in place of text, and NaN in place of pandas' other blanks."""
    if not texts and not isinstance(X, pd.DataFrame):
        return X
    frame = pd.DataFrame(X).copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if position in texts:
            codes, values = pd.factorize(frame.iloc[:, position])
            indices = _indices(np.asarray(values, dtype=object).astype(str), texts[position])
            frame.isetitem(position, np.append(indices, np.nan)[codes])
        elif dtype.kind == "O":
            frame.isetitem(position, frame.iloc[:, position].to_numpy(object, na_value=np.nan))
    return frame


def _column(X: Any, column: int) -> np.ndarray:
    return X[:, column] if isinstance(X, np.ndarray) else X[:, [column]].toarray().ravel()


def _distinct(values: np.ndarray) -> np.ndarray:
    return np.unique(values[~np.isnan(values)])


def _indices(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where each value is in the sorted array `known`, or NaN."""
    if not len(known):
        return np.full(len(values), np.nan)
    found = np.searchsorted(known, values).clip(max=len(known) - 1)
    return np.where(known[found] == values, found, np.nan)
