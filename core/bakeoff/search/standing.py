"""How each family has fared in a search."""

import math
from dataclasses import dataclass, field

from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.search.trial import Trial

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
    best_loss: float = math.inf
    """In log loss, as the blend sees it."""
    spare: bool = False
    """Whether it runs only on spare time."""
    exhausted: bool = False
    passed_over: str | None = None
    """Why it has not been tried."""

    @property
    def dropped(self) -> bool:
        return self.strikes >= STRIKES

    @property
    def searchable(self) -> bool:
        return self.started > 0 and not self.dropped and not self.exhausted

    def note_start(self, config: Config, seconds: float) -> None:
        self.seen.add(config.key)
        self.spent += seconds + TRIAL_OVERHEAD
        self.started += 1
        self.passed_over = None

    def note_end(self, trial: Trial, loss: float) -> None:
        self.best_loss = min(self.best_loss, loss)
        self.failed += trial.failed
        if not trial.failed:
            self.strikes, self.succeeded = 0, self.succeeded + 1
        elif trial.preprocessors not in self.family.extra_chains:
            self.strikes += 2 if trial.killed else 1


def behind(standing: Standing, standings: dict[str, Standing]) -> float | None:
    """The logarithm of a family's best loss over the best of all; None before it has one."""
    if standing.best_loss == math.inf:
        return None
    best = min(each.best_loss for each in standings.values())
    return math.log((standing.best_loss + 1e-3) / (best + 1e-3))
