"""What a search did: its scores over time, and which parameters mattered."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite, isqrt
from typing import Any

import numpy as np

from bakeoff.records.journal import Event
from bakeoff.report.axes import Axis, Plot, unit_axis
from bakeoff.report.charts import Bar, bars, with_legend
from bakeoff.report.drawing import INK, colour_of
from bakeoff.report.page import Block, Picture, Words

LEAST_TRIALS, MOST_TRIALS = 10, 500
MOST_FAMILIES, MOST_PARAMETERS, MOST_BINS = 3, 8, 5
NAMED_FAMILIES, MOST_DOTS = 7, 1_500


def history(
    trials: Sequence[Event], families: Sequence[str], metric: str, sign: int
) -> list[Block]:
    """`families` are in order of merit, and `sign` is 1 if a greater score is better."""
    trials = sorted(_scored(trials), key=lambda trial: trial["number"])
    if len(trials) < 2:
        return []
    names = list(families if len(families) <= NAMED_FAMILIES + 1 else families[:NAMED_FAMILIES])
    places = {name: index for index, name in enumerate(names)}
    points = [(t["number"], t["score"], places.get(t["family"], len(names))) for t in trials]
    number, score, series = np.array(points).T
    merit = sign * score
    best = np.maximum.accumulate(merit)
    # A few hopeless trials would flatten all the others.
    middle = np.sort(merit)[len(merit) // 4]
    shown = merit >= (middle - 3 * (best[-1] - middle) if middle < best[-1] else -np.inf)
    across = Axis.over("trial", [0, number[-1]], most=10, least_step=1)
    plot = Plot(720, 280, across, Axis.over(metric, score[shown]), spare=20)
    shown = (plot.y.low <= score) & (score <= plot.y.high)
    gains = np.flatnonzero(np.r_[True, np.diff(best) > 0] & shown)
    steps = np.r_[number[gains].repeat(2)[1:], number[-1]]
    plot.line(plot.at(steps, sign * best[gains].repeat(2)), INK, 1.3)
    caption = "Each dot is a trial, and the line is the best so far."
    if hidden := int((~shown).sum()):
        caption += f" Off the scale, being far worse: {hidden:,}."
    if (stride := -(-len(trials) // MOST_DOTS)) > 1:
        shown &= np.arange(len(trials)) % stride == 0
        caption += f" One trial in {stride} is drawn."
    names += ["others"] * (len(names) < len(families))
    for index in reversed(range(len(names))):
        own, radius = shown & (series == index), 3.5 if len(trials) < 200 else 2.2
        plot.dots(plot.at(number[own], score[own]), colour_of(index), radius, 0.85)
    return [Picture("Search history", caption, with_legend(plot, names))]


def importance(trials: Sequence[Event], families: Sequence[str]) -> list[Block]:
    """For the best families that had enough trials."""
    by_family: dict[str, list[Event]] = defaultdict(list)
    for trial in _scored(trials):
        if trial["repeat_of"] is None:
            by_family[trial["family"]].append(trial)
    drawn: list[Block] = []
    for family in families:
        own = by_family[family][:MOST_TRIALS]
        if len(drawn) < MOST_FAMILIES and len(own) >= LEAST_TRIALS and (shares := effects(own)):
            items = [Bar(name, share, f"{share:.0%}") for name, share in shares.items()]
            drawing = bars(items[:MOST_PARAMETERS], 300, unit_axis("share explained"))
            drawn.append(Picture(family, f"From {len(own):,} trials.", drawing))
    if not drawn:
        return [
            Words([f"No family had the {LEAST_TRIALS} distinct trials that this takes."], "small")
        ]
    method = (
        "The share of the variance in the ranks of a family's scores that each parameter explains "
        "alone, less what chance would explain (Kruskal-Wallis epsilon squared, numbers in up to "
        f"{MOST_BINS} bins). It misses interactions, and a search moves parameters together, so "
        "read it as a hint. The shares need not add up to 100%."
    )
    return [Words([method], "small"), *drawn]


def effects(trials: Sequence[Event]) -> dict[str, float]:
    """Epsilon squared for each parameter that varied, the largest first."""
    settings = [trial["params"] | {"preprocessors": trial["preprocessors"]} for trial in trials]
    ranks = _ranks(np.array([trial["score"] for trial in trials]))
    ranks -= ranks.mean()
    shares = {}
    for name in dict.fromkeys(name for each in settings for name in each):
        groups = _groups([each.get(name) for each in settings])
        sizes = np.bincount(groups)
        if ranks.any() and 1 < len(sizes) < len(trials):
            explained = (np.bincount(groups, ranks) ** 2 / sizes).sum() / (ranks**2).sum()
            shares[name] = max(
                1 - (1 - explained) * (len(trials) - 1) / (len(trials) - len(sizes)), 0
            )
    return dict(sorted(shares.items(), key=lambda each: -each[1]))


def _groups(values: Sequence[Any]) -> np.ndarray:
    """A code for each value. Numbers are binned; an absent parameter is a value too."""
    keys = [repr(value) for value in values]
    numeric = [index for index, value in enumerate(values) if type(value) in (int, float)]
    bins = min(max(isqrt(len(numeric) // 2), 2), MOST_BINS)
    if len({keys[index] for index in numeric}) > bins:
        places = (
            _ranks(np.array([values[index] for index in numeric], float)) * bins // len(numeric)
        )
        for index, place in zip(numeric, places.tolist(), strict=True):
            keys[index] = f"bin {place}"
    return np.unique(keys, return_inverse=True)[1]


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 0, with ties at their mean."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]


def _scored(trials: Sequence[Event]) -> list[Event]:
    return [trial for trial in trials if trial["score"] is not None and isfinite(trial["score"])]
