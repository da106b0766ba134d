"""A comparison's tables, by name."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison import growth
from bakeoff.comparison.significance import ALPHA, DECIMALS
from bakeoff.comparison.statistics import PAIR, TIMES, Statistics
from bakeoff.comparison.verdict import rivals
from bakeoff.data.column import KINDS
from bakeoff.report.text import Grid, parameters, score, seconds

MOST_ACROSS = 8
HOLM = f"Two families differ at the {ALPHA:.0%} level where p holm is under {ALPHA}."


@dataclass(frozen=True, eq=False)
class Table:
    caption: str
    frame: pd.DataFrame
    """The values at full precision."""
    shown: Grid | None = None
    """The table as people read it, where that is more than `frame` rounded."""
    keys: int = 1
    """How many of the first columns name a row."""

    @cached_property
    def grid(self) -> Grid:
        if self.shown:
            return self.shown
        columns = [[_cell(name, v) for v in values.tolist()] for name, values in self.frame.items()]
        numeric = [dtype.kind in "iuf" for dtype in self.frame.dtypes]
        header = [name.replace("_", " ") for name in self.frame.columns]
        return Grid(header, list(zip(*columns, strict=True)), numeric)


def tables(found: Statistics) -> dict[str, Table]:
    """Every table that has a row. Its name is safe as a file's."""
    results = found.results
    made = {_file_stem(name): _measure(found, name) for name in [*found.metrics, *TIMES]}
    made |= {
        "scores": Table("Means over the splits, and standard deviations.", _scores(found), keys=2),
        "ranks": Table(
            f"Mean ranks on {results.metric}; 1 is the best. Wins, ties and losses are against "
            "each other family on each table, by mean score.",
            _ranks(found),
        ),
        "friedman": Table("The Friedman test, corrected for ties.", _friedman(found)),
        "wilcoxon": Table(
            "Wilcoxon's signed-rank test across the tables, two-sided, with the ranks of ties "
            f"split evenly. Wins, ties and losses are the first family's. {HOLM}",
            found.wilcoxon,
            keys=2,
        ),
        "best": Table(
            "Each table's best family, and those that the corrected resampled t-test with Holm's "
            f"correction cannot tell from it at the {ALPHA:.0%} level.",
            _best(found),
        ),
        "corrected_t": Table(
            "The corrected resampled t-test of Nadeau and Bengio, with Holm's correction within "
            f"each table. Wins, ties and losses are the first family's, over the splits. {HOLM}",
            _corrected_t(found),
            keys=3,
        ),
        "parameters": Table(
            "The parameters that were chosen most often, and on how many of the splits.",
            _parameters(found),
            keys=2,
        ),
        "datasets": Table(
            "The tables, with their columns by kind. Majority is the largest class's share of the "
            "rows; copies, the share of test rows that have a copy in training.",
            _datasets(found),
        ),
        "failures": Table("What has no score, and why.", _failures(found)),
        "exponents": Table(
            "The p of seconds = overhead + c × rows^p: 1 is linear and 2 quadratic. There is none "
            "with under three sizes, or where time hardly grew. Rows are of the largest fit.",
            growth.exponents(results),
            keys=2,
        ),
        "scaling": Table("Mean score and median times by rows.", growth.curves(results), keys=3),
    }
    return {name: table for name, table in made.items() if not table.frame.empty}


def _measure(found: Statistics, measure: str) -> Table:
    """One metric or time, for every table and family."""
    means, spreads = (found.grid(name)[found.classifiers] for name in (measure, f"{measure}_sd"))
    merits = (found.sign(measure) * means.astype(float)).round(DECIMALS)
    best = merits.eq(merits.max(axis=1), axis=0).to_numpy()
    values, texts = means.to_numpy(object, copy=True), np.empty(means.shape, object)
    down, across, corner, spread = (
        list(means.index),
        list(means.columns),
        "dataset",
        spreads.to_numpy(),
    )
    for (row, column), mean in np.ndenumerate(values):
        if failure := found.missing.get((down[row], across[column])):
            values[row, column] = texts[row, column] = failure.status
        else:
            texts[row, column] = _with_spread(measure, mean, spread[row, column])
    frame = pd.DataFrame(values, columns=across).infer_objects()
    frame.insert(0, corner, down, allow_duplicates=True)
    if len(across) > max(MOST_ACROSS, len(down)):
        down, across, corner, texts, best = across, down, "classifier", texts.T, best.T
    rows = [(name, *cells) for name, cells in zip(down, texts, strict=True)]
    bold = {(row, column + 1) for row, column in np.argwhere(best).tolist()}
    what = "mean" if measure in TIMES else "mean ± standard deviation"
    caption = f"{measure}: {what} over the splits. Each table's best is in bold."
    return Table(
        caption, frame, Grid([corner, *across], rows, [False] + [True] * len(across), bold)
    )


