"""Feeds the workers from many cells at once, and records what comes back."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from bakeoff.comparison import nesting
from bakeoff.comparison.archive import Archive
from bakeoff.comparison.cell import Cell, CellFailed, Ground
from bakeoff.comparison.ledger import Key, Ledger, Pair
from bakeoff.comparison.outer_splits import sampled
from bakeoff.comparison.progress import Progress
from bakeoff.comparison.subjects import Subject
from bakeoff.comparison.versions import code_digest
from bakeoff.search.lineup import Family
from bakeoff.search.trial import Trial
from bakeoff.workers.executor import Executor
from bakeoff.workers.job import Result, Table

STRIKES = 2
"""A family that loses its worker on this many tables, and has scored on none, is dropped."""


class Running:
    def __init__(
        self,
        ledger: Ledger,
        subjects: Mapping[str, Subject],
        families: Mapping[str, Family],
        executor: Executor,
    ) -> None:
        self._ledger, self._subjects, self._families = ledger, subjects, families
        self._executor, self._archive = executor, Archive(ledger.folder)
        self._pairs = [(name, label) for name in subjects for label in families]
        self._left = Counter({pair: len(ledger.missing(pair)) for pair in self._pairs})
        rows = {name: len(subject.dataset.rows) for name, subject in subjects.items()}
        self._progress = Progress(self._left, rows)
        self._upcoming = self._in_order()
        self._cells: dict[Key, Cell] = {}
        self._strikes: Counter[str] = Counter()

    def run(self, signals: list[int], progress: bool | None) -> None:
        with self._progress.shown(progress) as show:
            while not signals and self._feed():
                for result in self._executor.results(timeout=0.1):
                    self._take(result)
                show()

    def _in_order(self) -> Iterator[tuple[Key, Ground]]:
        """Split by split, so that the families share the folds that a worker has prepared."""
        settings = self._ledger.settings
        for name, subject in self._subjects.items():
            table = Table.of(subject.dataset)
            self._executor.share(table)
            keys = {key for label in self._families for key in self._ledger.missing((name, label))}
            for split, whole in enumerate(self._archive.folds(name)):
                for size in (*self._ledger.tables[name]["samples"][split], None):
                    fold = sampled(whole, table.rows.y, size, settings.seed) if size else whole
                    ground = Ground(table, fold, subject.objective, settings)
                    wanted = (Key(name, label, split, size) for label in self._families)
                    yield from ((key, ground) for key in wanted if key in keys)

    def _feed(self) -> bool:
        """Whether any work is left. Cells that are under way go first, so that few are open."""
        executor = self._executor
        # Jobs queue up, so that no worker waits while a result is scored.
        while executor.waiting < 3 * executor.workers + 2:
            if not any(map(self._ask, list(self._cells.values()))) and not self._open_next():
                break
        return bool(self._cells)

    def _ask(self, cell: Cell) -> bool:
        jobs = []
        with self._guarded(cell.key):
            jobs = cell.ask() if cell.key in self._cells else []
        for job in jobs:
            self._executor.submit(job)
        return bool(jobs)

    def _open_next(self) -> bool:
        for key, ground in self._upcoming:
            if key.pair in self._ledger.failures:
                continue
            nesting.record_pair(self._ledger, key.pair)
            earlier = [Trial.from_json(each) for each in self._ledger.trials.get(key, ())]
            with self._guarded(key):
                self._cells[key] = Cell(key, ground, self._families[key.classifier], earlier)
            return True
        return False

    def _take(self, result: Result) -> None:
        if result.killed:
            self._refuse_edited_code()
        if (cell := self._cells.get(result.key[0][0])) is None:
            return
        with self._guarded(cell.key):
            if trial := cell.tell(result):
                nesting.record_trial(self._ledger, cell.key, trial)
                if trial.failed:
                    self._executor.cancel(lambda job: job.key[:2] == result.key[:2])
        if outcome := cell.outcome:
            key = self._cells.pop(cell.key).key
            if key.sample is None:
                rows = outcome.predicted, outcome.probabilities
                self._archive.save_predictions(key.pair, key.split, *rows)
            self._ledger.append("score", **key._asdict(), **outcome.record)
            self._count(key, cell.seconds)

    def _count(self, key: Key, seconds: float) -> None:
        self._progress.finished(key, seconds)
        self._left[key.pair] -= 1
        if not self._left[key.pair]:
            nesting.record_pair(self._ledger, key.pair)

    @contextmanager
    def _guarded(self, key: Key) -> Iterator[None]:
        """A mean over only the splits that went well would flatter, so one failure voids all."""
        try:
            yield
        except CellFailed as failed:
            if key.sample and not failed.killed:
                self._skip_sample(key, str(failed))
                return
            label = key.classifier
            self._fail(key.pair, str(failed))
            self._strikes[label] += failed.killed
            scored = any(self._ledger.scores[name, label] for name in self._ledger.tables)
            if self._strikes[label] >= STRIKES and not scored:
                self._drop(label, f"dropped after failing on {STRIKES} tables: {failed}")

    def _skip_sample(self, key: Key, reason: str) -> None:
        """A family may need more rows than a small sample has. Its curve then starts later."""
        self._cells.pop(key, None)
        self._ledger.append("score", **key._asdict(), reason=reason)
        self._count(key, 0)

    def _fail(self, pair: Pair, reason: str) -> None:
        self._ledger.append("failure", dataset=pair[0], classifier=pair[1], reason=reason)
        nesting.record_pair(self._ledger, pair)
        self._cells = {key: cell for key, cell in self._cells.items() if key.pair != pair}
        self._executor.cancel(lambda job: job.key[0][0].pair == pair)
        self._progress.abandoned(pair)
        self._left[pair] = 0

    def _drop(self, label: str, reason: str) -> None:
        for pair in self._pairs:
            if pair[1] == label and self._left[pair]:
                self._fail(pair, reason)

    def _refuse_edited_code(self) -> None:
        """The worker that replaces a lost one imports each plugin as it is on disk by then."""
        for label, family in self._families.items():
            if code_digest(family) != self._ledger.code[label]:
                self._drop(label, "its code was edited while the comparison ran")
