"""What the user asked of a `tune`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from bakeoff.data.options import DataOptions
from bakeoff.errors import InputError, did_you_mean

DEFAULT_BUDGET = 60.0
UNITS = {
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
}


@dataclass(frozen=True)
class Settings:
    """The fields are the keyword arguments of `bakeoff.tune`."""

    target: Any = None
    budget: float | None = None
    trials: int | None = None
    metric: Any = "log_loss"
    classifiers: Sequence[Any] | None = None
    test: Any = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    positive: Any = None
    cost: Any = None
    min_recall: float | None = None
    folds: int | None = None
    hold_rows: bool = True
    seed: int = 0
    jobs: int | None = None
    memory: float | None = None
    fit_limit: float | None = None
    scheduler: str | None = None
    name: str | None = None
    out: Any = None
    record: bool = True

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """Settings from values as users write them. None means the default."""
        given = {name: value for name, value in given.items() if value is not None}
        if unknown := sorted(given.keys() - (known := [each.name for each in fields(cls)])):
            raise InputError(f"There is no option {unknown[0]!r}.{did_you_mean(unknown[0], known)}")
        if hasattr(given.get("target"), "shape") and given["target"].shape:
            raise InputError(
                "The target is a column's name. For labels that stand apart from the table, "
                "use bakeoff.AutoClassifier().fit(X, y)."
            )
        for name in given.keys() & {"budget", "fit_limit"}:
            given[name] = parse_seconds(given[name], name)
        for name in given.keys() & {"drop", "keep"}:
            given[name] = [given[name]] if isinstance(given[name], str | int) else list(given[name])
        if "classifiers" in given:
            given["classifiers"] = as_entries(given["classifiers"])
        if not given.keys() & {"budget", "trials"}:
            given["budget"] = DEFAULT_BUDGET
        for name, least in {"trials": 1, "folds": 1, "jobs": 0, "seed": 0}.items():
            check_count(name, given.get(name), least)
        return cls(**given)

    def data_options(self) -> DataOptions:
        shared = {each.name for each in fields(DataOptions)} & vars(self).keys()
        return DataOptions(**{name: getattr(self, name) for name in shared})


def as_entries(classifiers: Any) -> list[Any]:
    """A list of families, from a list, one family, or names with commas between."""
    if isinstance(classifiers, str):
        return [name.strip() for name in classifiers.split(",") if name.strip()]
    return list(classifiers) if isinstance(classifiers, list | tuple) else [classifiers]


def check_count(name: str, value: Any, least: int) -> None:
    if value is not None and not (hasattr(value, "__index__") and least <= value < 2**31):
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")


def parse_seconds(value: Any, name: str = "budget") -> float:
    """Seconds from a number, a timedelta, or text such as 90s, 5m or 1.5h."""
    amount = value.total_seconds() if hasattr(value, "total_seconds") else value
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*", str(amount).lower())
    if match is None or match[2] not in UNITS or not 0 < float(match[1]) < math.inf:
        raise InputError(
            f"The {name} must be a time above 0, such as 30s, 5m or 1h, not {value!r}."
        )
    return float(match[1]) * UNITS[match[2]]
