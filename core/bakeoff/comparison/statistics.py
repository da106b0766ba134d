"""What can be concluded from a comparison: mean scores, ranks and tests."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison import growth, significance
from bakeoff.comparison.results import Failure, Results
from bakeoff.comparison.significance import ALPHA, DECIMALS
from bakeoff.comparison.verdict import verdict
from bakeoff.scoring.metrics import METRICS

PAIR = ["dataset", "classifier"]
TIMES = ["fit_seconds", "predict_seconds"]
TEST = ["first", "second", "wins", "ties", "losses", "difference", "statistic", "p", "p_holm"]
"""A test of two families. Wins are the first's, and the difference is first less second."""


@dataclass(frozen=True, eq=False)
class Statistics:
    """Each part is computed when it is first asked for."""

    results: Results

    @cached_property
    def classifiers(self) -> list[str]:
        """Every family: the ranked ones first, best to worst."""
        return list(dict.fromkeys([*self.ranks, *self.results.classifiers]))

    @cached_property
    def metrics(self) -> list[str]:
        """The comparison's own metric, then the others."""
        others = [name for name in METRICS if name in self.results.splits]
        return list(dict.fromkeys([self.results.metric, *others]))

    @cached_property
    def splits(self) -> pd.DataFrame:
        """The splits that count. A family that failed on one split of a table has none there."""
        splits, numbers = self.results.splits, [*self.metrics, *TIMES, "train_rows", "test_rows"]
        splits = splits.reindex(columns=[*PAIR, "split", "params", *numbers])
        failed = {(failure.dataset, failure.classifier) for failure in self.results.failures}
        kept = [
            pair not in failed for pair in zip(splits["dataset"], splits["classifier"], strict=True)
        ]
        splits = splits.loc[np.array(kept, bool)].astype(dict.fromkeys(numbers, float))
        # Means over different splits cannot be compared, as after an interruption.
        done = splits.groupby(PAIR)["split"].transform("nunique")
        return splits[done == splits.groupby("dataset")["split"].transform("nunique")]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For each table and family with a result: means over the splits, and NAME_sd."""
        grouped = self.splits.groupby(PAIR, sort=False)
        measures = grouped[[*self.metrics, *TIMES]]
        parts = [measures.mean(), measures.std().add_suffix("_sd"), grouped.size().rename("splits")]
        columns = [name + end for name in [*self.metrics, *TIMES] for end in ("", "_sd")]
        return pd.concat(parts, axis=1)[[*columns, "splits"]].reset_index()

    @cached_property
    def missing(self) -> dict[tuple[str, str], Failure]:
        """Why each table and family that is not in `scores` is not."""
        known = {(each.dataset, each.classifier): each for each in self.results.failures}
        scored = set(zip(self.scores["dataset"], self.scores["classifier"], strict=True))
        families = self.results.classifiers
        pairs = ((table, family) for table in self.results.datasets for family in families)
        return {
            pair: known.get(pair) or Failure(*pair, "it has not run on every split", "unfinished")
            for pair in pairs
            if pair not in scored
        }

    def grid(self, measure: str) -> pd.DataFrame:
        """A column of `scores` with tables down and families across; NaN where there is none."""
        wide = self.scores.pivot(index="dataset", columns="classifier", values=measure)
        return wide.reindex(index=list(self.results.datasets), columns=self.results.classifiers)

    def sign(self, measure: str) -> int:
        """1 if more is better, and -1 if less is."""
        if measure == self.results.metric:
            return 1 if self.results.greater_is_better else -1
        return -1 if measure in ("log_loss", *TIMES) else 1

    @cached_property
    def block(self) -> pd.DataFrame:
        """The mean scores that are ranked: every family in it has one on every table in it."""
        return complete_block(self.grid(self.results.metric).astype(float))

    @cached_property
    def left_out(self) -> dict[str, list[str]]:
        """The families and tables that the ranks do not cover."""
        return {
            "classifiers": [name for name in self.results.classifiers if name not in self.block],
            "datasets": [name for name in self.results.datasets if name not in self.block.index],
        }

    @cached_property
    def ranks(self) -> dict[str, float]:
        """Each family's mean rank, the best first."""
        if self.block.empty:
            return {}
        means = zip(self.block.columns, self._table_ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(means, key=lambda each: each[1]))

    @cached_property
    def friedman(self) -> tuple[float, float] | None:
        """The statistic and its p, given two tables and three families."""
        tables, families = self.block.shape
        return significance.friedman(self._table_ranks) if tables > 1 and families > 2 else None

    @cached_property
    def wilcoxon(self) -> pd.DataFrame:
        """Each pair of families across the tables, given two tables."""
        if len(self.block) < 2 or len(self.ranks) < 2:
            return pd.DataFrame(columns=TEST)
        pairs, differences = _differences(self.block[list(self.ranks)])
        statistic, p = np.array([significance.wilcoxon(each) for each in differences.T]).T
        return self._tested(pairs, differences, statistic, p)

    @cached_property
    def corrected_t(self) -> dict[str, pd.DataFrame]:
        """For each table with two splits: each pair of families across those, the best first."""
        metric, tests = self.results.metric, {}
        for table, splits in self.splits.groupby("dataset", sort=False):
            wide = splits.pivot(index="split", columns="classifier", values=metric)
            wide = wide.dropna(axis=1, how="all").dropna()
            if min(wide.shape) > 1:
                order = (-self.sign(metric) * wide.mean()).sort_values(kind="stable").index
                pairs, differences = _differences(wide[order])
                ratio = splits["test_rows"].sum() / splits["train_rows"].sum()
                t, p = significance.corrected_t(differences, ratio)
                tests[table] = self._tested(pairs, differences, t, p)
        return tests

    @property
    def deciding_tests(self) -> pd.DataFrame:
        """The pairwise tests that go with the ranks."""
        if len(self.block) == 1:
            return self.corrected_t.get(self.block.index[0], self.wilcoxon)
        return self.wilcoxon

    @cached_property
    def cliques(self) -> list[list[str]]:
        """The longest runs of families, in order of rank, within which no two are told apart."""
        names, tests = list(self.ranks), self.deciding_tests
        differing = tests.loc[tests["p_holm"] < ALPHA, ["first", "second"]]
        apart = set(map(frozenset, differing.to_numpy()))
        runs, end = [], 0
        for start in range(len(names)):
            reached = end = max(end, start + 1)
            while end < len(names) and not any({n, names[end]} in apart for n in names[start:end]):
                end += 1
            if end > reached:
                runs.append(names[start:end])
        return runs

    @cached_property
    def verdict(self) -> list[str]:
        """The conclusion, in a few plain sentences."""
        return verdict(self)

    def to_json(self) -> dict[str, Any]:
        """What `bakeoff compare --json` prints. An undefined number is None."""
        statistic, p = self.friedman or (None, None)
        one_table = len(self.block) == 1
        return {
            "metric": self.results.metric,
            "scores": _records(self.scores),
            "ranks": self.ranks,
            "tests": {
                "friedman": {"statistic": statistic, "p": p},
                "wilcoxon": _records(self.wilcoxon),
                "corrected_t": _records(self.deciding_tests) if one_table else [],
                "left_out": self.left_out,
            },
            "failures": [vars(failure) for failure in self.missing.values()],
            "scaling": _records(growth.exponents(self.results)),
            "verdict": " ".join(self.verdict),
        }

    @cached_property
    def _table_ranks(self) -> np.ndarray:
        return significance.rank(self.sign(self.results.metric) * self.block.to_numpy())

    def _tested(
        self,
        pairs: list[tuple[str, str]],
        differences: np.ndarray,
        statistic: np.ndarray,
        p: np.ndarray,
    ) -> pd.DataFrame:
        gains = self.sign(self.results.metric) * differences.round(DECIMALS)
        record = [outcome.sum(axis=0) for outcome in (gains > 0, gains == 0, gains < 0)]
        columns = *zip(*pairs, strict=True), *record, differences.mean(axis=0), statistic, p
        return pd.DataFrame(dict(zip(TEST, [*columns, significance.holm(p)], strict=True)))


def complete_block(grid: pd.DataFrame) -> pd.DataFrame:
    """Drop the table or family with the largest share of gaps, until there is no gap."""
    grid = grid.dropna(how="all").dropna(axis=1, how="all")
    while (gaps := grid.isna()).to_numpy().any():
        tables, families = gaps.mean(axis=1), gaps.mean(axis=0)
        last_pair = len(families) == 2 and tables.min() == 0
        if families.max() >= tables.max() and not last_pair:
            grid = grid.drop(columns=families.idxmax())
        else:
            grid = grid.drop(index=tables.idxmax())
    return grid


def _differences(scores: pd.DataFrame) -> tuple[list[tuple[str, str]], np.ndarray]:
    """Each pair of columns, and the first less the second."""
    first, second = np.triu_indices(scores.shape[1], 1)
    values = scores.to_numpy()
    return list(combinations(scores.columns, 2)), values[:, first] - values[:, second]


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {k: None if isinstance(v, float) and not isfinite(v) else v for k, v in record.items()}
        for record in frame.to_dict("records")
    ]
