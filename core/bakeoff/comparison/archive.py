"""The rows' side of a stored comparison: each table's splits, and every prediction."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.comparison.ledger import Pair
from bakeoff.records.atomic import replacing
from bakeoff.records.store import StudyFolder
from bakeoff.workers.job import Fold


class Archive:
    """Write here first and to the journal second, so that all it names is stored."""

    def __init__(self, folder: StudyFolder) -> None:
        self._path = folder.path / "rows"

    def save_table(self, name: str, folds: list[Fold], **columns: np.ndarray) -> None:
        sides = {
            f"{side}{index}": np.frombuffer(bits, np.uint8)
            for index, fold in enumerate(folds)
            for side, bits in (("train", fold.train_bits), ("test", fold.test_bits))
        }
        self._save(self._file(name), columns | sides)

    def column(self, name: str, column: str) -> np.ndarray:
        with np.load(self._file(name)) as stored:
            return stored[column]

    def folds(self, name: str) -> list[Fold]:
        with np.load(self._file(name)) as stored:
            count = sum(key.startswith("test") for key in stored)
            return [
                Fold(stored[f"train{index}"].tobytes(), stored[f"test{index}"].tobytes())
                for index in range(count)
            ]

    def save_predictions(
        self, pair: Pair, split: int, predicted: np.ndarray, probabilities: np.ndarray
    ) -> None:
        arrays = {
            "predicted": predicted.astype(np.min_scalar_type(probabilities.shape[1])),
            "probabilities": probabilities.astype(np.float32),
        }
        self._save(self._file(*pair, split), arrays)

    def predictions(self, pair: Pair, split: int, what: str) -> np.ndarray:
        """`what` is predicted or probabilities. It covers the test rows, in order."""
        with np.load(self._file(*pair, split)) as stored:
            return stored[what]

    def _file(self, *names: object) -> Path:
        # Users' names need not be fit for a file's.
        return self._path / f"{hashlib.sha256(repr(names).encode()).hexdigest()[:20]}.npz"

    def _save(self, path: Path, arrays: dict[str, Any]) -> None:
        self._path.mkdir(exist_ok=True)
        with replacing(path, durable=False) as draft, draft.open("wb") as stream:
            np.savez(stream, **arrays)
