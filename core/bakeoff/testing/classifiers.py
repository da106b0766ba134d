"""What a study relies on in a classifier family."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any
from unittest.mock import Mock

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.space import Params, from_labels
from bakeoff.contract.task import Kind, Task
from bakeoff.data.blocks import in_order
from bakeoff.model.pipeline import probabilities_of
from bakeoff.model.serial import Unpacker
from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.testing import samples
from bakeoff.testing.bench import Bench, Fit
from bakeoff.testing.declaration import declaration_checks, record_of
from bakeoff.testing.samples import TEST, TRAIN
from bakeoff.testing.verdict import Check, ConformanceError, require, require_same, run_checks
from bakeoff.workers.job import Table

POINTS = 3
SECONDS = 0.1
"""For a fit that only has to work, and not to learn."""
TABLE_ROWS = (100, 3_000, 30_000, 1_000_000)
"""The sizes of table for which starts are asked."""

UNASKED = "`fit` never calls `watch.used()`"
CHAIN_ADVICE = "Leave `preprocessors` at its default, or name a chain whose output it can take."
SKIP_ADVICE = "If it cannot do this, give a `skip` that returns the reason."
CASES: list[tuple[str, Sequence[Kind], int, bool, str]] = [
    ("two classes", ["number"], 2, False, "Order the output's columns by label, from 0."),
    ("many classes", ["number"], 5, False, "Give a column for each of `task.classes`."),
    ("categories", ["category"], 2, False, f"A level may be new. {CHAIN_ADVICE}"),
    ("blanks", ["number", "category"], 3, True, f"A blank is NaN. {CHAIN_ADVICE}"),
    ("text", ["text"], 2, True, "Set `sparse=True` only if it takes a CSR matrix."),
]


def check_classifier(classifier: Classifier | str, params: Params | None = None) -> list[str]:
    """Fit a family on small tables of every kind, as a study would.

    `params` are fixed in every fit, which can make a slow family's check quick.
    """
    record: Classifier = record_of("classifier", classifier)
    with Bench(record, params or {}) as bench:
        checks = declaration_checks("classifier", record) + _checks(bench)
        return run_checks(f"classifier {record.name!r}", checks)


def _checks(bench: Bench) -> list[Check]:
    fits: dict[str, Callable[[], Fit]] = {}
    cases = []
    for name, kinds, classes, blanks, fix in CASES:
        table = samples.table(kinds, classes, blanks)
        if not _skips(bench.classifier, table):
            fits[name] = cache(partial(bench.fit, table))
            cases.append(
                Check(f"learns with {name}", partial(_learns, fits[name]), f"{fix} {SKIP_ADVICE}")
            )
    if not fits:
        return []
    # Blanks and categories take the most roads through a model.
    main = fits.get("blanks") or next(iter(fits.values()))
    first = next(iter(fits.values()))
    fix = (
        "`build(params, task)` must return an estimator with `fit`, and `predict_proba` or "
        "`decision_function`. It must take every parameter in `space`, and skops must be able to "
        "save it unless you give `save` and `load`."
    )
    basic = Check("fits with its defaults", first, fix, essential=True)
    return [basic, *cases, *_model_checks(bench, first, main), *_search_checks(bench, first)]


def _model_checks(bench: Bench, first: Callable[[], Fit], main: Callable[[], Fit]) -> list[Check]:
    def fit() -> Fit:
        """A failure of the main table is reported once, by its own check."""
        try:
            return main()
        except ConformanceError:
            return first()

    return [
        Check(
            "gives the same model for the same seed",
            lambda: _repeats(bench, fit()),
            "Seed every random generator with `task.seed`.",
        ),
        Check(
            "predicts the same after saving and loading",
            lambda: _reloads(fit()),
            "Name the classes of other libraries in `trusted`, or give a `save` and a `load` that "
            "keep all that prediction needs and use no pickle.",
            essential=True,
        ),
        Check(
            "gives valid probabilities",
            lambda: _sums_to_one(fit()),
            "Each row of `predict_proba` must sum to 1. Return other scores from "
            "`decision_function`, and Bakeoff calibrates them.",
        ),
        Check(
            "answers a row alone as in a batch",
            lambda: _ignores_the_batch(fit()),
            "Use no statistic of the rows to predict, and no random number, in prediction.",
        ),
    ]


def _search_checks(bench: Bench, first: Callable[[], Fit]) -> list[Check]:
    checks = [
        Check(
            "fits from every start and from points of its space",
            lambda: _fits_everywhere(bench, first().table),
            "Narrow the space to what the estimator takes. `when` ties a parameter to another's "
            "value. `cost` must return seconds, and `max_rows` a number of rows.",
        )
    ]
    if not _skips(bench.classifier, samples.weighted_noise(0)):
        fix = "Hand the weights to the engine, or take no `sample_weight`: Bakeoff then resamples."
        checks.append(Check("follows row weights", partial(_follows_weights, bench), fix))
    if hook := bench.classifier.fit:
        checks.append(
            Check(
                "leaves a model when its time is up",
                lambda: _obeys_the_clock(bench, first().table, hook),
                "`fit` must ask `watch.used()` as it goes, and stop at 1 with the model so far.",
            )
        )
    if hook and bench.classifier.stops_early:
        checks.append(
            Check(
                "ends with the model of its best round",
                lambda: bench.fit(first().table, hook=partial(_watched, hook)),
                "Pass `watch.report` the probabilities of `watch.X`, and keep the model of the "
                "last round for which it returned True. `watch.X` may be None.",
            )
        )
    return checks


def _typed_task(table: Table) -> Task:
    columns = tuple(column for block in in_order(table.blocks) for column in block.columns)
    return Task(len(TRAIN), table.rows.classes, columns)


def _skips(classifier: Classifier, table: Table) -> bool:
    return bool(classifier.skip and classifier.skip(_typed_task(table)))


def _learns(fitted: Callable[[], Fit]) -> None:
    fit = fitted()
    y = fit.table.rows.y[TEST]
    accuracy, chance = np.mean(fit.probabilities.argmax(axis=1) == y), np.bincount(y).max() / len(y)
    require(
        fit.classifier.baseline or accuracy > chance + 0.05,
        f"it gets {accuracy:.0%} of an easy table right, and guessing gets {chance:.0%}",
    )


def _repeats(bench: Bench, fit: Fit) -> None:
    require_same(fit.probabilities, bench.fit(fit.table).probabilities, "two fits' probabilities")


def _reloads(fit: Fit) -> None:
    data = Unpacker().unpack(fit.blobs[fit.pipeline.blob], bytes)
    # PyTorch's zip files hold a pickle under this name.
    pickled = (data.startswith(b"\x80") and data.endswith(b".")) or b"/data.pkl" in data
    require(not pickled, "`save` writes a pickle, which can run any code when it is opened")
    require_same(fit.probabilities, fit.predict(TEST), "the probabilities")


def _sums_to_one(fit: Fit) -> None:
    if hasattr(fit.estimator, "predict_proba"):
        totals = np.asarray(fit.estimator.predict_proba(fit.matrix(TEST))).sum(axis=1)
        require_same(totals, np.ones(len(TEST)), "the sums of its rows and 1")


def _ignores_the_batch(fit: Fit) -> None:
    alone = np.vstack([fit.predict(TEST[[index]]) for index in range(5)])
    require_same(alone, fit.predict(TEST)[:5], "the probabilities")


def _follows_weights(bench: Bench) -> None:
    light, heavy = (bench.fit(samples.weighted_noise(c)).probabilities[:, 1].mean() for c in (0, 1))
    require(
        heavy > light + 0.02, "a class is no more likely when its rows weigh nine times as much"
    )


def _fits_everywhere(bench: Bench, table: Table) -> None:
    classifier, task = bench.classifier, _typed_task(table)
    if classifier.max_rows:
        require(classifier.max_rows(task) >= 1, "`max_rows` allows no row")
    for config in _configs(bench.family, task):
        if classifier.cost:
            cost = classifier.cost(from_labels(classifier.space, config.own_params()), task)
            require(0 <= cost < math.inf, f"`cost` is {cost} for {config.params}")
        try:
            bench.fit(table, config, seconds=SECONDS, keep_model=False)
        except ConformanceError as error:
            raise ConformanceError(f"{error} (with {config.params}, on {config.chain!r})") from None


def _configs(family: Family, task: Task) -> list[Config]:
    points = samples.points(family.classifier.space, POINTS)
    configs = [c for rows in TABLE_ROWS for _, c in family.starts(replace(task, rows=rows))]
    configs += [family.config(chain, {}) for chain in family.chains]
    configs += [family.config(family.chains[0], p) for p in points]
    distinct = {config.key: config for config in configs}
    del distinct[family.defaults().key]
    return list(distinct.values())


def _obeys_the_clock(bench: Bench, table: Table, hook: Callable[..., object]) -> None:
    # A fit may be iterative only with some parameters.
    for config in [None, *_configs(bench.family, _typed_task(table))]:
        try:
            bench.fit(table, config, hook=partial(_late, hook))
            return
        except ConformanceError as error:
            if str(error) != UNASKED:
                raise
    raise ConformanceError(UNASKED)


def _late(hook: Callable[..., object], *arguments: Any) -> None:
    watch = arguments[-1]
    watch.used = Mock(return_value=1.0)
    hook(*arguments)
    require(watch.used.called, UNASKED)


def _watched(hook: Callable[..., object], *arguments: Any) -> None:
    hook(*arguments)
    estimator, *_, watch = arguments
    require(watch.best is not None, "`fit` never calls `watch.report`")
    final = probabilities_of(estimator, watch.X, watch.best.shape[1])
    require(np.abs(final - watch.best).max() < 0.01, "the model is not that of its best report")
