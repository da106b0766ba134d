"""MARS as a scikit-learn classifier."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils._param_validation import Interval

from bakeoff.errors import InputError
from bakeoff.plugins.classifiers._inputs import NUMBER, as_counts, find_inputs
from bakeoff.plugins.classifiers._tabular import Levels, Names, Positions, TabularClassifier
from bakeoff.plugins.classifiers.mars.forward import Limits, Training, forward_pass
from bakeoff.plugins.classifiers.mars.knots import Spans, sort_inputs
from bakeoff.plugins.classifiers.mars.least_squares import first_best, gcv
from bakeoff.plugins.classifiers.mars.terms import Factor, Term, evaluate, pack, unpack

_COUNT = Interval(Integral, 1, None, closed="left")


class MARSClassifier(TabularClassifier):
    """Multivariate adaptive regression splines (Friedman 1991), with the defaults of R's earth.

    Least squares on the class indicators chooses products of hinges, generalised cross-validation
    (GCV) prunes them, and a logistic model on the rest gives the probabilities.

    Parameters
    ----------
    degree : the most hinges in a product; 1 gives an additive model.
    max_terms : the most terms before pruning, with the intercept (earth's `nk`). By default
        twice the predictors, kept within 20 to 200, plus 1.
    max_kept : the most terms after pruning, with the intercept (`nprune`).
    penalty : what GCV charges for a knot. By default 2, or 3 if `degree` is above 1.
    threshold : the forward pass ends when a step adds less than this to R squared (`thresh`).
    min_span, end_span : the rows between knots, and before the first knot at either end. By
        default Friedman's formulas.
    fast_k : how many parent terms a step searches; None for all.
    alpha : the ridge penalty of the logistic model, on standardised terms. The default is just
        enough to keep the coefficients finite when the classes are separable.
    multinomial : fit one softmax model, and not a binomial model for each class as earth does.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    inputs_ : the numbers and flags that were on offer.
    factors_ : a record (term, input, side, knot) for each hinge of each term that was kept.
    coef_, intercept_ : the logistic model, a row for each class; for two classes, the second's.
    gcv_ : the GCV of the pruned least-squares model.
    """

    _parameter_constraints = {
        "degree": [_COUNT],
        "max_terms": [_COUNT, None],
        "max_kept": [_COUNT, None],
        "penalty": [Interval(Real, 0, None, closed="left"), None],
        "threshold": [Interval(Real, 0, 1, closed="left")],
        "min_span": [_COUNT, None],
        "end_span": [_COUNT, None],
        "fast_k": [_COUNT, None],
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "multinomial": ["boolean"],
    }

    def __init__(
        self,
        degree: int = 1,
        *,
        max_terms: int | None = None,
        max_kept: int | None = None,
        penalty: float | None = None,
        threshold: float = 1e-3,
        min_span: int | None = None,
        end_span: int | None = None,
        fast_k: int | None = 20,
        alpha: float = 1e-3,
        multinomial: bool = False,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.degree = degree
        self.max_terms = max_terms
        self.max_kept = max_kept
        self.penalty = penalty
        self.threshold = threshold
        self.min_span = min_span
        self.end_span = end_span
        self.fast_k = fast_k
        self.alpha = alpha
        self.multinomial = multinomial
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, stop: Callable[[], bool] = bool
    ) -> Self:
        """Fit the model. The forward pass ends early once `stop()` is true."""
        self._validate_params()
        X, labels, weights = self._training_rows(X, y, sample_weight)
        weights = as_counts(weights)
        self.inputs_ = find_inputs(X, weights, self._level_counts() > 0, np.arange(X.shape[1]))
        self._refuse_overflow(X)
        present = np.unique(labels)
        terms: list[Term] = []
        self.gcv_ = np.nan
        if len(self.inputs_) and len(present) > 1:
            responses = labels == (present[1:] if len(present) == 2 else present)[:, None]
            terms, self.gcv_ = self._select_terms(X, responses, weights, stop)
        self.factors_ = pack(terms)
        self._fit_logistic(self._basis(X), labels, weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, rows by classes."""
        scores = self._basis(self._rows(X)) @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            scores = np.hstack([-scores, scores])
        return softmax(scores if self._uses_softmax() else log_expit(scores), axis=1)

    def _uses_softmax(self) -> bool:
        return self.multinomial and len(self.classes_) > 2

    def _refuse_overflow(self, X: np.ndarray) -> None:
        largest = 10 ** (140 / self.degree)
        beyond = (np.abs(X) > largest).any(axis=0)
        if beyond.any():
            name = self._column_name(int(beyond.argmax()))
            raise InputError(
                f"Column {name!r} holds numbers beyond {largest:.0e}, whose squares MARS cannot "
                "sum. Rescale it, or blank them if they stand for no value."
            )

    def _select_terms(
        self, X: np.ndarray, responses: np.ndarray, weights: np.ndarray, stop: Callable[[], bool]
    ) -> tuple[list[Term], float]:
        """The terms, other than the intercept, that survive both passes, and their GCV."""
        # R would code a category of k levels as k - 1 predictors, where each level has a flag here.
        flags = np.bincount(self.inputs_.column[self.inputs_.level >= 0])
        width = len(self.inputs_) - int((flags > 1).sum())
        limits = Limits(
            degree=self.degree,
            max_terms=self.max_terms or min(200, max(20, 2 * width)) + 1,
            threshold=self.threshold,
            penalty=(2 if self.degree == 1 else 3) if self.penalty is None else self.penalty,
            spans=Spans(self.min_span, self.end_span),
            fast_k=self.fast_k,
        )
        training = Training(
            sort_inputs(self.inputs_.values(X)), self.inputs_.column, width, weights
        )
        terms, fit = forward_pass(training, responses, limits, stop)
        models = fit.eliminate()[: self.max_kept]
        rows, perfect = weights.sum(), 1e-12 * models[0][1]
        scores = [gcv(max(rss, perfect), len(kept), rows, limits.penalty) for kept, rss in models]
        best = first_best(-np.array(scores))
        return [terms[at] for at in models[best][0][1:]], scores[best]

    def _basis(self, X: np.ndarray) -> np.ndarray:
        """Rows by terms, without the intercept."""
        used, terms = np.unique(self.factors_["input"]), unpack(self.factors_)
        values = dict(zip(used.tolist(), self.inputs_.take(used).values(X), strict=True))
        basis = np.empty((len(terms), len(X)))
        for at, term in enumerate(terms):
            basis[at] = evaluate(term, values, len(X))
        return basis.T

    def _fit_logistic(self, basis: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        classes, terms = len(self.classes_), basis.shape[1]
        shares = np.bincount(labels, weights, classes) / weights.sum()
        # These stand for a class with no rows, and for all classes if no term was kept.
        coef = np.zeros((classes, terms))
        odds = shares if self._uses_softmax() else shares / (1 - shares).clip(1e-15)
        intercept = np.log(odds.clip(1e-15))
        if terms:
            centre = np.average(basis, axis=0, weights=weights)
            basis = basis - centre
            scale = np.sqrt(np.einsum("r,rt,rt->t", weights, basis, basis) / weights.sum())
            basis /= scale
            for which, model in self._logistic_models(basis, labels, weights):
                coef[which] = model.coef_ / scale
                intercept[which] = model.intercept_ - coef[which] @ centre
        first = 1 if classes == 2 else 0
        self.coef_, self.intercept_ = coef[first:], intercept[first:]

    def _logistic_models(
        self, basis: np.ndarray, labels: np.ndarray, weights: np.ndarray
    ) -> list[tuple[Any, LogisticRegression]]:
        """Fitted models, each with the positions of the classes that it scores."""

        def fitted(target: np.ndarray, **options: Any) -> LogisticRegression:
            model = LogisticRegression(C=1 / self.alpha, max_iter=1000, **options)
            return model.fit(basis, target, weights)

        present = np.unique(labels)
        if self._uses_softmax():
            # With two classes present, the second's log odds are its score over the first's.
            return [(present[1:] if len(present) == 2 else present, fitted(labels))]
        scored = present[1:] if len(self.classes_) == 2 else present
        return [([k], fitted(labels == k, solver="newton-cholesky", tol=1e-6)) for k in scored]

    def _describe(self, class_names: list[str]) -> str:
        terms = [" * ".join(map(self._factor_name, term)) for term in unpack(self.factors_)]
        scored = class_names[-len(self.coef_) :]
        widths = [max(len(name), 11) for name in scored]
        numbers = np.column_stack([self.intercept_, self.coef_]).T
        cells = [scored, *([f"{number:.5g}" for number in row] for row in numbers)]
        table = [
            "  ".join([*map(str.rjust, row, widths), term])
            for row, term in zip(cells, ["term", "(intercept)", *terms], strict=True)
        ]
        meaning = "Softmax scores" if self._uses_softmax() else "Log odds"
        heading = f"MARS, GCV {self.gcv_:.4g}. {meaning} by class, where h(x) = max(0, x):"
        return "\n".join([heading, *table])

    def _factor_name(self, factor: Factor) -> str:
        name = self.inputs_.name(factor.input, self._column_name, self._level_name)
        return factor.describe(name) if self.inputs_.level[factor.input] == NUMBER else f"[{name}]"
