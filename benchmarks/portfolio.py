"""Choose starting configurations from the bank that bank.py fills.

Configurations are picked greedily for the blend's test loss per second, on each size of table.
The choice is then checked by making it without some tables, and scoring it on those.
"""

import argparse
import pickle
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from bank import configurations
from threadpoolctl import threadpool_limits

from bakeoff.plugins.classifiers._size import LARGE, MEDIUM, SMALL
from bakeoff.scoring.blend import fit_blend
from bakeoff.scoring.pooling import Truth, calibrate
from bakeoff.search.candidates import assess

OVERHEAD = 0.03
"""The seconds that any trial takes to score and record."""
MIXTURE_STEPS = 12


@dataclass(eq=False)
class Bank:
    """The results on one split of a table."""

    folder: Path

    def __post_init__(self) -> None:
        self.layout, test_rows = pickle.loads((self.folder / "rows").read_bytes())
        self.test, self.table = Truth(test_rows), self.folder.name.partition("@")[0]
        files = (path for path in self.folder.iterdir() if path.name != "rows")
        self.runs = {p.name: run for p in files if (run := pickle.loads(p.read_bytes()))}
        for run in self.runs.values():
            run["calibration"], calibrated, _ = assess(run["raw"], self.layout)
            run["mean"] = run["test"].mean(axis=0)
            on_test = calibrate(run["mean"], run["calibration"], self.layout.prior)
            run["right"] = self.layout.truth.pick(calibrated), self.test.pick(on_test)

    def blend_loss(self, names: list[str]) -> float:
        """The test loss of the real blend."""
        runs, layout = [self.runs[name] for name in names if name in self.runs], self.layout
        calibrations = np.array([run["calibration"] for run in runs])
        used, blend = fit_blend([r["raw"] for r in runs], calibrations, layout.truth, layout.prior)
        return self.test.loss(blend.apply([runs[index]["mean"] for index in used]))

    @cache  # noqa: B019
    def mixture_loss(self, names: frozenset[str]) -> float:
        """The test loss of a greedy mixture, which stands in for the blend and is far quicker."""
        runs = [self.runs[name] for name in sorted(names) if name in self.runs]
        seen, unseen = (np.array([run["right"][side] for run in runs]) for side in (0, 1))
        total, chosen = np.zeros_like(seen[0]), []
        for _ in range(MIXTURE_STEPS):
            chosen.append(np.log(seen + total).sum(axis=1).argmax())
            total += seen[chosen[-1]]
        return float(-np.log(unseen[chosen].mean(axis=0)).mean())


def regret(losses: list[float]) -> float:
    """Relative losses, steadied where a loss is near zero."""
    return float(np.log(np.array(losses) + 0.03).mean())


def choose(banks: list[Bank], names: list[str], count: int) -> list[str]:
    def seconds(name: str) -> float:
        return OVERHEAD + np.mean([b.runs[name]["seconds"] if name in b.runs else 6 for b in banks])

    def loss(chosen: list[str]) -> float:
        return regret([bank.mixture_loss(frozenset(chosen)) for bank in banks])

    chosen = [next(name for name in names if name.startswith("zeror"))]
    while len(chosen) <= min(count, len(names) - 1):
        before, rest = loss(chosen), [name for name in names if name not in chosen]
        # The root of the time, since a cheap gain is soon had by other means too.
        chosen.append(max(rest, key=lambda n: (before - loss([*chosen, n])) / seconds(n) ** 0.5))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bank", type=Path, default=Path("race-results/bank"))
    parser.add_argument("--configs", type=Path, default=Path(__file__).with_name("bank.jsonl"))
    parser.add_argument("--count", type=int, default=22)
    options = parser.parse_args()
    known = configurations(options.configs)
    every = [Bank(folder) for folder in sorted(options.bank.iterdir())]
    for size, (fewest, most) in {"small": SMALL, "medium": MEDIUM, "large": LARGE}.items():
        if not (banks := [bank for bank in every if fewest <= bank.layout.task.rows < most]):
            continue
        tables = sorted({bank.table for bank in banks})
        print(f"{size}: {len(banks)} splits of {len(tables)} tables")
        for name in choose(banks, list(known), options.count)[1:]:
            family, config = known[name]
            print(f"  {family.label} {config.chain!r} {config.params}")
        held_out, whole = [], []
        for part in range(3):
            left_out = [bank for bank in banks if bank.table in tables[part::3]]
            chosen = choose([b for b in banks if b not in left_out], list(known), options.count)
            held_out += [bank.blend_loss(chosen) for bank in left_out]
            whole += [bank.blend_loss(list(known)) for bank in left_out]
        ratio = np.exp(regret(held_out) - regret(whole))
        print(f"  On tables left out, {ratio:.3f} times the loss of all {len(known)} together.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
