"""What travels between a study and its workers."""

import hashlib
import pickle
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.registry import installed
from bakeoff.data.blocks import Blocks
from bakeoff.data.rows import Rows
from bakeoff.model.pipeline import Pipeline
from bakeoff.search.config import Config


@dataclass(frozen=True)
class Table:
    """A data set as workers hold it. Each receives it once."""

    id: str
    blocks: Blocks
    rows: Rows
    image_shape: tuple[int, int, int] | None = None

    @classmethod
    def of(cls, dataset: Any) -> "Table":
        return cls(dataset.fingerprint, dataset.blocks, dataset.rows, dataset.schema.image_shape)


@dataclass(frozen=True)
class Fold:
    """Training and test rows of a table, one bit a row."""

    train_bits: bytes
    test_bits: bytes

    @classmethod
    def of(cls, train: np.ndarray, test: np.ndarray) -> "Fold":
        return cls(_bits(train), _bits(test))

    @property
    def train(self) -> np.ndarray:
        return _positions(self.train_bits)

    @property
    def test(self) -> np.ndarray:
        return _positions(self.test_bits)

    @cached_property
    def id(self) -> bytes:
        return hashlib.sha256(self.train_bits + b"|" + self.test_bits).digest()


@dataclass(frozen=True)
class Job:
    """Fit one configuration on a fold's training rows, and predict its test rows."""

    key: tuple[Any, ...]
    """The asker's own name for the job, which the result carries back."""
    table: str
    fold: Fold
    classifier: str
    config: Config
    seed: int
    """For sampling and preprocessing, so it is the same for all that share a fold."""
    variation: int = 0
    """Is added to the estimator's seed."""
    guest: bytes | None = None
    """The pickled `Classifier`, where it is not an installed plugin."""
    max_rows: int | None = None
    """Sample the training rows down to this many."""
    stop_on_test: bool = False
    """Whether early stopping may watch the test rows. If not, it holds out training rows."""
    tempered: bool = False
    """Whether the model will be calibrated, so that early stopping can forgive overconfidence."""
    rounds: int | None = None
    """Stop after this many reports, and hold out nothing."""
    keep_model: bool = True
    warm_up: bool = False
    """Whether its times must leave out what a worker spends once on loading the engine."""
    seconds: float | None = None
    """The time that an iterative fit should end within."""
    limit: float | None = None
    """The time after which the worker is killed."""
    resource: Any = None


@dataclass(frozen=True)
class Result:
    key: tuple[Any, ...]
    probabilities: np.ndarray | None = None
    """For the fold's test rows, in the table's order."""
    calibrated: bool = True
    """False where the estimator gave only decision scores."""
    pipeline: Pipeline | None = None
    blobs: dict[str, bytes] = field(default_factory=dict)
    rows: int = 0
    """How many rows it trained on."""
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    seconds: float = 0.0
    """All the time that the job held a worker."""
    cut_short: bool = False
    """Whether the clock ended the fit."""
    error: str | None = None
    killed: bool = False
    """Whether the job cost its worker's life."""


def classifier_of(job: Job) -> Classifier:
    return _guest(job.guest) if job.guest else installed().find("classifier", job.classifier)


def reason_for(error: BaseException) -> str:
    notes = getattr(error, "__notes__", [])
    return " ".join(" ".join([f"{type(error).__name__}: {error}", *notes]).split())[:500]


@lru_cache(maxsize=64)
def _guest(pickled: bytes) -> Classifier:
    return pickle.loads(pickled)


def _bits(positions: np.ndarray) -> bytes:
    mask = np.zeros(int(positions.max(initial=-1)) + 1, bool)
    mask[positions] = True
    return np.packbits(mask).tobytes()


def _positions(bits: bytes) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8)))
