"""H2O's feed-forward network, trained in a private H2O server."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.h2o_deep_learning.estimator import DeepLearning

    return DeepLearning(task.resource, {"seed": task.seed} | params)


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.h2o_deep_learning.estimator import DeepLearning

    return DeepLearning.from_bytes(data)


def server() -> Any:
    from bakeoff.plugins.classifiers.h2o_deep_learning.jvm import private_server

    return private_server()


def lacks_java() -> str | None:
    from bakeoff.plugins.classifiers.h2o_deep_learning.keeper import find_java

    if find_java():
        return None
    return "needs Java; install it with, for example: apt install default-jre-headless"


def cost(params: Params, task: Task) -> float:
    sizes = [width(task), *params.get("hidden", (200, 200)), task.classes]
    weights = sum(inputs * outputs for inputs, outputs in zip(sizes, sizes[1:], strict=False))
    return 0.5 + 1.5e-8 * weights * task.rows * params.get("epochs", 10)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="h2o_deep_learning",
            description="H2O Deep Learning: a feed-forward network trained in H2O's JVM",
            build=build,
            space={
                "hidden": Choice([(200, 200), (50,), (200,), (50, 50), (100, 100, 100)]),
                "activation": Choice(
                    ["Rectifier", "RectifierWithDropout", "Tanh", "TanhWithDropout"]
                ),
                "epochs": Float(3, 100, default=10.0, log=True),
                "input_dropout_ratio": Float(0, 0.3, default=0.0),
                "l1": Float(1e-7, 1e-3, log=True),
                "l2": Float(1e-7, 1e-2, log=True),
            },
            requires=("h2o",),
            install="pip install h2o",
            lacks=lacks_java,
            starts=(Start(order=95),),
            cost=cost,
            startup=6.0,
            # The JVM's heap is a quarter of the memory, and every worker's rows are in it.
            max_rows=lambda task: 50_000_000 // max(width(task), 50),
            fit=fit_with_watch,
            save=to_bytes,
            load=load,
            resource=server,
        )
    ]
