"""Runs one job, in whichever process calls it."""

import inspect
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.space import from_labels
from bakeoff.contract.task import Task
from bakeoff.data import splits
from bakeoff.data.blocks import in_order
from bakeoff.data.rows import Rows
from bakeoff.errors import InputError
from bakeoff.model.pipeline import Pipeline, estimator_input, probabilities_of, widen
from bakeoff.model.serial import pack
from bakeoff.workers import preparing
from bakeoff.workers.job import Job, Result, Table, classifier_of, reason_for
from bakeoff.workers.preparing import Cache, Prepared
from bakeoff.workers.watch import CrossStop, Replay, Timer

SPOT_CHECK_ROWS = 256
WARM_UP_ROWS = 60
SHORTEST_FIT = 0.05
"""The seconds that preprocessing cannot take from a fit."""
_warm: set[str] = set()


def run(job: Job, table: Table, cache: Cache) -> Result:
    """Whatever a plugin raises comes back as the result's `error`."""
    started = time.perf_counter()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            _warm_up(job, table)
            result = _run(job, table, cache)
    except (Exception, SystemExit) as error:
        result = Result(job.key, error=reason_for(error))
    return replace(result, seconds=time.perf_counter() - started)


def _warm_up(job: Job, table: Table) -> None:
    """A brief fit on a few rows loads the engine and its compiled code."""
    classifier = classifier_of(job)
    timed = job.warm_up and (classifier.startup or classifier.requires)
    # A fit that follows the clock would spend its time on this, and then learn nothing.
    clocked = job.seconds and classifier.fit and classifier.startup
    if job.classifier not in _warm and (timed or clocked):
        with suppress(Exception):
            seconds = 5.0 if timed else 0.0
            _run(replace(job, max_rows=WARM_UP_ROWS, seconds=seconds), table, Cache())
    _warm.add(job.classifier)


def _run(job: Job, table: Table, cache: Cache) -> Result:
    started, classifier = time.perf_counter(), classifier_of(job)
    train, test, valid = _choose_rows(job, classifier, table.rows)
    present = np.flatnonzero(np.bincount(table.rows.y[train]))
    if len(present) < 2:
        raise ValueError("a fold's training rows all have one class")
    # A transformer may refuse an empty matrix, so a job with no test rows gets a training row.
    others = [
        test if len(test) else train[:1],
        *([] if valid is None or valid is test else [valid]),
    ]
    prepared = _prepare(job, classifier, table, train, others, cache)
    matrices = [estimator_input(blocks, classifier.sparse) for blocks in prepared.others]

    spent = time.perf_counter() - started
    seconds = job.seconds and max(job.seconds - spent, min(job.seconds, SHORTEST_FIT))
    if classifier.stops_early and job.rounds:
        watch: Timer = Replay(seconds, matrices[0], job.rounds)
    elif valid is None:
        watch = Timer(seconds)
    else:
        watch = _cross_stop(seconds, matrices[-1], table.rows.take(valid), present, job)
    X, task = _training_matrix(job, classifier, prepared)
    # A table that is too large for the cache is now held once, not twice.
    prepared = replace(prepared, train={})
    estimator, fit_seconds = _fit(job, classifier, X, prepared.rows, task, watch)
    # A fit that follows the clock leaves some of its time for saving.
    cut_short = watch.used() >= 0.8 and not isinstance(watch, Replay)

    watched = watch if valid is test and isinstance(watch, CrossStop) else None
    probabilities, predict_seconds = _predict(estimator, matrices[0], len(present), watched)
    result = Result(
        job.key,
        widen(probabilities[: len(test)].astype(np.float32), present.tolist(), table.rows.classes),
        calibrated=hasattr(estimator, "predict_proba"),
        rows=len(train),
        fit_seconds=prepared.fit_seconds + fit_seconds,
        predict_seconds=prepared.predict_seconds + predict_seconds,
        cut_short=cut_short,
    )
    if not job.keep_model:
        return result
    name, blob = pack(estimator, classifier.save)
    form = classifier.save is not None, classifier.sparse, tuple(present.tolist()), watch.rounds
    pipeline = Pipeline(prepared.steps, name, *form)
    return replace(result, pipeline=pipeline, blobs=prepared.blobs | {name: blob})


