"""What the PyTorch families share: scaling, the training loop, prediction and saving."""

import math
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data
from torch import nn

from bakeoff import InputError, Watch
from bakeoff.model.archive import pack, unpack

PATIENCE = 12
"""Epochs without a better validation score, after which the fit ends."""
FARTHEST = 10
"""Inputs are cut off at this many standard deviations."""
PREDICTED_CELLS = 50_000
"""Rows times columns in one batch of predictions, which bounds the memory of the activations."""
_SEEDED = threading.Lock()
"""Threads share PyTorch's generator, whose state a prediction must leave as it was."""


class TorchClassifier(ClassifierMixin, BaseEstimator):
    """A network trained by AdamW, on a GPU if there is one.

    A subclass stores the parameters below in its own constructor, and writes `_network`. The
    fitted model is `weights_`, a NumPy array for each of the network's tensors.

    Parameters
    ----------
    epochs : the most passes over the rows.
    learning_rate : the peak of a cosine schedule, which ends with the epochs or with the time.
    weight_decay : AdamW's.
    batch_size : by default a sixteenth of the rows, from 16 to 256.
    image_shape : height, width and channels, if the columns are an image's pixels in that order.
    """

    epochs: int
    learning_rate: float
    weight_decay: float
    batch_size: int | None
    image_shape: Sequence[int] | None
    random_state: Any

    def _network(self) -> nn.Module:
        """A new network from rows of `n_features_in_` numbers to a score for each class."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        if self.image_shape and math.prod(self.image_shape) != X.shape[1]:
            raise InputError(f"{X.shape[1]} columns are not an image of shape {self.image_shape}.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        # An image is scaled as a whole, so that a shape looks the same wherever it is.
        axis = None if self.image_shape else 0
        self.centre_, spread = np.asarray(X.mean(axis)), X.std(axis)
        self.scale_ = np.where(spread > 1e-12 * np.abs(self.centre_), spread, 1)
        device = _device()
        with (
            torch.random.fork_rng([device] if device.type == "cuda" else []),
            torch.backends.cudnn.flags(enabled=True, deterministic=True),
        ):
            torch.manual_seed(check_random_state(self.random_state).randint(2**31))
            rows = (
                self._inputs(X).float(),
                torch.tensor(labels),
                torch.tensor(weights / weights.mean()).float(),
            )
            self.weights_ = self._train(self._network().to(device), rows, watch)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        with _SEEDED, torch.random.fork_rng([]):
            network = self._network()
        network.load_state_dict({name: torch.tensor(each) for name, each in self.weights_.items()})
        # In single precision a row's answer would depend on its batch. Apple's GPUs have no other.
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return _probabilities(network.double().to(device), self._inputs(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def to_bytes(self) -> bytes:
        settings = {"params": self.get_params(), "features": self.n_features_in_}
        fitted = {"classes_": self.classes_, "centre_": self.centre_, "scale_": self.scale_}
        return pack(settings, self.weights_ | fitted)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        settings, arrays = unpack(data)
        model = cls(**settings["params"])
        model.n_features_in_ = settings["features"]
        model.classes_ = arrays.pop("classes_")
        model.centre_, model.scale_ = arrays.pop("centre_"), arrays.pop("scale_")
        model.weights_ = arrays
        return model

    def _inputs(self, X: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(((X - self.centre_) / self.scale_).clip(-FARTHEST, FARTHEST))

    def _train(
        self, network: nn.Module, rows: Sequence[torch.Tensor], watch: Watch | None
    ) -> dict[str, np.ndarray]:
        """The weights of the best epoch; without validation rows, those of the last."""
        count = len(rows[0])
        batches = max(count // (self.batch_size or min(max(count // 16, 16), 256)), 1)
        optimizer = torch.optim.AdamW(network.parameters(), weight_decay=self.weight_decay)
        validation = None if watch is None or watch.X is None else self._inputs(watch.X).float()
        best, best_epoch, used = None, 0, 0.0
        for epoch in range(self.epochs):
            network.train()
            for index, batch in enumerate(torch.randperm(count).tensor_split(batches)):
                progress = min(max((epoch + index / batches) / self.epochs, used), 1)
                rate = self.learning_rate * (1 + math.cos(math.pi * progress)) / 2
                _step(network, optimizer, rate, [tensor[batch] for tensor in rows])
                if watch is not None and (used := watch.used()) >= 1:
                    break
            if watch is not None and validation is not None:
                if watch.report(_probabilities(network, validation)):
                    best, best_epoch = _arrays(network), epoch
                # A network may sit on a plateau for its first epochs.
                elif epoch - best_epoch >= PATIENCE and 2 * epoch >= self.epochs:
                    break
            if used >= 1:
                break
        return best or _arrays(network)


def _device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _step(network: nn.Module, optimizer: Any, rate: float, batch: Sequence[torch.Tensor]) -> None:
    device = next(network.parameters()).device
    inputs, labels, weights = (tensor.to(device) for tensor in batch)
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    losses = nn.functional.cross_entropy(network(inputs), labels, reduction="none")
    (losses * weights).mean().backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimizer.step()


def _probabilities(network: nn.Module, inputs: torch.Tensor) -> np.ndarray:
    device = next(network.parameters()).device
    network.eval()
    with torch.inference_mode():
        batches = inputs.split(max(PREDICTED_CELLS // inputs.shape[1], 1))
        scores = torch.cat([network(batch.to(device)).cpu() for batch in batches])
        return scores.double().softmax(dim=1).numpy()


def _arrays(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
