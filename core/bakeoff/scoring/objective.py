"""What a study optimises: a metric, and what the user said about the two kinds of error."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan, nan
from typing import TYPE_CHECKING, Any

import numpy as np

from bakeoff.data.rows import Rows
from bakeoff.errors import InputError, did_you_mean
from bakeoff.scoring.decision import Decision, tune_decision
from bakeoff.scoring.metrics import FROM_PROBABILITIES, METRICS, measure, rates

if TYPE_CHECKING:
    from bakeoff.scoring.scorer import Scorer


@dataclass(frozen=True)
class Objective:
    name: str
    positive: int | None = None
    """The positive class of two; None for many."""
    cost: tuple[float, float] | None = None
    """Of a false negative and of a false positive."""
    min_recall: float | None = None
    scorer: "Scorer | None" = None
    """The user's scikit-learn scorer, if the metric is not one of `METRICS`."""

    @classmethod
    def create(
        cls,
        metric: Any,
        rows: Rows,
        labels: np.ndarray,
        positive: int | None = None,
        cost: str | Sequence[float] | None = None,
        min_recall: float | None = None,
    ) -> "Objective":
        """Check the options against the table. `labels` holds each class as the user wrote it."""
        check_metric(metric)
        if rows.classes == 2:
            positive = _positive_class(rows, positive)
        else:
            given = {"A positive class": positive, "A cost": cost, "A minimum recall": min_recall}
            for option, value in given.items():
                if value is not None:
                    raise InputError(f"{option} needs two classes; the target has {rows.classes}.")
        if min_recall is not None and not 0 < min_recall <= 1:
            raise InputError(
                f"The minimum recall must be above 0 and at most 1, such as 0.9, not {min_recall}."
            )
        costs = None if cost is None else parse_cost(cost)
        if isinstance(metric, str) and metric in METRICS:
            return cls(metric, positive, costs, min_recall)
        from bakeoff.scoring.scorer import Scorer

        scorer = Scorer.create(metric, rows, np.asarray(labels), positive)
        return cls(scorer.name, positive, costs, min_recall, scorer)

    @property
    def greater_is_better(self) -> bool:
        return self.scorer is not None or self.name != "log_loss"

    def decide(self, rows: Rows, probabilities: np.ndarray) -> Decision:
        """The rule for turning probabilities into classes, tuned on these rows."""
        if not _usable(probabilities):
            rows, probabilities = rows.take(np.arange(0)), probabilities[:0]
        metric = None if self.scorer else self.name
        return tune_decision(metric, rows, probabilities, self.positive, self.cost, self.min_recall)

    def score(
        self, rows: Rows, probabilities: np.ndarray, predicted: np.ndarray | None = None
    ) -> float:
        """The metric, or NaN where it is undefined. By default the rule is tuned on these rows."""
        if not _usable(probabilities):
            return nan
        if predicted is None and (self.scorer or self.name not in FROM_PROBABILITIES):
            predicted = self.decide(rows, probabilities).apply(probabilities)
        if self.scorer and predicted is not None:
            return self.scorer.score(rows, probabilities, predicted)
        return measure(self.name, rows, probabilities, predicted, self.positive).value

    def loss(self, score: float) -> float:
        """A score turned so that lower is better. An undefined score is the worst."""
        if isnan(score):
            return inf
        return -score if self.greater_is_better else score

    def all_scores(
        self, rows: Rows, probabilities: np.ndarray, predicted: np.ndarray
    ) -> dict[str, float]:
        """Every metric, the user's scorer and, for two classes, the three rates."""
        scores = {
            name: Objective(name, self.positive).score(rows, probabilities, predicted)
            for name in METRICS
        }
        if self.positive is not None:
            scores |= rates(rows, predicted, self.positive)
        if self.scorer:
            scores[self.name] = self.score(rows, probabilities, predicted)
        return scores


def check_metric(metric: Any) -> None:
    """Refuse what is neither one of `METRICS`, nor a scikit-learn scorer or the name of one."""
    if callable(metric) or (isinstance(metric, str) and metric in METRICS):
        return
    from sklearn.metrics import get_scorer_names

    if metric not in get_scorer_names():
        hint = did_you_mean(str(metric), METRICS) or did_you_mean(str(metric), get_scorer_names())
        raise InputError(
            f"There is no metric {metric!r}.{hint}\n"
            f"Choose from {', '.join(METRICS)}, or name a scikit-learn scorer."
        )


def parse_cost(cost: str | Sequence[float]) -> tuple[float, float]:
    """The costs of a false negative and of a false positive, from "5:1" or from a pair."""
    try:
        missed, false_alarm = map(float, cost.split(":") if isinstance(cost, str) else cost)
    except (TypeError, ValueError):
        missed = false_alarm = nan
    if not (0 < missed < inf and 0 < false_alarm < inf):
        raise InputError(
            f"The cost must be two positive numbers, FN:FP, not {cost!r}.\n"
            "For example, 5:1 says that a missed positive costs as much as five false alarms."
        )
    return missed, false_alarm


def _positive_class(rows: Rows, named: int | None) -> int:
    if named is None:
        return int(2 * np.count_nonzero(rows.y) <= len(rows))
    if named not in (0, 1):
        raise InputError(f"The positive class must be one of the two classes, not {named!r}.")
    return int(named)


def _usable(probabilities: np.ndarray) -> bool:
    return len(probabilities) > 0 and bool(np.isfinite(probabilities).all())
