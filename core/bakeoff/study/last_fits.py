"""As a budget ends, fits the blend's members once more, with the rows that each fold left out."""

from dataclasses import replace

from bakeoff.model.pipeline import Pipeline
from bakeoff.search.candidates import Candidate
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment
from bakeoff.search.schedule import MOST_REPEATS
from bakeoff.search.search import Search
from bakeoff.study.retraining import job_on_all_rows
from bakeoff.workers.job import Job, Result

LAST = "last"
MOST_SHARE = 0.2
"""Of the budget."""
MARGIN_SECONDS, MARGIN_SHARE = 0.3, 0.04
"""The trials ahead may overrun."""
LEEWAY = 1.3
"""How much longer than expected a fit may take."""


class LastFits:
    """They are scored on nothing, and inform no choice."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._fitted: dict[int, Pipeline | None] = {}
        """For each trial that has been asked for."""
        self.pending: dict[int, float] = {}
        """The expected seconds of those under way."""
        self.blobs: dict[str, bytes] = {}

    def ask(self, moment: Moment | None, left: float, now: bool = False) -> list[Job]:
        """The next that is due: when only their own time is left, or `now`.

        They go ahead of the waiting jobs, and so have all of the seconds that are `left`.
        """
        layout, members = self._search.layout, self._search.schedule.members
        # A study by time retrains its members in any case.
        if moment is None or layout.table.rows.times is not None:
            return []
        wanted = [m for m, _ in sorted(members, key=lambda each: -each[1]) if self._gains(m)]
        costs = [self._seconds(member) for member in wanted]
        needed = min(
            LEEWAY * max([sum(costs) / moment.workers, *costs]), MOST_SHARE * moment.budget
        )
        due = now or moment.left < needed + MARGIN_SECONDS + MARGIN_SHARE * moment.budget
        member = next((m for m in wanted if LEEWAY * self._seconds(m) < left), None)
        if member is None or not due:
            return []
        trial, family = member.trial, self._family(member)
        self._fitted[trial.number], self.pending[trial.number] = None, self._seconds(member)
        key = LAST, trial.number, 0
        job = job_on_all_rows(
            key, family, trial.config, member.pipelines, layout.table, layout.seed
        )
        seconds = self._seconds(member) if trial.cut_short else left
        limit = self._search.rules.fit_limit or 10 + 5 * self._seconds(member)
        return [replace(job, seconds=seconds, limit=limit, variation=MOST_REPEATS)]

    def tell(self, result: Result) -> bool:
        """Whether the result was one of these."""
        if result.key[0] != LAST:
            return False
        del self.pending[number := result.key[1]]
        before = self._search.held().get(number)
        if before and (before.trial.cut_short or not result.cut_short):
            self._fitted[number] = result.pipeline
            self.blobs |= result.blobs
        return True

    def pipelines(self, member: Candidate) -> tuple[Pipeline, ...]:
        """A steady family's last fit replaces the others. Any other's joins them."""
        if (last := self._fitted.get(member.trial.number)) is None:
            return member.pipelines
        return (last,) if self._family(member).classifier.steady else (last, *member.pipelines)

    def _gains(self, member: Candidate) -> bool:
        """Where fits differ much, one more adds little to those of several folds."""
        steady = self._family(member).classifier.steady and member.repeats == 1
        is_new = member.trial.number not in self._fitted and not member.trial.max_rows
        return is_new and (steady or len(self._search.layout.folds) == 1)

    def _family(self, member: Candidate) -> Family:
        return self._search.schedule.standings[member.trial.family].family

    def _seconds(self, member: Candidate) -> float:
        layout = self._search.layout
        return member.trial.fold_seconds * (len(layout.table.rows) / layout.task.rows) ** 1.3
