"""Run many configurations once on each table, and keep their predictions for portfolio.py.

A table is split 70:30 as in race.py. Each configuration is fitted on the folds of the larger part
by the engine itself; its out-of-fold and test predictions and its time go into one small file.
"""

import argparse
import hashlib
import json
import pickle
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from bakeoff.data.dataset import prepare, prepare_labelled
from bakeoff.data.options import DataOptions
from bakeoff.model.model import Member, member_probabilities, unpack_members
from bakeoff.search.config import Config
from bakeoff.search.layout import Layout, choose_layout
from bakeoff.search.lineup import Family, resolve
from bakeoff.search.pacing import Pacing
from bakeoff.workers import fitting
from bakeoff.workers.job import Table
from bakeoff.workers.preparing import Cache

SLOWEST = 10.0
"""A configuration is passed over where its fits should take more seconds than this, and an
iterative fit is ended there."""


def configurations(file: Path) -> dict[str, tuple[Family, Config]]:
    """By a short digest. Each line of the file is [family, chain, parameters]."""
    found = {}
    for name, chain, params in map(json.loads, file.read_text().splitlines()):
        family = resolve(name)
        config = family.config(chain, params)
        found[f"{name}-{hashlib.sha256(config.key.encode()).hexdigest()[:6]}"] = family, config
    return found


def run(family: Family, config: Config, layout: Layout, test: Table, cache: Cache) -> dict | None:
    plan = Pacing(layout.task, 1, False, None).plan(family, config, None, 1, must=True)
    if plan.cost * len(layout.folds) > SLOWEST:
        return None
    plan = replace(plan, seconds=SLOWEST / len(layout.folds))
    started = time.process_time()
    jobs = [
        plan.job((), layout.table.id, f, 0, stop_on_test=True, tempered=True) for f in layout.folds
    ]
    results = [fitting.run(job, layout.table, cache) for job in jobs]
    seconds = time.process_time() - started
    if errors := [result.error for result in results if result.error]:
        print(family.label, config, errors[0])
        return None
    raw = np.empty((test.rows.classes, len(layout.scored)), np.float32)
    for fold, result in zip(layout.folds, results, strict=True):
        raw[:, layout.slots(fold)] = result.probabilities.T
    member = Member(family.label, family.label, config.chain, config.params, ())
    by_fold = [replace(member, pipelines=(result.pipeline,)) for result in results]
    fitted = unpack_members(by_fold, {k: v for result in results for k, v in result.blobs.items()})
    on_test = np.array(member_probabilities(by_fold, fitted, test.blocks, len(raw)), np.float32)
    return {"raw": raw, "test": on_test, "seconds": seconds, "declared": plan.cost * len(jobs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--bank", type=Path, default=Path("race-results/bank"))
    parser.add_argument("--configs", type=Path, default=Path(__file__).with_name("bank.jsonl"))
    parser.add_argument("--splits", type=int, default=1, help="how many of each table")
    options = parser.parse_args()
    for path, seed in product(options.tables, range(options.splits)):
        frame, folder = pd.read_csv(path), options.bank / f"{path.name.partition('.')[0]}@{seed}"
        halves = train_test_split(frame, test_size=0.3, stratify=frame["target"], random_state=seed)
        train = prepare(halves[0], DataOptions("target"))
        test = Table.of(prepare_labelled(halves[1], train.schema))
        layout, cache = choose_layout(Table.of(train), 0, None), Cache()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "rows").write_bytes(pickle.dumps((layout, test.rows)))
        for name, (family, config) in configurations(options.configs).items():
            if not (folder / name).exists():
                (folder / name).write_bytes(pickle.dumps(run(family, config, layout, test, cache)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
