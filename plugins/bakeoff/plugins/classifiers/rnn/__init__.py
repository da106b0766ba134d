"""A recurrent (feedback) network on PyTorch."""

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import width
from bakeoff.plugins.classifiers._torch_family import torch_family, training_cost


def cost(params: Params, task: Task) -> float:
    steps = min(width(task), 64) * params.get("num_layers", 1)
    per_row = 2e-6 * steps * (params.get("hidden_size", 32) / 32) ** 1.5
    return training_cost(params, task, 1e-3 + 1e-4 * steps, per_row)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        torch_family(
            "rnn",
            f"{__name__}.estimator:RecurrentClassifier",
            {
                "cell": Choice(["gru", "lstm", "elman"]),
                "hidden_size": Int(16, 128, default=32, log=True),
                "num_layers": Int(1, 2, default=1),
                "dropout": Float(0, 0.5, default=0.0),
                "learning_rate": Float(1e-3, 3e-2, default=0.01, log=True),
            },
            description="Recurrent network that reads the columns as a sequence",
            starts=(Start(order=97),),
            cost=cost,
        )
    ]
