"""A recurrent (feedback) network on PyTorch."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import rows_within_memory, width


def build(params: Params, task: Task) -> Any:
    import torch

    from bakeoff.plugins.classifiers.rnn.estimator import RecurrentClassifier

    torch.set_num_threads(task.threads)
    return RecurrentClassifier(image_shape=task.image_shape, random_state=task.seed).set_params(
        **params
    )


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.rnn.estimator import RecurrentClassifier

    return RecurrentClassifier.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    steps = min(width(task), 64) * params.get("num_layers", 1)
    batches = max(min(task.rows / 16, 16), task.rows / 256)
    per_row = 2e-6 * steps * (params.get("hidden_size", 32) / 32) ** 1.5
    return params.get("epochs", 30) * (batches * (1e-3 + 1e-4 * steps) + task.rows * per_row)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="rnn",
            description="Recurrent network that reads the columns as a sequence",
            build=build,
            space={
                "cell": Choice(["gru", "lstm", "elman"]),
                "hidden_size": Int(16, 128, default=32, log=True),
                "num_layers": Int(1, 2, default=1),
                "dropout": Float(0, 0.5, default=0.0),
                "learning_rate": Float(1e-3, 3e-2, default=0.01, log=True),
                "weight_decay": Float(1e-4, 1, default=0.01, log=True),
                "epochs": Int(10, 100, default=30, log=True),
            },
            preprocessors=("impute+one_hot",),
            requires=("torch",),
            install="pip install torch",
            starts=(Start(order=97),),
            cost=cost,
            max_rows=rows_within_memory,
            startup=3.0,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=load,
        )
    ]
