"""Tests of whether classifiers differ, after Demšar (2006) and Nadeau and Bengio (2003)."""

from math import ceil, comb, log2

import numpy as np
from scipy import stats

ALPHA = 0.05
DECIMALS = 12
"""Scores that agree to this many places are tied: the order of a sum must not decide a rank."""

MOST_EXACT = 50


def rank(merits: np.ndarray) -> np.ndarray:
    """Ranks along each row. The greatest gets 1, and ties share their mean rank."""
    return stats.rankdata(-merits.round(DECIMALS), axis=-1)


def friedman(ranks: np.ndarray) -> tuple[float, float]:
    """Chi-squared, corrected for ties, and its p. Rows are tables, of three or more families."""
    if not np.ptp(ranks):
        return 0.0, 1.0
    statistic, p = stats.friedmanchisquare(*ranks.T)
    return (float(statistic), float(p)) if statistic > 0 else (0.0, 1.0)


def wilcoxon(differences: np.ndarray) -> tuple[float, float]:
    """The smaller sum of signed ranks and its two-sided p. Zeros' ranks go half to each side."""
    differences = differences.round(DECIMALS)
    ranks = stats.rankdata(np.abs(differences))
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    statistic = float(smaller + ranks[differences == 0].sum() / 2)
    if np.count_nonzero(differences) > MOST_EXACT:
        return statistic, float(stats.wilcoxon(differences, zero_method="pratt").pvalue)
    # With ties, SciPy's exact test lists every pattern of signs, which takes seconds for a pair.
    # Convolution gives the same distribution. Ranks are doubled to make them whole.
    chances = np.zeros(round(2 * smaller) + 1)
    chances[0] = 1
    for step in (2 * ranks[differences != 0]).round().astype(int):
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return statistic, min(2 * float(chances.sum()), 1.0)


def corrected_t(differences: np.ndarray, test_over_train: float) -> tuple[np.ndarray, np.ndarray]:
    """The corrected resampled t and its two-sided p, for each column of two or more splits.

    Splits share training rows, so the variance of their mean does not shrink as 1 / splits.
    """
    count = len(differences)
    mean = differences.mean(axis=0).round(DECIMALS)
    variance = differences.round(DECIMALS).var(axis=0, ddof=1).round(2 * DECIMALS)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(mean == 0, 0.0, mean / np.sqrt(variance * (1 / count + test_over_train)))
    return t, 2 * stats.t.sf(np.abs(t), count - 1)


def holm(p: np.ndarray) -> np.ndarray:
    """P-values adjusted so that the chance of any false finding among them is bounded."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def tables_needed(families: int) -> int:
    """The fewest tables on which a family that wins them all can pass Wilcoxon's test with Holm."""
    return ceil(log2(2 * comb(families, 2) / ALPHA))
