"""As a budget ends, fits the blend's members once more, with the rows that each fold left out."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from bakeoff.model.pipeline import Pipeline
from bakeoff.search.candidates import Candidate
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment
from bakeoff.search.schedule import MOST_REPEATS
from bakeoff.search.search import Search
from bakeoff.study.retraining import job_on_all_rows
from bakeoff.workers.job import Job, Result

KIND = "last"
MOST_SHARE = 0.2
"""Of the budget."""
MARGIN = 0.5
"""Seconds, since the trials ahead may overrun."""
LEEWAY = 1.3
"""How much longer than expected a fit may take."""


class LastFits:
    """They are scored on nothing, and inform no choice."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._asked: Counter[int] = Counter()
        self._fitted: dict[int, list[Pipeline]] = defaultdict(list)
        self.pending: dict[tuple[Any, ...], float] = {}
        """The expected seconds of those under way."""
        self.blobs: dict[str, bytes] = {}

    def ask(self, moment: Moment | None, now: bool = False) -> list[Job]:
        """The next that is due: when only their own time is left, or `now`."""
        layout, members = self._search.layout, self._search.schedule.members
        # A study by time retrains its members in any case.
        if moment is None or layout.table.rows.times is not None:
            return []
        wanted = [
            member for member, _ in sorted(members, key=lambda m: -m[1]) if self._owed(member)
        ]
        needed = sum(self._owed(m) * self._seconds(m) for m in wanted) / moment.workers
        needed = max([needed, *map(self._seconds, wanted)])
        due = min(LEEWAY * needed, MOST_SHARE * moment.budget) + MARGIN
        member = next((m for m in wanted if LEEWAY * self._seconds(m) < moment.left), None)
        if member is None or not (now or moment.left < due):
            return []
        trial = member.trial
        self._asked[trial.number] += 1
        key, family = (KIND, trial.number, self._asked[trial.number]), self._family(member)
        self.pending[key] = self._seconds(member)
        job = job_on_all_rows(
            key, family, trial.config, member.pipelines, layout.table, layout.seed
        )
        seconds = self.pending[key] if trial.cut_short else moment.left
        return [replace(job, seconds=seconds, variation=MOST_REPEATS + key[2])]

    def tell(self, result: Result) -> bool:
        """Whether the result was one of these."""
        if self.pending.pop(result.key, None) is None:
            return False
        before = self._search.held().get(result.key[1])
        if before and result.pipeline and (before.trial.cut_short or not result.cut_short):
            self._fitted[before.trial.number].append(result.pipeline)
            self.blobs |= result.blobs
        return True

    def pipelines(self, member: Candidate) -> tuple[Pipeline, ...]:
        """A steady family's last fits replace the others, if there is one for each repeat, as
        the calibration expects. Otherwise they join them."""
        last = tuple(self._fitted[member.trial.number])
        enough = len(last) >= member.repeats and self._family(member).classifier.steady
        return last if enough else last + member.pipelines

    def _owed(self, member: Candidate) -> int:
        # Where fits differ much, one more adds little to the mean of several.
        averaged = not self._family(member).classifier.steady and len(member.pipelines) > 1
        if averaged or member.trial.max_rows:
            return 0
        return max(member.repeats - self._asked[member.trial.number], 0)

    def _family(self, member: Candidate) -> Family:
        return self._search.schedule.standings[member.trial.family].family

    def _seconds(self, member: Candidate) -> float:
        layout = self._search.layout
        return member.trial.fold_seconds * (len(layout.table.rows) / layout.task.rows) ** 1.3
