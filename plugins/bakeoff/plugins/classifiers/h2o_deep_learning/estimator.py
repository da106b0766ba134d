"""Trains in H2O, takes the weights out, and predicts with NumPy."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from bakeoff import BakeoffError, InputError, Watch
from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers.h2o_deep_learning.rest import Server

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "rectifier": lambda inputs: inputs.clip(min=0),
    "tanh": np.tanh,
}
REPEATABLE = {
    # One thread, and no decision that follows H2O's scoring, which goes by the clock.
    "reproducible": True,
    "overwrite_with_best_model": False,
    "stopping_rounds": 0,
    "classification_stop": -1,
    # Otherwise H2O reads the rows in the table's order, which may be by class.
    "shuffle_training_data": True,
    "score_training_samples": 100,
    "variable_importances": False,
}
EXPORTABLE = {
    # The matrix is scaled already, and the weights must line up with its columns.
    "standardize": False,
    "ignore_const_cols": False,
    "export_weights_and_biases": True,
}


class DeepLearning(ClassifierMixin, BaseEstimator):
    """`settings` are those of H2O's Deep Learning. Only `fit` uses the server."""

    def __init__(self, server: Server | None, settings: Mapping[str, Any]) -> None:
        self.server = server
        self.settings = settings

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        if self.server is None:
            raise BakeoffError("H2O Deep Learning needs its server to fit.")
        activation = self.settings.get("activation", "Rectifier")
        self.activation_ = activation.lower().replace("_", "").removesuffix("withdropout")
        if self.activation_ not in ACTIVATIONS:
            raise InputError(f"h2o_deep_learning has Rectifier and Tanh units, not {activation}.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        seconds_left = _countdown(watch)
        with _keys(self.server, "model", "frame", "csv") as (model, frame, csv):
            roles = _send_rows(self.server, csv, frame, X, labels, sample_weight)
            settings = REPEATABLE | seconds_left() | dict(self.settings) | EXPORTABLE | roles
            self.server.run("/3/ModelBuilders/deeplearning", model_id=model, **settings)
            self.layers_ = _layers(self.server, model, len(self.classes_))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        signal = np.asarray(X, dtype=np.float64)
        *hidden, (weights, biases) = self.layers_
        for layer_weights, layer_biases in hidden:
            signal = ACTIVATIONS[self.activation_](signal @ layer_weights + layer_biases)
        return softmax(signal @ weights + biases, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def to_bytes(self) -> bytes:
        arrays = {"classes": self.classes_}
        for index, (weights, biases) in enumerate(self.layers_):
            arrays |= {f"weights_{index}": weights, f"biases_{index}": biases}
        return pack({"activation": self.activation_, "layers": len(self.layers_)}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        settings, arrays = unpack(data)
        model = cls(None, {})
        model.activation_, model.classes_ = settings["activation"], arrays["classes"]
        model.layers_ = [
            (arrays[f"weights_{index}"], arrays[f"biases_{index}"])
            for index in range(settings["layers"])
        ]
        return model


def _countdown(watch: Watch | None) -> Callable[[], dict[str, float]]:
    """H2O wants a limit in seconds, which follows from how fast the watch's share grows."""
    if watch is None:
        return dict
    started, used_before = time.monotonic(), watch.used()

    def limit() -> dict[str, float]:
        used = watch.used()
        if used >= 1:
            return {"max_runtime_secs": 0.001}
        if used <= used_before:
            return {}
        left = (1 - used) * (time.monotonic() - started) / (used - used_before)
        # H2O looks at the clock between epochs, and the weights must still be fetched.
        return {"max_runtime_secs": max(0.8 * left, 0.001)}

    return limit


@contextmanager
def _keys(server: Server, *names: str) -> Iterator[list[str]]:
    """Keys that no other fit uses. What they name is removed afterwards."""
    keys = [f"{name}_{uuid.uuid4().hex}" for name in names]
    try:
        yield keys
    finally:
        for key in keys:
            with suppress(BakeoffError):
                server.remove(key)


def _send_rows(
    server: Server, csv: str, frame: str, X: Any, labels: np.ndarray, weights: Any
) -> dict[str, str]:
    """Make a frame of the rows, and return the settings that say what its columns are."""
    roles = {"training_frame": frame, "response_column": "label"}
    columns, names = [labels, X], ["label", *(f"x{index}" for index in range(X.shape[1]))]
    if weights is not None:
        roles["weights_column"] = "weight"
        columns.append(weights / np.mean(weights))
        names.append("weight")
    text = BytesIO()
    np.savetxt(text, np.column_stack(columns), fmt="%.9g", delimiter=",")
    server.upload(csv, text.getvalue())
    server.run(
        "/3/Parse",
        source_frames=[csv],
        destination_frame=frame,
        parse_type="CSV",
        separator=ord(","),
        check_header=-1,
        number_columns=len(names),
        column_names=names,
        column_types=["Enum", *["Numeric"] * (len(names) - 1)],
        # The number of chunks, and so the model, would otherwise depend on the machine.
        chunk_size=2**22,
        delete_on_done=True,
    )
    return roles


def _layers(server: Server, key: str, classes: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights, inputs by outputs, and its biases."""

    def matrix(frame: dict[str, str]) -> np.ndarray:
        text = BytesIO(server.download(frame["name"]))
        return np.loadtxt(text, delimiter=",", skiprows=1, ndmin=2)

    model = server.ask("GET", f"/3/Models/{key}")["models"][0]
    output = model["output"]
    weights = [matrix(frame).T for frame in output["weights"]]
    biases = [matrix(frame).ravel() for frame in output["biases"]]
    # At prediction H2O scales a hidden layer's output by the share of units that dropout keeps.
    used = {parameter["name"]: parameter["actual_value"] for parameter in model["parameters"]}
    if used["activation"].endswith("WithDropout"):
        ratios = used["hidden_dropout_ratios"] or [0.5] * (len(weights) - 1)
        for following, ratio in zip(weights[1:], ratios, strict=True):
            following *= 1 - ratio
    order = [output["domains"][-1].index(str(label)) for label in range(classes)]
    weights[-1], biases[-1] = weights[-1][:, order], biases[-1][order]
    return list(zip(weights, biases, strict=True))
