"""What the PyTorch families share: a declaration."""

from functools import partial
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from bakeoff import Classifier, Float, InputError, Int, Task
from bakeoff.contract.space import Params, Space
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import rows_within_memory

INSTALL = "pip install torch"
TRAINING: Space = {
    "weight_decay": Float(1e-4, 1, default=0.01, log=True),
    "epochs": Int(10, 100, default=30, log=True),
}


def torch_family(name: str, estimator: str, space: Space, **fields: Any) -> Classifier:
    """`estimator` names a `TorchClassifier`, as MODULE:CLASS."""
    return Classifier(
        name,
        partial(_build, estimator),
        {**space, **TRAINING},
        preprocessors=("impute+one_hot",),
        requires=("torch",),
        install=INSTALL,
        startup=3.0,
        max_rows=rows_within_memory,
        fit=fit_with_watch,
        stops_early=True,
        save=to_bytes,
        load=partial(_load, estimator),
        **fields,
    )


def training_cost(params: Params, task: Task, per_batch: float, per_row: float) -> float:
    batches = max(min(task.rows / 16, 16), task.rows / 256)
    return params.get("epochs", 30) * (batches * per_batch + task.rows * per_row)


def _build(estimator: str, params: Params, task: Task) -> Any:
    import torch

    torch.set_num_threads(task.threads)
    network = resolve_name(estimator)(image_shape=task.image_shape, random_state=task.seed)
    return network.set_params(**params)


def _load(estimator: str, data: bytes) -> Any:
    if find_spec("torch") is None:
        raise InputError(f"The model holds a PyTorch network. Install PyTorch with: {INSTALL}")
    return resolve_name(estimator).from_bytes(data)