def _with_spread(measure: str, mean: float, spread: float) -> str:
    if measure in TIMES:
        return seconds(mean)
    if np.isnan(mean):
        return "undefined"
    return f"{mean:.3f}" if np.isnan(spread) else f"{mean:.3f} ± {spread:.3f}"


def _scores(found: Statistics) -> pd.DataFrame:
    absent = pd.DataFrame([vars(failure) for failure in found.missing.values()])
    frame = pd.concat([found.scores.assign(status="scored"), absent], ignore_index=True)
    frame = frame.astype({"splits": "Int64"})
    return frame[[*PAIR, "status", *found.scores.columns.drop(PAIR)]]


def _ranks(found: Statistics) -> pd.DataFrame:
    names, metric = list(found.ranks), found.results.metric
    block = found.block[names].to_numpy(float)
    gains = (found.sign(metric) * (block[:, :, None] - block[:, None, :])).round(DECIMALS)
    return pd.DataFrame(
        {
            "classifier": names,
            "mean_rank": list(found.ranks.values()),
            f"mean_{metric}": block.sum(axis=0) / max(len(block), 1),
            "wins": (gains > 0).sum(axis=(0, 2)),
            "ties": (gains == 0).sum(axis=(0, 2)) - len(block),
            "losses": (gains < 0).sum(axis=(0, 2)),
        }
    )


def _friedman(found: Statistics) -> pd.DataFrame:
    rows = [(*found.block.shape, *found.friedman)] if found.friedman else []
    return pd.DataFrame(rows, columns=["datasets", "classifiers", "statistic", "p"])


def _best(found: Statistics) -> pd.DataFrame:
    rows = []
    for table, tests in found.corrected_t.items():
        best = tests["first"].iloc[0]
        apart, alike = rivals(tests, best)
        rows.append((table, best, len(apart), ", ".join(alike)))
    return pd.DataFrame(rows, columns=["dataset", "best", "clearly_beats", "not_told_from"])


def _corrected_t(found: Statistics) -> pd.DataFrame:
    if not found.corrected_t:
        return pd.DataFrame()
    return pd.concat(found.corrected_t, names=["dataset"]).reset_index(0).reset_index(drop=True)


def _parameters(found: Statistics) -> pd.DataFrame:
    rows = []
    for pair, chosen in found.splits.groupby(PAIR, sort=False)["params"]:
        by_key = [(json.dumps(each, sort_keys=True, default=str), each) for each in chosen]
        key, times = Counter(key for key, _ in by_key).most_common(1)[0]
        rows.append((*pair, f"{times} of {len(by_key)}", parameters(dict(by_key)[key])))
    return pd.DataFrame(rows, columns=[*PAIR, "splits", "parameters"])


def _datasets(found: Statistics) -> pd.DataFrame:
    datasets = found.results.datasets
    kinds = [kind for kind in KINDS if any(each.columns.get(kind) for each in datasets.values())]
    rows = [
        {
            "dataset": name,
            "rows": facts.rows,
            "columns": sum(facts.columns.values()),
            **{kind: facts.columns.get(kind, 0) for kind in kinds},
            "classes": len(facts.class_counts),
            "majority": max(facts.class_counts.values()) / sum(facts.class_counts.values()),
            "blanks": float(facts.blanks),
            "copies": np.nan if facts.copies is None else float(facts.copies),
        }
        for name, facts in datasets.items()
    ]
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def _failures(found: Statistics) -> pd.DataFrame:
    where: dict[tuple[str, str, str], list[str]] = {}
    for each in found.missing.values():
        where.setdefault((each.classifier, each.status, each.reason), []).append(each.dataset)
    rows = [
        (
            *what,
            "every table" if 1 < len(names) == len(found.results.datasets) else ", ".join(names),
        )
        for what, names in where.items()
    ]
    return pd.DataFrame(rows, columns=["classifier", "status", "reason", "datasets"])


def _cell(column: str, value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return "" if value is pd.NA else str(value)
    if np.isnan(value):
        return ""
    if column in ("p", "p_holm"):
        return "< 0.0001" if value < 0.0001 else f"{value:.4f}"
    if column in ("majority", "blanks", "copies"):
        return f"{value:.1%}"
    if column in ("mean_rank", "statistic", "fit_exponent", "predict_exponent"):
        return f"{value:.2f}"
    return seconds(value) if "seconds" in column else score(value)


def _file_stem(measure: str) -> str:
    """A user's scorer can have any name."""
    plain = measure.isascii() and measure.isidentifier()
    return measure if plain else "score"
