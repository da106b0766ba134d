"""One run of a `tune`: feeds the workers from the search until the budget is nearly spent."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from bakeoff.cli.progress import tuning_progress
from bakeoff.data.dataset import Dataset
from bakeoff.errors import BakeoffError
from bakeoff.records.journal import Event, Journal
from bakeoff.records.store import StudyFolder
from bakeoff.scoring.objective import Objective
from bakeoff.search.layout import choose_layout
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment
from bakeoff.search.sampler import recorded_distributions
from bakeoff.search.search import Rules, Search
from bakeoff.search.trial import INTERRUPTED, OUT_OF_TIME, Trial
from bakeoff.study import provenance
from bakeoff.study.api import Crew
from bakeoff.study.coverage import require_learnable
from bakeoff.study.finishing import Finish
from bakeoff.study.interrupts import interruptible
from bakeoff.study.last_fits import LAST, LastFits
from bakeoff.study.latest import LatestRows
from bakeoff.study.settings import Settings
from bakeoff.study.stash import Stash
from bakeoff.study.study import Study
from bakeoff.workers.job import Job, Result, Table


@dataclass(frozen=True)
class Inputs:
    dataset: Dataset
    test: Dataset | None
    families: list[Family]
    objective: Objective


class Tuning:
    def __init__(
        self, folder: StudyFolder, past: list[Event], inputs: Inputs, settings: Settings, crew: Crew
    ) -> None:
        self._folder, self._inputs, self._settings, self._crew = folder, inputs, settings, crew
        self._executor = crew.executor
        self._journal, self._stash = Journal(folder.journal), Stash(folder.path)
        self._notes: list[str] = []
        self._search = self._open_search(past)
        self._latest = LatestRows(inputs.dataset, self._search)
        self._last = LastFits(self._search)
        self._finish = Finish(folder, inputs, settings, self._search, self._stash, self._last, crew)
        self._end = crew.started + (settings.budget or math.inf)

    def run(self) -> Study:
        with interruptible() as signals, threadpool_limits(1):
            try:
                self._announce()
                self._drive(signals)
                self._conclude(interrupted=bool(signals))
            except BaseException as error:
                with suppress(OSError):
                    # Opening it afresh drops a line that a full disk has torn.
                    Journal(self._folder.journal).append("end", state="failed", reason=str(error))
                    close_records(self._folder, self._crew)
                if isinstance(error, OSError):
                    raise BakeoffError(cannot_write(self._folder, error)) from error
                raise
            return Study(self._folder, self._finish.guests, close_records(self._folder, self._crew))

    def _open_search(self, past: list[Event]) -> Search:
        settings, families, stash = self._settings, self._inputs.families, self._stash
        table = Table.of(self._inputs.dataset)
        self._executor.share(table)
        layout = stash.load_layout(table, settings.seed)
        if layout is None:
            worker_seconds = settings.budget and settings.budget * self._executor.workers
            layout = choose_layout(table, settings.seed, worker_seconds, settings.folds)
            require_learnable(layout)
            stash.save_layout(layout)
        trials = settings.trials
        if trials and settings.classifiers and trials < len(families):
            trials = len(families)
            self._notes.append(f"{trials} trials ran, so that each family that was named has one.")
        rules = Rules(trials, settings.budget is not None, fit_limit=settings.fit_limit)
        search = Search(layout, families, self._inputs.objective, rules)
        earlier = [Trial.from_json(event) for event in past if event["event"] == "trial"]
        search.restore(earlier, stash.load(earlier, layout))
        return search

    def _announce(self) -> None:
        families, objective = self._inputs.families, self._inputs.objective
        self._journal.append(
            "start",
            budget=self._settings.budget,
            trials=self._search.rules.trials,
            metric=objective.name,
            greater_is_better=objective.greater_is_better,
            validation=self._search.layout.describe(),
            data=provenance.describe_data(self._inputs.dataset),
            versions=provenance.versions(families),
            plugins=provenance.plugin_code(families),
            spaces={family.label: recorded_distributions(family) for family in families},
        )
        if self._crew.recorder:
            self._crew.recorder.follow(self._folder)

    def _drive(self, signals: list[int]) -> None:
        search, executor = self._search, self._executor
        with tuning_progress(search, self._settings.budget, self._crew) as show:
            while not signals:
                left = self._end - self._finish.reserve() - time.perf_counter()
                # With no model yet, the study waits for one, unless a fit has hung.
                has_model = self._has_model(or_baseline=False)
                if left <= 0 and (has_model or any(trial.killed for trial in search.trials)):
                    break
                executor.deadline = time.perf_counter() + left if 0 < left < math.inf else None
                if left > 0 or search.idle:
                    self._feed(left if has_model else max(left, 1.0))
                if search.idle and not self._latest.pending and not self._last.pending:
                    break
                for result in executor.results(timeout=min(0.1, left) if left > 0 else 0.1):
                    self._take(result)
                show()
        for trial in search.stop(INTERRUPTED if signals else OUT_OF_TIME):
            self._journal.append("trial", **trial.to_json())
        executor.abandon()

    def _feed(self, left: float) -> None:
        search, executor, last = self._search, self._executor, self._last
        workers, has_folds = max(executor.workers, 1), len(search.layout.folds) > 1
        # A job that is under way needs less than its whole time.
        if dropped := search.give_up(1.3 * (left + 0.1) * workers):
            executor.cancel(lambda job: job.key[0] == search.name and job.key[1] in dropped)
        # Short jobs queue up, so that no worker waits while a trial is scored, though not ahead of
        # those that wait for an engine. A long one is planned only when it can start.
        queued = 1 if search.schedule.loading else 2 * workers + 2
        depth = workers + queued * has_folds
        while (has_room := executor.waiting + executor.running < depth) or has_folds:
            ahead = (search.backlog() + sum(last.pending.values())) / workers if has_folds else 0
            budget = self._settings.budget
            moment = Moment(budget, left - ahead, workers) if budget else None
            jobs = last.ask(moment, left) or (self._ask(moment, left) if has_room else [])
            if not jobs:
                return
            for job in jobs:
                executor.submit(job, first=job.key[0] == LAST)

    def _ask(self, moment: Moment | None, left: float) -> list[Job]:
        search = self._search
        jobs = search.ask(moment)
        if not jobs and search.idle:
            search.settle()
            jobs = self._last.ask(moment, left, now=True)
        if not jobs and search.idle or (moment and moment.left < moment.budget / 2):
            jobs += self._latest.ask(moment)
        return jobs

    def _take(self, result: Result) -> None:
        search = self._search
        if self._latest.tell(result) or self._last.tell(result):
            return
        if (ended := search.tell(result)) is None:
            return
        if ended.trial.failed:
            self._executor.cancel(lambda job: job.key[:2] == result.key[:2])
        # In this order, a trial that the journal lists never lacks a model that it should have.
        self._stash.hold(search.held(), ended.blobs)
        self._journal.append("trial", **ended.trial.to_json())
        self._stash.release(search.held())

    def _has_model(self, or_baseline: bool) -> bool:
        """A baseline can count only if the user named it."""
        standings = self._search.schedule.standings
        families = (standings[each.trial.family].family for each in self._search.held().values())
        return any(not f.classifier.baseline or (or_baseline and f.named) for f in families)

    def _conclude(self, interrupted: bool) -> None:
        if not self._has_model(or_baseline=True):
            raise BakeoffError(self._finish.why_no_model(interrupted))
        self._stash.release(self._search.held())
        summary = self._finish.run(self._notes + self._latest.notes(), interrupted)
        self._journal.append("result", **summary, latest=self._latest.outcome)
        self._finish.write_documents()
        self._journal.append("end", state="interrupted" if interrupted else "finished")
        self._journal.sync()


def close_records(folder: StudyFolder, crew: Crew) -> list[str]:
    """Wait for MLflow to catch up with the journal. Returns what the user should know of that."""
    return crew.recorder.finish(folder) if crew.recorder else []


def cannot_write(folder: StudyFolder, error: OSError) -> str:
    return (
        f"Cannot write {error.filename or folder.path}: {error.strerror or error}.\n"
        f"No finished trial is lost. Once that is mended, run `bakeoff resume {folder.name}`."
    )
