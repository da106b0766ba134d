"""`bakeoff.tune` and `bakeoff.resume`. They start the workers before importing anything heavy."""

import sys
import threading
import time as clock
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from bakeoff.records import journal, store
from bakeoff.study.settings import Settings
from bakeoff.workers.executor import Executor
from bakeoff.workers.local import open_executor

if TYPE_CHECKING:
    from bakeoff.records.recorder import Recorder
    from bakeoff.study.study import Study


@dataclass(frozen=True)
class Crew:
    """The processes that serve one run of a study."""

    executor: Executor
    recorder: "Recorder | None"
    started: float
    """When the budget began, on `time.perf_counter`."""
    progress: bool | None = None


@contextmanager
def assemble(
    started: float,
    jobs: int | None = None,
    scheduler: str | None = None,
    memory: float | None = None,
    record: bool = True,
    progress: bool | None = None,
) -> Iterator[Crew]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # Some of a plugin's code runs in this process, and what it prints is no result.
            stack.enter_context(redirect_stdout(sys.stderr))
        executor, recorder = stack.enter_context(open_executor(jobs, scheduler, memory)), None
        if record:
            from bakeoff.records.recorder import Recorder

            recorder = stack.enter_context(Recorder())
        yield Crew(executor, recorder, started, progress)


def tune(
    data: Any,
    target: str | int | None = None,
    *,
    budget: float | str | None = None,
    trials: int | None = None,
    metric: Any = "log_loss",
    classifiers: Any = None,
    test: Any = None,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    reading: Mapping[str, Any] | None = None,
    positive: Any = None,
    cost: str | tuple[float, float] | None = None,
    min_recall: float | None = None,
    folds: int | None = None,
    hold_rows: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    memory: float | None = None,
    fit_limit: float | str | None = None,
    scheduler: str | None = None,
    name: str | None = None,
    out: str | PathLike[str] | None = None,
    record: bool = True,
    progress: bool | None = None,
) -> "Study":
    """Find the best model for one table: a path, a URL or a DataFrame.

    budget: seconds for the whole call, or text such as "5m". The default is 60, unless `trials`
        is given. With `trials` alone, a seed gives the same result on any number of `jobs`.
    metric: one of the seven names, or a scikit-learn scorer.
    classifiers: names, `Classifier`s, `Variant`s or scikit-learn estimators; by default all.
    test: a labelled table that is scored once, after every choice is made.
    group, time, weight: columns that keep rows together, put them in order, and weight them.
    drop, keep, types: overrule the audit and the typing of columns.
    reading: loaders' options, such as {"sheet": "2024"} or {"decimal": ","}.
    positive, cost, min_recall: set the decision between two classes. `cost` is "FN:FP".
    folds: how many; 1 means one holdout. By default it follows the table's size and the budget.
    hold_rows: if False, leave out the families whose models contain training rows.
    jobs: worker processes; by default one a core. With 0, fits run in this process.
    memory: the gigabytes that all workers may take. fit_limit: the time that one fit may take.
    scheduler: the address of a Dask scheduler.
    name, out: the study's name, and a file for a copy of the model.
    record: if False, nothing goes to MLflow. progress: by default shown only in a terminal.
    """
    options = dict(locals())
    started = clock.perf_counter()
    del options["data"], options["progress"]
    return run_tune(data, Settings.of(**options), started, progress)


def run_tune(
    data: Any, settings: Settings, started: float, progress: bool | None, labels: Any = None
) -> "Study":
    serving = settings.jobs, settings.scheduler, settings.memory, settings.record
    with assemble(started, *serving, progress) as crew:
        from bakeoff.study.opening import begin

        return begin(data, labels, settings, crew)


def resume(
    name: str,
    budget: float | str | None = None,
    *,
    trials: int | None = None,
    data: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **again: Any,
) -> Any:
    """Continue a study that was stopped, or give a finished one more `budget` or `trials`.

    What a study cannot store must be given again: `data` if it was a DataFrame or needs a
    password, and likewise `test`, a scorer as `metric`, or `classifiers` that are no plugins.
    """
    more = {"budget": budget, "trials": trials, **again}
    return run_resume(name, data, more, clock.perf_counter(), jobs, scheduler, progress)


def run_resume(
    name: str,
    data: Any,
    more: dict[str, Any],
    started: float,
    jobs: int | None,
    scheduler: str | None,
    progress: bool | None,
) -> Any:
    folder = store.find_study(name)
    with folder.locked():
        for draft in folder.path.glob(".*.draft"):
            draft.unlink()
        events = journal.read(folder.journal)
        stored = events[0]["settings"]
        serving = stored["jobs"] if jobs is None else jobs, scheduler, stored.get("memory")
        with assemble(started, *serving, stored["record"], progress) as crew:
            if events[0]["kind"] == "compare":
                from bakeoff.comparison.opening import reopen
            else:
                from bakeoff.study.opening import reopen  # type: ignore[assignment]

            more = {key: value for key, value in more.items() if value is not None}
            return reopen(folder, events, data, more, crew)
