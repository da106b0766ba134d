"""Turn race.py's results into Markdown tables, and a picture of loss against time.

Each of Bakeoff's losses is set over the best peer's at 60 s on the same table.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from race import stem_of

PEER_SECONDS = 60
LARGE_ROWS = 10_000
RESAMPLES = 2000


def print_losses(results: pd.DataFrame) -> None:
    names = results["contender"] + ", " + results["budget"].astype(str) + " s"
    losses = results.assign(name=names).pivot(index=["rows", "table"], columns="name")["log_loss"]
    print("| Table | Rows |", " | ".join(losses.columns), "|")
    print("|---|" + "---:|" * (len(losses.columns) + 1))
    for (rows, table), row in losses.iterrows():
        cells = [f"**{loss:.4f}**" if loss == row.min() else f"{loss:.4f}" for loss in row]
        print(f"| {table} | {rows:,} |", " | ".join(cells).replace("nan", ""), "|")


def clearly_higher(folder: Path, first: pd.Series, second: pd.Series) -> bool:
    """Whether the 95% interval of a paired bootstrap over the test rows lies above zero."""
    one, other = (
        np.load(folder / f"{stem_of(run['table'], run['contender'], run['budget'])}.npy")
        for run in (first, second)
    )
    gaps, random = one - other, np.random.default_rng(0)
    means = [random.choice(gaps, len(gaps)).mean() for _ in range(RESAMPLES)]
    return bool(np.quantile(means, 0.025) > 0)


def print_ratios(folder: Path, title: str, ours: pd.DataFrame, rivals: pd.DataFrame) -> None:
    """`rivals` has one run for each table."""
    rivals = rivals.set_index("table", drop=False)
    print(f"\nAgainst {title}:\n")
    print("| Budget | Tables | Median | Geometric mean | Lower on | Clearly higher on | Longest |")
    print("|---|---|---:|---:|---:|---|---:|")
    for budget, runs in ours[ours["table"].isin(rivals.index)].groupby("budget"):
        large = runs["rows"] >= LARGE_ROWS
        for size, part in {"small": runs[~large], "large": runs[large], "all": runs}.items():
            if part.empty:
                continue
            ratios = part["log_loss"] / part["table"].map(rivals["log_loss"])
            higher = [
                run["table"]
                for _, run in part.iterrows()
                if clearly_higher(folder, run, rivals.loc[run["table"]])
            ]
            print(
                f"| {budget} s | {size} | {ratios.median():.3f} | "
                f"{np.exp(np.log(ratios).mean()):.3f} | {(ratios < 1).sum()} of {len(ratios)} | "
                f"{', '.join(higher) or 'none'} | {part['fit_seconds'].max():.2f} s |"
            )


def draw(ours: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    by_table = ours.pivot(index="budget", columns="table", values="ratio")
    lines = axes.plot(by_table, color="#9db8d2", marker=".", linewidth=0.8)
    lines[0].set_label("Bakeoff on one table")
    median = ours.groupby("budget")["ratio"].median()
    axes.plot(median, color="#0b5cad", marker="o", linewidth=2.5, label="Median")
    axes.axhline(1, color="#d55e00", linestyle=":", linewidth=1)
    axes.plot(PEER_SECONDS, 1, "D", color="#d55e00", markersize=8, label="The best peer")
    ticks = sorted({*median.index, PEER_SECONDS})
    axes.set(xscale="log", xlabel="Budget", ylabel="Test log loss over the best peer's")
    axes.set_xticks(ticks, [f"{tick:g} s" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=130)


def best_of(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.loc[runs.groupby("table")["log_loss"].idxmin()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="race.py's results.csv")
    parser.add_argument("--tables", help="names with commas between; default: all")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    results, folder = pd.read_csv(options.results), options.results.parent
    if options.tables:
        results = results[results["table"].isin(options.tables.split(","))]
    is_ours = results["contender"].str.startswith("bakeoff")
    peers, ours = results[~is_ours], results[is_ours]
    print_losses(results)
    for budget, runs in peers.groupby("budget"):
        print_ratios(folder, f"the best peer at {budget} s", ours, best_of(runs))
    for budget in sorted(set(ours["budget"]))[:-1]:
        longer, shorter = ours[ours["budget"] > budget], ours[ours["budget"] == budget]
        print_ratios(folder, f"Bakeoff at {budget} s", longer, best_of(shorter))
    if options.picture:
        best = peers[peers["budget"] == PEER_SECONDS].groupby("table")["log_loss"].min()
        ours = ours.assign(ratio=ours["log_loss"] / ours["table"].map(best))
        draw(ours.dropna(subset="ratio"), options.picture)


if __name__ == "__main__":
    main()
