"""A stored `compare`, as Python users see it. It is read from the journal."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.archive import Archive
from bakeoff.comparison.gathering import gather
from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.results import Results
from bakeoff.comparison.statistics import Statistics
from bakeoff.data.spreadsheet import write_csv
from bakeoff.errors import InputError, did_you_mean
from bakeoff.records.atomic import replacing
from bakeoff.records.store import StudyFolder


class Comparison:
    def __init__(self, folder: StudyFolder, ledger: Ledger | None = None) -> None:
        self.folder, self.name = folder, folder.name
        self.record_notes: list[str] = []
        """What went wrong with MLflow in the run that returned this."""
        self._ledger, self._archive = ledger or Ledger(folder), Archive(folder)

    @property
    def recorded_state(self) -> str:
        """finished, interrupted or failed; or unfinished, if it is running or was killed."""
        return self._ledger.state

    @cached_property
    def results(self) -> Results:
        if not self._ledger.start:
            raise InputError(f"The comparison has no result yet. Run `bakeoff resume {self.name}`.")
        return gather(self._ledger)

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(self.results)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `bakeoff compare --json` prints."""
        facts = {name: vars(each) for name, each in self.results.datasets.items()}
        about = {"protocol": self.results.protocol, "datasets": facts, "warnings": self.warnings}
        report = str(self.report) if self.recorded_state == "finished" else None
        return {"name": self.name, "report": report} | self.statistics.to_json() | about

    @property
    def scores(self) -> pd.DataFrame:
        """For each table and family: the mean and standard deviation of every metric and time."""
        return self.statistics.scores

    @property
    def split_scores(self) -> pd.DataFrame:
        """The same for each split, with the parameters that were chosen for it."""
        return self.statistics.splits

    @property
    def ranks(self) -> dict[str, float]:
        return self.statistics.ranks

    @property
    def tests(self) -> dict[str, Any]:
        return self.summary["tests"]

    @property
    def verdict(self) -> str:
        return " ".join(self.statistics.verdict)

    @property
    def failures(self) -> list[dict[str, str]]:
        return self.summary["failures"]

    @property
    def warnings(self) -> list[str]:
        return [*self.results.notes, *self.record_notes]

    @property
    def report(self) -> Path:
        return self.folder.report

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """What the folder's tables/ holds, by name."""
        from bakeoff.comparison.tables import tables

        return {name: table.frame for name, table in tables(self.statistics).items()}

    def splits(self, dataset: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """A table's (train, test) row positions, from 0. scikit-learn takes them as `cv`."""
        rows = self._positions(dataset)
        return [(rows[fold.train], rows[fold.test]) for fold in self._archive.folds(dataset)]

    def predictions(self, dataset: str) -> pd.DataFrame:
        """Each family's prediction and probabilities for each test row of each split."""
        return pd.concat(self._predictions(dataset), ignore_index=True)

    def export(self, folder: str | PathLike[str]) -> list[Path]:
        """Write NAME.splits.csv and NAME.predictions.csv for each table."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        written: list[Path] = []
        for name in self._ledger.tables:
            stem = "".join(c if c.isalnum() or c in "-_." else "_" for c in name)
            while Path(folder, f"{stem}.splits.csv") in written:
                stem += "_"
            for kind, frames in (("splits", self._sides), ("predictions", self._predictions)):
                written.append(Path(folder, f"{stem}.{kind}.csv"))
                with replacing(written[-1], durable=False) as draft, draft.open("wb") as file:
                    for index, frame in enumerate(frames(name)):
                        write_csv(frame, file, header=index == 0)
        return written

    def save_pictures(self, folder: str | PathLike[str], format: str = "png") -> list[Path]:
        """Write every picture as png, svg or pdf."""
        from bakeoff.report.comparison import save_pictures

        return save_pictures(self.results, Path(folder), format)

    def extend(
        self,
        data: Any = (),
        classifiers: Any = (),
        *,
        redo: Sequence[str] | str = (),
        **options: Any,
    ) -> "Comparison":
        """Add tables or families, or run the families in `redo` afresh. The rest is not rerun.

        `options` are those of `compare` that describe the new tables or the workers.
        """
        from bakeoff.comparison.api import run_extend

        return run_extend(self.name, data, classifiers, redo, options)

    def __repr__(self) -> str:
        finished = self.recorded_state == "finished"
        return f"<Comparison {self.name}: {self.verdict if finished else self.recorded_state}>"

    def _repr_html_(self) -> str:
        from bakeoff.report.comparison import as_html

        return as_html(self.results, self.name)

    def _positions(self, dataset: str) -> np.ndarray:
        if dataset not in self._ledger.tables:
            hint = did_you_mean(dataset, self._ledger.tables)
            raise InputError(f"The comparison has no table called {dataset!r}.{hint}")
        return self._archive.column(dataset, "positions")

    def _sides(self, dataset: str) -> Iterator[pd.DataFrame]:
        for split, sides in enumerate(self.splits(dataset)):
            for side, rows in zip(("train", "test"), sides, strict=True):
                yield pd.DataFrame({"split": split, "row": rows, "side": side})

    def _predictions(self, dataset: str) -> Iterator[pd.DataFrame]:
        archive, positions = self._archive, self._positions(dataset)
        classes = np.array(self._ledger.tables[dataset]["classes"])
        y, folds = archive.column(dataset, "y"), archive.folds(dataset)
        for pair in (pair for pair in self.results.confusions if pair[0] == dataset):
            for split, fold in enumerate(folds):
                columns = {"classifier": pair[1], "split": split, "row": positions[fold.test]}
                columns["label"] = classes[y[fold.test]]
                columns["prediction"] = classes[archive.predictions(pair, split, "predicted")]
                chances = archive.predictions(pair, split, "probabilities").T
                columns |= {f"p_{c}": each for c, each in zip(classes, chances, strict=True)}
                yield pd.DataFrame(columns)
