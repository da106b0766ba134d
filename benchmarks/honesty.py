"""Sets studies' estimates of accuracy against the truth, on pure noise and on small samples.

python benchmarks/honesty.py SUITE [--studies 48] [--trials 30] [--seconds S] [--results FILE]

SUITE is a folder of tables with an index.csv. Each study is appended to the results file, and a
later run continues from there.
"""

import argparse
import contextlib
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bakeoff

SIZES = (100, 200, 400)
TRUTH_ROWS = 5_000
SMALLEST_TABLE = 4_500
MOST_CLASSES = 6
"""More make a sample of 100 rows thin, and boosting slow."""
NOISE_EVERY = 4


def noise(rows: int, generator: np.random.Generator) -> pd.DataFrame:
    frame = pd.DataFrame(generator.normal(size=(rows, 15))).add_prefix("x")
    for index in range(5):
        frame[f"c{index}"] = generator.choice(list("abcdef"), rows)
    return frame.assign(target=generator.integers(0, 2, rows))


def large_tables(suite: Path) -> list[str]:
    index = pd.read_csv(suite / "index.csv")
    chosen = (
        (index["use"] == "tune")
        & (index["rows"] >= SMALLEST_TABLE)
        & (index["classes"] <= MOST_CLASSES)
    )
    return index["name"][chosen].tolist()


def draw(number: int, suite: Path) -> tuple[str, pd.DataFrame, pd.DataFrame]:
    """A study's table, its rows, and the other rows that give the truth."""
    generator, tables = np.random.default_rng(number), large_tables(suite)
    turn, place = divmod(number, NOISE_EVERY)
    if place == 0:
        name, size = "noise", SIZES[turn % len(SIZES)]
        frame = noise(size + TRUTH_ROWS, generator)
    else:
        lap, table = divmod(number - turn - 1, len(tables))
        name, size = tables[table], SIZES[(lap + table) % len(SIZES)]
        frame = pd.read_csv(suite / f"{name}.csv.gz").sample(frac=1, random_state=generator)
    return name, frame[:size], frame[size : size + TRUTH_ROWS]


def measure(number: int, suite: Path, trials: int) -> dict[str, object]:
    name, sample, rest = draw(number, suite)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        study = bakeoff.tune(
            sample, "target", trials=trials, metric="accuracy", seed=number, jobs=0, record=False
        )
        # Beside so small a sample, the other rows are bound to be out of its range.
        with warnings.catch_warnings(action="ignore"):
            predicted = study.model.predict(rest)
        return {
            "study": number,
            "table": name,
            "rows": len(sample),
            "trials": trials,
            **{key: round(getattr(study.estimate, key), 5) for key in ("value", "low", "high")},
            "beats_baseline": study.estimate.beats_baseline,
            "best_trial": round(study.leaderboard["score"][0], 5),
            "truth": round(float((predicted == rest["target"]).mean()), 5),
        }


def binomial_width(accuracy: pd.Series, rows: pd.Series) -> pd.Series:
    """Of Wilson's 95% interval."""
    pull = 1.96**2 / rows
    return 2 * np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)


def summarise(results: pd.DataFrame) -> pd.Series:
    error = results["value"] - results["truth"]
    width = (results["high"] - results["low"]) / binomial_width(results["value"], results["rows"])
    return pd.Series(
        {
            "studies": len(results),
            "mean error": error.mean(),
            "its standard error": error.sem(),
            "coverage": results["truth"].between(results["low"], results["high"]).mean(),
            "mean width over binomial": width.mean(),
            "greatest width over binomial": width.max(),
            "said to beat the baseline": results["beats_baseline"].mean(),
            "mean error of the best trial": (results["best_trial"] - results["truth"]).mean(),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--studies", type=int, default=48)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=np.inf, help="start none after this")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    arguments = parser.parse_args()
    end, path = time.perf_counter() + arguments.seconds, arguments.results
    path.touch()
    for number in range(len(path.read_text().splitlines()), arguments.studies):
        line = json.dumps(measure(number, arguments.suite, arguments.trials))
        with path.open("a") as file:
            print(line, file=file)
        if time.perf_counter() > end:
            break
    results = pd.read_json(path, lines=True)
    is_noise = results["table"] == "noise"
    parts = {"noise": results[is_noise], "samples": results[~is_noise], "all": results}
    print(pd.DataFrame({name: summarise(part) for name, part in parts.items()}).round(4))


if __name__ == "__main__":
    main()
