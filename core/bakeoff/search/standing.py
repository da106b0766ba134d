"""How each family has fared in a search."""

import math
from dataclasses import dataclass, field

from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.search.trial import Trial

RAN_OUT = "the budget or the trials ran out"
STRIKES = 3
"""Failures in a row that drop a family. One that costs a worker counts double."""
TRIAL_OVERHEAD = 0.05
"""The seconds that choosing, scoring and recording any trial take."""


@dataclass
class Standing:
    family: Family
    seen: set[str] = field(default_factory=set)
    """The keys of the configurations that it has started."""
    spent: float = 0.0
    started: int = 0
    succeeded: int = 0
    failed: int = 0
    strikes: int = 0
    losses: dict[str, float] = field(default_factory=dict)
    """The best log loss, as the blend sees it, with each chain of preprocessors."""
    spare: bool = False
    """Whether it runs only on spare time."""
    loaded: bool = False
    """Whether a worker has finished a fit of its plugin in this run."""
    loading: bool = False
    """Whether the fit that loads its engine is under way."""
    exhausted: bool = False
    passed_over: str | None = None
    """Why it has not been tried."""

    @property
    def dropped(self) -> bool:
        return self.strikes >= STRIKES

    @property
    def must_load(self) -> bool:
        """Whether it is slow to start and has yet to. One that the user named does not wait."""
        return self.family.classifier.startup > 0 and not self.loaded and not self.family.named

    @property
    def searchable(self) -> bool:
        return self.started > 0 and not self.dropped and not self.exhausted

    def note_start(self, config: Config, seconds: float) -> None:
        self.seen.add(config.key)
        self.spent += seconds + TRIAL_OVERHEAD
        self.started += 1
        self.passed_over = None

    def note_end(self, trial: Trial, loss: float) -> None:
        if loss < self.losses.get(trial.preprocessors, math.inf):
            self.losses[trial.preprocessors] = loss
        self.failed += trial.failed
        if not trial.failed:
            self.strikes, self.succeeded = 0, self.succeeded + 1
        elif trial.preprocessors not in self.family.extra_chains:
            self.strikes += 2 if trial.killed else 1


def any_loading(standings: dict[str, Standing]) -> bool:
    return any(standing.loading for standing in standings.values())


def behind(
    standing: Standing, standings: dict[str, Standing], chain: str | None = None
) -> float | None:
    """The logarithm of a family's best loss over the best of all; None before it has one.

    If the family has been tried with `chain`, only those trials count.
    """
    if not standing.losses:
        return None
    own = standing.losses[chain] if chain in standing.losses else min(standing.losses.values())
    best = min(loss for each in standings.values() for loss in each.losses.values())
    return math.log((own + 1e-3) / (best + 1e-3))