def _choose_rows(
    job: Job, classifier: Classifier, rows: Rows
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The rows that train, those that get a prediction, and those that early stopping watches."""
    train, test = job.fold.train, job.fold.test
    if job.max_rows and len(train) > job.max_rows:
        train = train[_sample(rows.y[train], job.max_rows, job.seed)]
    if not classifier.stops_early or job.rounds:
        return train, test, None
    if job.stop_on_test:
        return train, test, test
    try:
        inner = splits.holdout(rows.take(train), min(len(train) // 7, 10_000), job.seed)
    except InputError:
        return train, test, None
    if len(inner.test) < 5 or len(np.unique(rows.y[train[inner.train]])) < 2:
        return train, test, None
    return train[inner.train], test, train[inner.test]


def _sample(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Random rows, among them at least one of each class."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    firsts = shuffled[np.unique(y[shuffled], return_index=True)[1]]
    return np.union1d(shuffled[: max(size - len(firsts), 0)], firsts)


def _prepare(
    job: Job,
    classifier: Classifier,
    table: Table,
    train: np.ndarray,
    others: list[np.ndarray],
    cache: Cache,
) -> Prepared:
    key: tuple[Any, ...] = table.id, job.fold.id, job.seed, len(train), len(others), job.keep_model
    prepared = cache.get(
        key, partial(preparing.start, table.blocks, table.rows, table.image_shape, train, others)
    )
    for step, params in preparing.whole_chain(classifier, job.config):
        if not any(kind in prepared.train for kind in step.takes):
            continue
        key = *key, step.name, repr(params)
        try:
            make = partial(preparing.advance, prepared, step, params, job.seed, job.keep_model)
            prepared = cache.get(key, make)
        except Exception as error:
            error.add_note(f"(in the preprocessor {step.name})")
            raise
    if not prepared.train:
        raise ValueError("no column varies within a fold's training rows")
    return prepared


def _cross_stop(
    seconds: float | None, X: Any, rows: Rows, present: np.ndarray, job: Job
) -> CrossStop:
    known = np.isin(rows.y, present)
    y = np.where(known, np.searchsorted(present, rows.y), 0)
    weight = known * (1.0 if rows.weight is None else rows.weight)
    return CrossStop(seconds, X, y, weight, splits.parts(rows, 5, job.seed), job.tempered)


def _training_matrix(job: Job, classifier: Classifier, prepared: Prepared) -> tuple[Any, Task]:
    X = estimator_input(prepared.train, classifier.sparse)
    columns = [column for block in in_order(prepared.train) for column in block.columns]
    task = prepared.task(columns, job.seed + job.variation, sparse=not isinstance(X, np.ndarray))
    return X, replace(task, resource=job.resource)


def _fit(
    job: Job, classifier: Classifier, X: Any, rows: Rows, task: Task, watch: Timer
) -> tuple[Any, float]:
    y, weight, seed = rows.y.copy(), None if rows.weight is None else rows.weight.copy(), task.seed
    estimator = classifier.build(from_labels(classifier.space, job.config.own_params()), task)
    started = time.perf_counter()
    # An estimator whose `build` leaves the seed unset draws from NumPy's global generator.
    np.random.seed(seed % 2**32)
    if classifier.fit:
        classifier.fit(estimator, X, y, weight, watch)
    elif weight is None:
        estimator.fit(X, y)
    elif "sample_weight" in inspect.signature(estimator.fit).parameters:
        estimator.fit(X, y, sample_weight=weight)
    else:
        drawn = np.random.default_rng(seed).choice(len(y), len(y), p=weight / weight.sum())
        drawn = np.concatenate([drawn, np.unique(y, return_index=True)[1]])
        estimator.fit(X[drawn], y[drawn])
    return estimator, time.perf_counter() - started


def _predict(
    estimator: Any, X: Any, classes: int, watch: CrossStop | None
) -> tuple[np.ndarray, float]:
    """The test rows' probabilities, and the time that predicting them all takes."""
    started = time.perf_counter()
    if watch is not None and watch.best is not None:
        check = probabilities_of(estimator, X[:SPOT_CHECK_ROWS], classes)
        # The reports stand for the model only if it really is that of its best round.
        if np.abs(check - watch.best[: len(check)]).max() < 0.02:
            return watch.honest, (time.perf_counter() - started) * X.shape[0] / len(check)
    return probabilities_of(estimator, X, classes), time.perf_counter() - started
