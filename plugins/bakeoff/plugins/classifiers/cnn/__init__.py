"""A convolutional network on PyTorch."""

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import width
from bakeoff.plugins.classifiers._torch_family import torch_family, training_cost


def cost(params: Params, task: Task) -> float:
    size = params.get("blocks", 2) / 2 * (params.get("channels", 16) / 16) ** 1.5
    return training_cost(params, task, 1.5e-3, 5e-7 * (width(task) + 20) * size)


def starts(task: Task) -> list[Start]:
    """On images it is likely to be the best family, and on tables one of the weakest."""
    return [Start(order=5 if task.positions("image") else 96)]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        torch_family(
            "cnn",
            f"{__name__}.estimator:ConvolutionalClassifier",
            {
                "blocks": Int(1, 3, default=2),
                "channels": Int(8, 48, default=16, log=True),
                "kernel_size": Choice([3, 5]),
                "dropout": Float(0, 0.5, default=0.1),
                "learning_rate": Float(5e-4, 2e-2, default=0.005, log=True),
            },
            description="Convolutional network: 1-D over ordered columns, 2-D over images",
            starts=starts,
            cost=cost,
        )
    ]
