"""Turn race.py's results into a Markdown table, and a picture of loss against time.

Each of Bakeoff's losses is set over the best peer's on the same table.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def geometric_mean(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios).mean()))


def print_table(results: pd.DataFrame, ours: pd.DataFrame) -> None:
    names = results["contender"] + ", " + results["budget"].astype(str) + " s"
    losses = results.assign(name=names).pivot(index=["rows", "table"], columns="name")["log_loss"]
    print("| Table | Rows |", " | ".join(losses.columns), "|")
    print("|---|" + "---:|" * (len(losses.columns) + 1))
    for (rows, table), row in losses.iterrows():
        cells = [f"**{loss:.4f}**" if loss == row.min() else f"{loss:.4f}" for loss in row]
        print(f"| {table} | {rows:,} |", " | ".join(cells).replace("nan", ""), "|")
    for budget, runs in ours.groupby("budget"):
        ratios = runs["ratio"]
        print(
            f"\n{budget} s: geometric mean {geometric_mean(ratios):.3f}, median "
            f"{ratios.median():.3f}, lower on {(ratios < 1).sum()} of {len(ratios)}; "
            f"the longest `tune` took {runs['fit_seconds'].max():.2f} s."
        )


def draw(ours: pd.DataFrame, peer_seconds: float, peer_name: str, path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    by_table = ours.pivot(index="budget", columns="table", values="ratio")
    lines = axes.plot(by_table, color="#9db8d2", marker=".", linewidth=0.8)
    lines[0].set_label("Bakeoff on one table")
    median = ours.groupby("budget")["ratio"].median()
    axes.plot(median, color="#0b5cad", marker="o", linewidth=2.5, label="Median")
    axes.axhline(1, color="#d55e00", linestyle=":", linewidth=1)
    axes.plot(peer_seconds, 1, "D", color="#d55e00", markersize=8, label=peer_name)
    ticks = sorted({*median.index, peer_seconds})
    axes.set(xscale="log", xlabel="Budget", ylabel="Test log loss over the peer's")
    axes.set_xticks(ticks, [f"{tick:g} s" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="race.py's results.csv")
    parser.add_argument("--tables", help="names with commas between; default: all")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    results = pd.read_csv(options.results)
    if options.tables:
        results = results[results["table"].isin(options.tables.split(","))]
    is_ours = results["contender"].str.startswith("bakeoff")
    peers, ours = results[~is_ours], results[is_ours]
    best = peers.groupby("table")["log_loss"].min()
    ours = ours.assign(ratio=ours["log_loss"] / ours["table"].map(best)).dropna(subset="ratio")
    print_table(results, ours)
    if options.picture:
        names = peers["contender"].unique()
        name = names[0].replace(":", " ") if len(names) == 1 else "The best peer"
        draw(ours, peers["budget"].max(), name, options.picture)


if __name__ == "__main__":
    main()
