"""A trial: one configuration on every fold."""

import time
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.workers.job import Fold, Job, Result

INTERRUPTED, OUT_OF_TIME = "it was interrupted", "it ran out of time"


@dataclass(frozen=True)
class Plan:
    """What a trial is to do, and the time that each of its fits may take."""

    family: Family
    config: Config
    cost: float
    """The expected seconds of one fit."""
    max_rows: int | None = None
    seconds: float | None = None
    limit: float | None = None
    is_start: bool = False
    repeat_of: int | None = None
    """The trial whose configuration this one runs again, to be averaged with it."""
    repeat: int = 0

    def job(self, key: tuple[Any, ...], table: str, fold: Fold, seed: int, **more: Any) -> Job:
        return Job(
            key,
            table,
            fold,
            self.family.classifier.name,
            self.config,
            seed,
            variation=self.repeat,
            guest=self.family.guest,
            max_rows=self.max_rows,
            seconds=self.seconds,
            limit=self.limit,
            **more,
        )


@dataclass
class Running:
    number: int
    plan: Plan
    folds: tuple[Fold, ...]
    results: dict[int, Result] = field(default_factory=dict)
    held_back: list[Job] = field(default_factory=list)
    started: float = field(default_factory=time.time)

    def total(self, name: str) -> float:
        return sum(getattr(result, name) for result in self.results.values())

    def seconds_left(self) -> float:
        """The workers' time that its other folds should take, going by those that have ended."""
        ended = [min(r.seconds, r.fit_seconds + r.predict_seconds) for r in self.results.values()]
        return min(ended, default=self.plan.cost) * (len(self.folds) - len(ended))

    def trial(self, **outcome: Any) -> "Trial":
        plan, results = self.plan, self.results.values()
        return Trial(
            number=self.number,
            family=plan.family.label,
            classifier=plan.family.classifier.name,
            preprocessors=plan.config.chain,
            params=plan.config.params,
            is_start=plan.is_start,
            repeat_of=plan.repeat_of,
            max_rows=plan.max_rows,
            started=self.started,
            seconds=self.total("seconds"),
            fold_seconds=float(np.median([result.seconds for result in results] or [0])),
            fit_seconds=self.total("fit_seconds"),
            predict_seconds=self.total("predict_seconds"),
            cut_short=any(result.cut_short for result in results),
            killed=any(result.killed for result in results),
            **outcome,
        )


@dataclass(frozen=True)
class Trial:
    """A trial that has ended, as the journal holds it."""

    number: int
    family: str
    classifier: str
    preprocessors: str
    params: dict[str, Any]
    is_start: bool
    repeat_of: int | None
    max_rows: int | None
    started: float
    seconds: float
    """Workers' time, over all folds."""
    fold_seconds: float
    fit_seconds: float
    predict_seconds: float
    cut_short: bool
    killed: bool
    score: float | None = None
    """On the study's metric, from calibrated out-of-fold predictions. None if it failed."""
    metrics: dict[str, float] = field(default_factory=dict)
    fold_scores: list[float] = field(default_factory=list)
    reason: str | None = None
    """Why it failed."""

    @property
    def config(self) -> Config:
        return Config(self.preprocessors, self.params)

    @property
    def failed(self) -> bool:
        return self.reason is not None

    @property
    def abandoned(self) -> bool:
        """Whether it failed only because the study ended."""
        return self.reason in (INTERRUPTED, OUT_OF_TIME)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, event: dict[str, Any]) -> "Trial":
        return cls(**{each.name: event[each.name] for each in fields(cls)})
