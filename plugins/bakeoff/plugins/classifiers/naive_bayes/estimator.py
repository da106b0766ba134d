"""scikit-learn's three naive Bayes models in one, with a blank counting as no evidence."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bakeoff.errors import InputError

MATRIX = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
FARTHEST = 1e100
"""In standard deviations. The square of a larger distance could overflow."""


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Gaussian for numbers, smoothed frequency tables for categories, multinomial for terms.

    Parameters
    ----------
    alpha : the count that is added to every level and term in every class.
    var_smoothing : the share of a column's variance that is added to its variance in each class.
    categorical : the positions of the columns that hold category codes.
    terms : the positions of the columns that hold counts or weights of words.
    """

    def __init__(
        self,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
        categorical: Sequence[int] = (),
        terms: Sequence[int] = (),
    ) -> None:
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.categorical = categorical
        self.terms = terms

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.alpha <= 0 or self.var_smoothing <= 0:
            raise InputError("Naive Bayes needs an alpha and a var_smoothing above 0.")
        X, y = validate_data(self, X, y, **MATRIX)
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        self.classes_, labels = np.unique(y, return_inverse=True)
        # Classes by rows, so that a product with it sums a column's weight within each class.
        members = sparse.csr_array((weights, (labels, np.arange(len(labels)))))
        self.prior_ = members.sum(axis=1) / weights.sum()
        self.means_, self.deviations_ = _gaussians(self._numbers(X), members, self.var_smoothing)
        self.levels_, self.tables_ = [], []
        for known, codes in self._categories(X[weights > 0]):
            levels, indices = np.unique(codes, return_inverse=True)
            cells = (labels[weights > 0][known], indices)
            counts = sparse.coo_array(
                (weights[weights > 0][known], cells), shape=(len(self.classes_), len(levels))
            )
            self.levels_.append(levels)
            self.tables_.append(_log_shares(counts, self.alpha))
        self.term_table_ = _log_shares(members @ _columns(X, self.terms), self.alpha)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **MATRIX)
        with np.errstate(divide="ignore"):
            scores = np.log(self.prior_) + _columns(X, self.terms) @ self.term_table_.T
        densities = _log_densities(self._numbers(X), self.means_, self.deviations_)
        scores += densities - densities.max(axis=1, keepdims=True)
        for (known, codes), levels, table in zip(
            self._categories(X), self.levels_, self.tables_, strict=True
        ):
            seen = np.isin(codes, levels)
            scores[known[seen]] += table.T[np.searchsorted(levels, codes[seen])]
        return softmax(scores, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _numbers(self, X: Any) -> np.ndarray:
        others = [*self.categorical, *self.terms]
        return _dense(_columns(X, np.setdiff1d(np.arange(X.shape[1]), others)))

    def _categories(self, X: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each category, the rows where it is not blank and their codes."""
        for column in _dense(_columns(X, self.categorical)).T:
            known = np.flatnonzero(~np.isnan(column))
            yield known, column[known]


def _gaussians(numbers: np.ndarray, members: Any, smoothing: float) -> tuple[Any, Any]:
    """Means and standard deviations, classes by columns. A constant column's deviation is NaN."""
    known = ~np.isnan(numbers)
    weights = members @ known.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = (members @ np.where(known, numbers, 0)).sum(axis=0) / weights.sum(axis=0)
        centred = np.where(known, numbers - centre, 0)
        sums, squares = members @ centred, members @ centred**2
        overall = squares.sum(axis=0) / weights.sum(axis=0)
        # A class that has no value in a column takes the distribution of the whole column.
        means = np.where(weights > 0, sums / weights, 0)
        variances = np.where(weights > 0, squares / weights - means**2, overall).clip(min=0)
    varies = overall > (1e-12 * centre) ** 2
    return centre + means, np.where(varies, np.sqrt(variances + smoothing * overall), np.nan)


def _log_densities(numbers: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Rows by classes, up to a constant."""
    densities = np.empty((len(numbers), len(means)))
    for label, (mean, deviation) in enumerate(zip(means, deviations, strict=True)):
        distances = ((numbers - mean) / deviation).clip(-FARTHEST, FARTHEST)
        densities[:, label] = -np.nansum(distances**2 / 2 + np.log(deviation), axis=1)
    return densities


def _log_shares(counts: Any, alpha: float) -> np.ndarray:
    smoothed = _dense(counts) + alpha
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))


def _columns(X: Any, positions: Any) -> Any:
    return X[:, np.asarray(positions, dtype=np.intp)]


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
