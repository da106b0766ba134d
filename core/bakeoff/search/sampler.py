"""Optuna's TPE within one family."""

import math
import random
import warnings
from functools import cached_property
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
    distribution_to_json,
)
from optuna.trial import TrialState, create_trial

from bakeoff.contract.space import Choice, Dimension, Int, Params, active
from bakeoff.search.config import Config
from bakeoff.search.lineup import Family

CHAIN = "preprocessors"
"""The name under which a configuration's chain is searched and recorded."""
ATTEMPTS = 4


class Sampler:
    """With `near_best`, most early suggestions change only a few parameters of the best
    configuration. A short budget allows few trials, and TPE's first ones are drawn at random."""

    def __init__(self, family: Family, seed: int, near_best: bool) -> None:
        self._family, self._seed, self._near_best = family, seed, near_best
        self._pending: dict[str, optuna.Trial] = {}
        self._unheard: list[tuple[Config, float]] = []
        self._observed, self._best_loss = 0, math.inf
        self.best: Config | None = None

    @cached_property
    def _distributions(self) -> dict[str, BaseDistribution]:
        return distributions(self._family)

    @cached_property
    def _random(self) -> random.Random:
        # A resumed search has seen more, and so does not draw the same points again.
        return random.Random(f"{self._seed} {self._family.label} {self._observed}")

    @cached_property
    def _study(self) -> optuna.Study:
        return _quiet_study(self._random.getrandbits(32))

    def observe(self, config: Config, loss: float) -> None:
        """A failure's loss is infinite, which steers the search away from it."""
        self._unheard.append((config, loss))
        self._observed += 1
        if loss < self._best_loss:
            self.best, self._best_loss = config, loss

    def suggest(self, seen: set[str], banned_chains: set[str]) -> Config | None:
        """A configuration whose key is not in `seen`, or None if the space seems used up."""
        if not self._distributions:
            return None
        self._catch_up()
        tpe = self._study.sampler
        try:
            for attempt in range(8 * ATTEMPTS):
                if attempt == ATTEMPTS:
                    # In a small discrete space, TPE keeps returning to its favourite.
                    self._study.sampler = optuna.samplers.RandomSampler(len(seen))
                if attempt == 0 and (kept := self._kept()):
                    self._study.enqueue_trial(kept)
                trial = self._study.ask()
                config = self._draw(trial)
                if config.key not in seen and config.chain not in banned_chains:
                    self._pending[config.key] = trial
                    return config
                self._study.tell(trial, state=TrialState.FAIL)
            return None
        finally:
            self._study.sampler = tpe

    def _catch_up(self) -> None:
        for config, loss in self._unheard:
            if trial := self._pending.pop(config.key, None):
                self._study.tell(trial, loss)
            else:
                self._study.add_trial(
                    as_optuna_trial(_flat(config), self._distributions, value=loss)
                )
        self._unheard.clear()

    def _kept(self) -> Params:
        """The best configuration's parameters that the next suggestion keeps."""
        wanted = self._near_best and self._random.random() < 15 / (15 + self._observed)
        if self.best is None or not wanted:
            return {}
        best = as_optuna_trial(_flat(self.best), self._distributions, value=0).params
        kept = self._random.sample(sorted(best), min(len(best) * 2 // 3, max(len(best) - 2, 0)))
        return {name: best[name] for name in kept}

    def _draw(self, trial: optuna.Trial) -> Config:
        family = self._family
        chain = self._value(trial, CHAIN) if len(family.chains) > 1 else family.chains[0]
        params: Params = dict(family.variant.params)
        for name, dimension in active(family.space(chain), params):
            if family.searches(name):
                value = self._value(trial, name)
                params[name] = dimension.option(value) if isinstance(dimension, Choice) else value
            elif dimension.default is not None:
                params.setdefault(name, dimension.default)
        return family.config(chain, params)

    def _value(self, trial: optuna.Trial, name: str) -> Any:
        law: Any = self._distributions[name]
        if isinstance(law, CategoricalDistribution):
            return trial.suggest_categorical(name, law.choices)
        suggest = trial.suggest_int if isinstance(law, IntDistribution) else trial.suggest_float
        return suggest(name, law.low, law.high, log=law.log)


def distributions(family: Family) -> dict[str, BaseDistribution]:
    """Optuna's form of all that is searched in a family."""
    laws = {
        name: _distribution(dimension)
        for chain in family.chains
        for name, dimension in family.space(chain).items()
        if family.searches(name)
    }
    return laws | ({CHAIN: CategoricalDistribution(family.chains)} if family.chains[1:] else {})


def recorded_distributions(family: Family) -> dict[str, str]:
    return {name: distribution_to_json(law) for name, law in distributions(family).items()}


def as_optuna_trial(params: Params, laws: dict[str, BaseDistribution], **fields: Any) -> Any:
    """A finished trial with those of the parameters that lie in their distributions."""
    inside = {name: value for name, value in params.items() if _contains(laws.get(name), value)}
    return create_trial(params=inside, distributions={n: laws[n] for n in inside}, **fields)


def _flat(config: Config) -> Params:
    return config.params | {CHAIN: config.chain}


def _contains(law: Any, value: Any) -> bool:
    if isinstance(law, CategoricalDistribution):
        return value in law.choices
    if law is None or not isinstance(value, int | float) or math.isnan(value):
        return False
    return law.low <= value <= law.high and (isinstance(law, FloatDistribution) or value % 1 == 0)


def _distribution(dimension: Dimension) -> BaseDistribution:
    if isinstance(dimension, Choice):
        return CategoricalDistribution([dimension.label(each) for each in dimension.options])
    if isinstance(dimension, Int):
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)


def _quiet_study(seed: int) -> optuna.Study:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(
                seed=seed, n_startup_trials=4, multivariate=True, group=True
            )
            return optuna.create_study(sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
