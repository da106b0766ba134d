"""k nearest neighbours."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._size import FAIRLY_LARGE, NOT_LARGE, width

SECONDS_A_CELL = {"euclidean": 5e-11, "manhattan": 5e-10, "minkowski": 1.5e-8}


def build(params: Params, task: Task) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    # A tree is quicker only in few dimensions.
    algorithm = "kd_tree" if task.features <= 6 and not task.sparse else "brute"
    estimator = KNeighborsClassifier(**{"algorithm": algorithm} | params)
    return estimator.set_params(n_neighbors=min(estimator.n_neighbors, task.rows))


def save(estimator: Any) -> bytes:
    from bakeoff.model.archive import pack

    rows = {"X": estimator._fit_X, "y": estimator.classes_[estimator._y]}
    return pack(estimator.get_params(), rows)


def load(data: bytes) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    from bakeoff.model.archive import unpack

    params, rows = unpack(data)
    return KNeighborsClassifier(**params).fit(**rows)


def cost(params: Params, task: Task) -> float:
    per_pair = 2e-9 + width(task) * SECONDS_A_CELL.get(params["metric"], 1e-9)
    return 0.004 + task.rows * min(task.rows / 5, 10_000) * per_pair


BY_DISTANCE: Params = {"weights": "distance"}
STARTS = (
    Start(BY_DISTANCE | {"n_neighbors": 12}, SQUASHED, order=50, rows=NOT_LARGE),
    Start(BY_DISTANCE | {"n_neighbors": 8}, WHITENED, order=15, rows=FAIRLY_LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "knn",
            build,
            {
                "n_neighbors": Int(1, 100, default=5, log=True),
                "weights": Choice(["uniform", "distance"]),
                "metric": Choice(["euclidean", "manhattan", "minkowski"]),
                "p": Float(1.0, 4.0, default=3.0, when={"metric": ["minkowski"]}),
            },
            description="k nearest neighbours by Euclidean, Manhattan or Minkowski distance",
            preprocessors=(SCALED, SQUASHED, RANKED, WHITENED),
            starts=STARTS,
            cost=cost,
            steady=True,
            max_rows=lambda task: min(100_000, 10_000_000 // width(task)),
            save=save,
            load=load,
            holds_rows=True,
        )
    ]
