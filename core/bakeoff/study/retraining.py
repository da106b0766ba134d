"""Fits a blend's members again on every row of a table, with no search."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.model.model import Member
from bakeoff.model.pipeline import Pipeline
from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import LIMIT_WITHOUT_BUDGET
from bakeoff.search.trial import Plan
from bakeoff.workers.executor import Executor
from bakeoff.workers.job import Fold, Job, Result, Table


def retrain(
    members: Sequence[tuple[Member, Family]],
    table: Table,
    seed: int,
    executor: Executor,
    deadline: float | None = None,
) -> list[Result | None]:
    """A result for each member, or None where the deadline came first."""
    executor.share(table)
    executor.deadline = deadline
    seconds = deadline and deadline - time.perf_counter()
    for index, (member, family) in enumerate(members):
        config = Config(member.preprocessors, member.params)
        job = job_on_all_rows(("retrain", index, 0), family, config, member.pipelines, table, seed)
        executor.submit(replace(job, max_rows=member.max_rows, seconds=seconds))
    results: dict[int, Result] = {}
    while len(results) < len(members) and (deadline is None or time.perf_counter() < deadline):
        results |= {r.key[1]: r for r in executor.results(0.05) if r.key[0] == "retrain"}
    return [results.get(index) for index in range(len(members))]


def job_on_all_rows(
    key: tuple[Any, ...],
    family: Family,
    config: Config,
    earlier: Sequence[Pipeline],
    table: Table,
    seed: int,
) -> Job:
    """An iterative fit runs for as many rounds as the `earlier` ones, so no row is held out."""
    fold = Fold.of(np.arange(len(table.rows)), np.arange(0))
    before = [pipeline.rounds for pipeline in earlier if pipeline.rounds]
    rounds = round(statistics.mean(before)) if before else None
    plan = Plan(family, config, 0.0, limit=LIMIT_WITHOUT_BUDGET)
    return plan.job(key, table.id, fold, seed, rounds=rounds)


def with_pipeline(member: Member, result: Result | None) -> Member:
    """The member as retrained, or as it was if that failed."""
    return replace(member, pipelines=(result.pipeline,)) if result and result.pipeline else member
