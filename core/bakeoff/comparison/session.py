"""One run of a comparison, from its first line in the journal to its report."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from threadpoolctl import threadpool_limits

from bakeoff.comparison import nesting
from bakeoff.comparison.archive import Archive
from bakeoff.comparison.comparison import Comparison
from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.outer_splits import outer_splits, sample_sizes, share_of_copies
from bakeoff.comparison.planning import Work
from bakeoff.comparison.running import Running
from bakeoff.comparison.subjects import Subject, about
from bakeoff.comparison.versions import code_digest
from bakeoff.contract.registry import installed
from bakeoff.errors import BakeoffError
from bakeoff.records.journal import Journal
from bakeoff.report.comparison import write_all
from bakeoff.study import provenance
from bakeoff.study.api import Crew
from bakeoff.study.interrupts import interruptible
from bakeoff.study.tuning import cannot_write, close_records
from bakeoff.studyfile.writing import write_comparison
from bakeoff.workers.job import Fold


def split_new(ledger: Ledger, work: Work) -> dict[str, list[Fold]]:
    """The splits of the tables that have none yet."""
    splits = {}
    for name in (name for name in work.subjects if name not in ledger.tables):
        with about(name):
            work.subjects[name].scatter()
            splits[name] = outer_splits(work.subjects[name].dataset, ledger.settings)
    return splits


class Session:
    def __init__(self, ledger: Ledger, work: Work, crew: Crew) -> None:
        self._ledger, self._work, self._crew = ledger, work, crew

    def run(self, splits: Mapping[str, list[Fold]]) -> Comparison:
        ledger, work, crew = self._ledger, self._work, self._crew
        with interruptible() as signals, threadpool_limits(1):
            try:
                for name, folds in splits.items():
                    self._store(work.subjects[name], folds)
                self._announce()
                running = Running(ledger, work.subjects, work.families, crew.executor)
                running.run(signals, crew.progress)
                crew.executor.close()
                comparison = self._conclude(interrupted=bool(signals))
            except BaseException as error:
                with suppress(OSError):
                    # Opening it afresh drops a line that a full disk has torn.
                    Journal(ledger.folder.journal).append("end", state="failed", reason=str(error))
                    close_records(ledger.folder, crew)
                if isinstance(error, OSError):
                    raise BakeoffError(cannot_write(ledger.folder, error)) from error
                raise
            comparison.record_notes += close_records(ledger.folder, crew)
            return comparison

    def deliver(self) -> Comparison:
        """With nothing to run, MLflow may still lack some of the records."""
        comparison = Comparison(self._ledger.folder, self._ledger)
        known = comparison.warnings
        comparison.record_notes += [note for note in self._work.notes if note not in known]
        comparison.record_notes += close_records(self._ledger.folder, self._crew)
        return comparison

    def _store(self, subject: Subject, folds: list[Fold]) -> None:
        dataset, settings, scatter = subject.dataset, self._ledger.settings, subject.scatter()
        rows, used = dataset.rows, [column for column in dataset.schema.columns if column.used]
        positions = np.arange(len(rows)) if dataset.positions is None else dataset.positions
        columns = {"y": rows.y, "positions": positions, "scatter": np.array([*scatter.values()])}
        Archive(self._ledger.folder).save_table(subject.name, folds, **columns)
        copies, notes = share_of_copies(dataset, folds), [*dataset.notes, *dataset.findings]
        if settings.holdout and copies:
            tested = np.mean([len(fold.test) for fold in folds])
            notes.append(
                f"On average {copies * tested:,.1f} of the {tested:,.0f} test rows ({copies:.1%}) "
                "have a copy in training."
            )
        self._ledger.append(
            "table",
            name=subject.name,
            fingerprint=dataset.fingerprint,
            rows=len(rows),
            target=dataset.schema.target,
            classes=dataset.schema.classes,
            class_counts=dataset.class_counts,
            kinds=Counter(column.kind for column in used),
            blanks=sum(column.missing for column in used) / (len(used) * len(rows)),
            copies=copies,
            samples=[
                sample_sizes(fold, rows.classes) if settings.scaling else [] for fold in folds
            ],
            scatter=list(scatter),
            notes=notes,
        )

    def _announce(self) -> None:
        ledger, work = self._ledger, self._work
        subject = next(iter(work.subjects.values()), None)
        ledger.append(
            "start",
            metric=subject.objective.name if subject else ledger.start["metric"],
            greater_is_better=(
                subject.objective.greater_is_better
                if subject
                else ledger.start["greater_is_better"]
            ),
            validation=ledger.settings.protocol(),
            versions=provenance.versions(list(work.families.values())),
            code={label: code_digest(family) for label, family in work.families.items()},
            unavailable=work.unavailable,
            notes=[*work.notes, *installed().problems],
        )
        write_comparison(ledger)
        if self._crew.recorder:
            self._crew.recorder.follow(ledger.folder)

    def _conclude(self, interrupted: bool) -> Comparison:
        ledger = self._ledger
        for pair in ledger.pairs():
            if not ledger.is_open(pair):
                nesting.record_pair(ledger, pair)
        comparison = Comparison(ledger.folder, ledger)
        comparison.record_notes += self._crew.executor.notes
        if interrupted:
            comparison.record_notes.append(
                f"The comparison was interrupted. `bakeoff resume {comparison.name}` continues it."
            )
        elif comparison.results.splits.empty:
            reasons = {f"  {f.classifier}: {f.reason}": None for f in comparison.results.failures}
            raise BakeoffError("\n".join(["No classifier finished on any table.", *reasons]))
        else:
            self._publish(comparison)
        ledger.append("end", state="interrupted" if interrupted else "finished")
        ledger.sync()
        return comparison

    def _publish(self, comparison: Comparison) -> None:
        ledger, found = self._ledger, comparison.statistics
        artifacts = write_all(comparison.results, comparison.name, ledger.folder.path)
        metrics = {f"rank.{label}": rank for label, rank in found.ranks.items()}
        metrics |= {"friedman_p": found.friedman[1]} if found.friedman else {}
        executor = self._crew.executor
        usage = {"busy_seconds": executor.busy_seconds, "workers": executor.workers}
        ledger.append("result", metrics=metrics, artifacts=artifacts, **usage)
