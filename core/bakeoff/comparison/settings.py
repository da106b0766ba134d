"""What the user asked of a `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from bakeoff.data.options import DataOptions
from bakeoff.errors import InputError, did_you_mean
from bakeoff.study.settings import as_entries, check_count, parse_seconds

DEFAULT_TRIALS = 10
LEAST = {"trials": 1, "folds": 2, "repeats": 1, "inner_folds": 2, "jobs": 0, "seed": 0}
TABLE_OPTIONS = (*(f.name for f in fields(DataOptions) if f.name != "audit"), "positive", "scatter")
"""What may differ from one table to the next."""


@dataclass(frozen=True)
class Source:
    """One table to read."""

    data: Any
    name: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `TABLE_OPTIONS` that were given for this table alone."""


@dataclass(frozen=True)
class Settings:
    """The fields are the keyword arguments of `bakeoff.compare`."""

    target: Any = None
    classifiers: Sequence[Any] | None = None
    metric: Any = "accuracy"
    trials: int = DEFAULT_TRIALS
    folds: int = 10
    repeats: int = 1
    holdout: float | None = None
    inner_folds: int = 3
    scaling: bool = False
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    positive: Any = None
    scatter: Sequence[str] = ()
    allow_unavailable: bool = False
    seed: int = 0
    jobs: int | None = None
    memory: float | None = None
    fit_limit: float | None = None
    scheduler: str | None = None
    name: str | None = None
    record: bool = True

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """Settings from values as users write them. None means the default."""
        given = {name: value for name, value in given.items() if value is not None}
        for name, least in LEAST.items():
            check_count(name, given.get(name), least)
        if "holdout" in given:
            _check_holdout(given)
        if "fit_limit" in given:
            given["fit_limit"] = parse_seconds(given["fit_limit"], "fit_limit")
        if "classifiers" in given:
            given["classifiers"] = as_entries(given["classifiers"])
        if given.get("scaling"):
            # Parameters that changed with the size would blur the growth of the time.
            given.setdefault("trials", 1)
        return cls(**given)

    def protocol(self) -> str:
        """How the scores come about, in a sentence or two."""
        if self.holdout:
            noun = "holdout" if self.repeats == 1 else "holdouts"
            splits = f"{self.repeats} {noun} of {100 * self.holdout:g}% of the rows"
        else:
            splits = f"{self.folds} folds" + f", repeated {self.repeats} times" * (self.repeats > 1)
        splits += f", in order of {self.time}" if self.time else ""
        splits += f", with each {self.group} on one side" if self.group else ""
        tuning = (
            f"On each split, a family with parameters to search got {self.trials} trials, "
            f"on {self.inner_folds} folds of the training rows."
        )
        return f"Scored on {splits}; seed {self.seed}. " + (
            tuning if self.trials > 1 else "No family was tuned."
        )


def as_sources(data: Any) -> list[Source]:
    """From one table, a list of them, or a mapping of names to them."""
    if isinstance(data, Mapping) and "path" not in data:
        return [_source(each, str(name)) for name, each in data.items()]
    return [_source(each) for each in (data if isinstance(data, list | tuple) else [data])]


def _source(given: Any, name: str | None = None) -> Source:
    if isinstance(given, Source):
        return given
    if not isinstance(given, Mapping):
        return Source(given, name)
    known = ("path", "name", *TABLE_OPTIONS)
    for key in given:
        if key not in known:
            raise InputError(f"A table has no option {key!r}.{did_you_mean(str(key), known)}")
    if "path" not in given:
        raise InputError('A table with options of its own needs "path": a file or a DataFrame.')
    options = {key: given[key] for key in TABLE_OPTIONS if given.get(key) is not None}
    return Source(given["path"], given.get("name", name), options)


def _check_holdout(given: dict[str, Any]) -> None:
    share = given["holdout"]
    if not (isinstance(share, float) and 0 < share < 1):
        raise InputError(f"The holdout is a share of the rows, such as 0.3, not {share!r}.")
    if "folds" in given:
        raise InputError("Give folds or a holdout, not both. `repeats` says how many holdouts.")
