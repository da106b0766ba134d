"""A convolutional network on PyTorch."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import rows_within_memory, width


def build(params: Params, task: Task) -> Any:
    import torch

    from bakeoff.plugins.classifiers.cnn.estimator import ConvolutionalClassifier

    torch.set_num_threads(task.threads)
    return ConvolutionalClassifier(image_shape=task.image_shape, random_state=task.seed).set_params(
        **params
    )


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.cnn.estimator import ConvolutionalClassifier

    return ConvolutionalClassifier.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    batches = max(min(task.rows / 16, 16), task.rows / 256)
    size = params.get("blocks", 2) / 2 * (params.get("channels", 16) / 16) ** 1.5
    per_row = 5e-7 * (width(task) + 20) * size
    return params.get("epochs", 30) * (batches * 1.5e-3 + task.rows * per_row)


def starts(task: Task) -> list[Start]:
    """On images it is likely to be the best family, and on tables one of the weakest."""
    return [Start(order=5 if task.image_shape or task.positions("image") else 96)]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="cnn",
            description="Convolutional network: 1-D over ordered columns, 2-D over images",
            build=build,
            space={
                "blocks": Int(1, 3, default=2),
                "channels": Int(8, 48, default=16, log=True),
                "kernel_size": Choice([3, 5]),
                "dropout": Float(0, 0.5, default=0.1),
                "learning_rate": Float(5e-4, 2e-2, default=0.005, log=True),
                "weight_decay": Float(1e-4, 1, default=0.01, log=True),
                "epochs": Int(10, 100, default=30, log=True),
            },
            preprocessors=("impute+one_hot",),
            requires=("torch",),
            install="pip install torch",
            starts=starts,
            cost=cost,
            max_rows=rows_within_memory,
            startup=3.0,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=load,
        )
    ]
