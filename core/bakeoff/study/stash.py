"""A study's folds and candidates on disk, so that memory stays small and a crash loses none."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from bakeoff.model.pipeline import Pipeline
from bakeoff.records.atomic import replacing
from bakeoff.search.candidates import Candidate, assess
from bakeoff.search.layout import Layout
from bakeoff.search.trial import Trial
from bakeoff.workers.job import Fold, Table


class Stash(Mapping[str, bytes]):
    """As a mapping, it gives the blobs by name."""

    def __init__(self, study: Path) -> None:
        self._folds = study / "folds.npz"
        self._candidates, self._blobs = study / "candidates", study / "blobs"
        self._stored: dict[int, Candidate] = {}
        for folder in (self._candidates, self._blobs):
            folder.mkdir(exist_ok=True)

    def __getitem__(self, name: str) -> bytes:
        return (self._blobs / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return (path.name for path in self._blobs.iterdir())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def size(self, names: Iterable[str]) -> int:
        return sum((self._blobs / name).stat().st_size for name in names)

    def save_layout(self, layout: Layout) -> None:
        bits = [half for fold in layout.folds for half in (fold.train_bits, fold.test_bits)]
        with replacing(self._folds, durable=False) as draft, draft.open("wb") as file:
            np.savez(file, *(np.frombuffer(half, np.uint8) for half in bits))

    def load_layout(self, table: Table, seed: int) -> Layout | None:
        if not self._folds.exists():
            return None
        with np.load(self._folds) as stored:
            bits = [stored[f"arr_{index}"].tobytes() for index in range(len(stored))]
        return Layout(table, tuple(map(Fold, bits[::2], bits[1::2])), seed)

    def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        for name, blob in blobs.items():
            if not (self._blobs / name).exists():
                with replacing(self._blobs / name, durable=False) as draft:
                    draft.write_bytes(blob)

    def hold(self, held: dict[int, Candidate], blobs: Mapping[str, bytes]) -> None:
        """Write the candidates that are new or have changed, taking their blobs from `blobs`."""
        for number, candidate in held.items():
            if self._stored.get(number) is not candidate:
                self.put_blobs({name: blobs[name] for name in _blobs_of(candidate) & blobs.keys()})
                pipelines = json.dumps(candidate.pipelines, default=vars)
                with (
                    replacing(self._path(number), durable=False) as draft,
                    draft.open("wb") as file,
                ):
                    np.savez(file, raw=candidate.raw, pipelines=pipelines.encode())
                self._stored[number] = candidate

    def release(self, held: dict[int, Candidate]) -> None:
        """Delete every stored candidate but these."""
        if gone := [self._stored.pop(number) for number in self._stored.keys() - held.keys()]:
            for candidate in gone:
                self._path(candidate.trial.number).unlink()
            unneeded = set().union(*map(_blobs_of, gone)) - self._needed()
            for name in unneeded:
                (self._blobs / name).unlink(missing_ok=True)

    def load(self, trials: list[Trial], layout: Layout) -> dict[int, Candidate]:
        """The candidates of recorded trials. Whatever else a crash left behind is deleted."""
        for trial in (trial for trial in trials if self._path(trial.number).exists()):
            with np.load(self._path(trial.number)) as stored:
                raw, listed = stored["raw"], json.loads(stored["pipelines"].item())
            calibration, _, losses = assess(raw, layout)
            pipelines = tuple(map(Pipeline.from_json, listed))
            repeats = len(pipelines) // len(layout.folds)
            self._stored[trial.number] = Candidate(
                trial, raw, calibration, losses, pipelines, repeats
            )
        needed = self._needed() | {self._path(number).name for number in self._stored}
        for path in (*self._candidates.iterdir(), *self._blobs.iterdir()):
            if path.name not in needed:
                path.unlink()
        return dict(self._stored)

    def _needed(self) -> set[str]:
        return set().union(*map(_blobs_of, self._stored.values()))

    def _path(self, number: int) -> Path:
        return self._candidates / f"{number}.npz"


def _blobs_of(candidate: Candidate) -> set[str]:
    return {name for pipeline in candidate.pipelines for name in pipeline.blobs}
