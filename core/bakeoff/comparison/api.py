"""`bakeoff.compare`. It starts the workers before importing anything heavy."""

import time as clock
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.settings import Settings
from bakeoff.errors import InputError
from bakeoff.records import journal, store
from bakeoff.study.api import assemble
from bakeoff.study.settings import check_count

if TYPE_CHECKING:
    from bakeoff.comparison.comparison import Comparison


def compare(
    data: Any,
    target: str | int | Sequence[str] | None = None,
    *,
    classifiers: Any = None,
    metric: Any = "accuracy",
    trials: int | None = None,
    folds: int | None = None,
    repeats: int = 1,
    holdout: float | None = None,
    inner_folds: int = 3,
    scaling: bool = False,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    reading: Mapping[str, Any] | None = None,
    positive: Any = None,
    scatter: Sequence[str] = (),
    allow_unavailable: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    memory: float | None = None,
    fit_limit: float | str | None = None,
    scheduler: str | None = None,
    name: str | None = None,
    record: bool = True,
    progress: bool | None = None,
) -> "Comparison":
    """Tune and score families on tables, all on the same splits.

    data: a path or DataFrame, a list of them, or a dict of them by name. A table with options of
        its own is a dict such as {"path": "a.csv", "target": "y", "drop": ["id"]}.
    target: the label column, or a list of which each table has one.
    classifiers: names, `Classifier`s, `Variant`s or scikit-learn estimators; by default all.
    metric: what is tuned, ranked and tested: one of the seven names, or a scikit-learn scorer.
    trials: for each family on each split; by default 10. With 1, each runs with its defaults.
    folds, repeats: the outer splits; by default 10 folds, once.
    holdout: in place of folds, the share of the rows that each of the `repeats` tests on.
    inner_folds: the folds of the training rows on which a trial is scored.
    scaling: also fit on a half of the training rows, a quarter and so on. `trials` defaults to 1.
    scatter: two numeric columns to draw against each other by class.
    allow_unavailable: list a named family that is not installed as that, and run the others.

    The other arguments are those of `bakeoff.tune`.
    """
    options = dict(locals())
    del options["data"], options["progress"]
    return run_compare(data, Settings.of(**options), progress)


def run_compare(
    data: Any,
    settings: Settings,
    progress: bool | None = None,
    stem: str | None = None,
    notes: Sequence[str] = (),
) -> "Comparison":
    """`stem` starts the name of a comparison that was given none."""
    serving = settings.jobs, settings.scheduler, settings.memory, settings.record
    with assemble(clock.perf_counter(), *serving, progress) as crew:
        from bakeoff.comparison.opening import begin

        return begin(data, settings, crew, stem, notes)


def run_extend(
    name: str, data: Any, classifiers: Any, redo: Any, options: Mapping[str, Any]
) -> "Comparison":
    given = {key: value for key, value in options.items() if value is not None}
    folder = store.find_study(name)
    with folder.locked():
        events = journal.read(folder.journal)
        if events[0]["kind"] != "compare":
            raise InputError(f"{name!r} is no comparison. `bakeoff resume` gives it more time.")
        ledger = Ledger(folder, events)
        check_count("jobs", given.get("jobs"), 0)
        jobs, memory = (given.pop(key, ledger.stored_settings[key]) for key in ("jobs", "memory"))
        serving = jobs, given.pop("scheduler", None), memory, ledger.settings.record
        with assemble(clock.perf_counter(), *serving, given.pop("progress", None)) as crew:
            from bakeoff.comparison.opening import extend

            return extend(ledger, data, classifiers or (), redo or (), given, crew)
