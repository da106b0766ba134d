"""Support vector machines: LIBSVM for kernels, LIBLINEAR for large or sparse input."""

from dataclasses import replace
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import outputs, rows_within_memory, width

EXACT_ROWS = 20_000
"""LIBSVM's time grows with at least the square of the rows. Past this, LIBLINEAR takes over."""
LANDMARKS = 500
"""The rows on which a kernel is approximated for LIBLINEAR."""
KERNEL_PARAMETERS = ("gamma", "degree", "coef0")


def choose_kernel(params: Params, task: Task) -> str:
    kernel = params.get("kernel", "auto")
    if kernel != "auto":
        return kernel
    return "linear" if task.sparse or task.rows > EXACT_ROWS else "rbf"


def build(params: Params, task: Task) -> Any:
    from sklearn.kernel_approximation import Nystroem
    from sklearn.svm import SVC, LinearSVC

    from bakeoff.plugins.classifiers.svm.approximate import ApproximateSVC

    kernel = choose_kernel(params, task)
    # LIBSVM's defaults. scikit-learn's estimators differ from them, and from each other.
    shape = {"gamma": 1 / task.features, "degree": 3, "coef0": 0.0}
    shape |= {name: params[name] for name in KERNEL_PARAMETERS if name in params}
    solver = {name: value for name, value in params.items() if name not in ("kernel", *shape)}
    solver.setdefault("random_state", task.seed)
    if kernel == "linear":
        return LinearSVC(**solver)
    if task.rows <= EXACT_ROWS:
        # A steep polynomial may never converge.
        return SVC(kernel=kernel, **shape, **{"max_iter": 100_000 + 100 * task.rows} | solver)
    features = Nystroem(kernel, n_components=LANDMARKS, random_state=task.seed, **shape)
    return ApproximateSVC(features, LinearSVC(**solver))


def cost(params: Params, task: Task) -> float:
    kernel = choose_kernel(params, replace(task, sparse=bool(task.positions("text"))))
    problems = outputs(task)
    if kernel == "linear":
        return 0.003 + 2e-7 * task.rows * width(task) * problems
    if task.rows > EXACT_ROWS:
        return 4e-7 * task.rows * LANDMARKS * problems
    return 0.003 + 1e-9 * task.rows**2 * (15 + width(task))


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="svm",
            description="Support vector machine with a linear, polynomial, RBF or sigmoid kernel",
            build=build,
            space={
                "kernel": Choice(["auto", "linear", "poly", "rbf", "sigmoid"]),
                "C": Float(1e-2, 1e3, default=1.0, log=True),
                "gamma": Float(1e-4, 2, log=True, when={"kernel": ["poly", "rbf", "sigmoid"]}),
                "degree": Int(2, 4, default=3, when={"kernel": ["poly"]}),
                "coef0": Float(0, 2, default=0.0, when={"kernel": ["poly", "sigmoid"]}),
            },
            sparse=True,
            starts=(Start(order=52),),
            cost=cost,
            steady=True,
            # An approximated kernel and LIBLINEAR's copy of it take 12 kB a row.
            max_rows=lambda task: min(rows_within_memory(task), 100_000),
            holds_rows=True,
        )
    ]
