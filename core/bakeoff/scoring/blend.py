"""Blends calibrated members: the mean of a greedy mixture and of a pool of log-probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from bakeoff.scoring.pooling import (
    Truth,
    calibrate,
    calibration_terms,
    fit_calibration,
    fit_pool,
    pool,
)

GREEDY_STEPS = 16
CROWDING = 40.0
"""What the mixture's squared shares cost, in rows' worth of loss. Few rows cannot tell good
members apart, and a mixture of many is then safer than the one that fits those rows best."""
FEW_ROWS = 1000
"""Beyond this it fades, since more members then gain nothing and slow every prediction."""
WEAK = 1.2
"""A member with this many times the best loss gets no share merely for being another."""
POOL_PENALTY = 15.0
SMALLEST_POWER = 0.05
SLIGHT_WEIGHTS = 0.035, 0.07
"""Members below these go, in turn, since each costs time in every prediction."""
PRUNING_LOSS = 0.003
"""The most that this may add to the loss, as a share of it."""
CHANCE = 1.0
"""What a few more members gain by chance alone, in rows' worth of loss."""


@dataclass(frozen=True)
class Blend:
    """Takes its members' raw probabilities, each as classes by rows."""

    prior: np.ndarray
    calibrations: np.ndarray
    """Three weights for each member."""
    shares: np.ndarray
    """Each member's share of the mixture."""
    sharpening: np.ndarray
    """The mixture's own calibration."""
    powers: np.ndarray
    """Each member's weight in the pool, and then the prior's."""
    doubt: float = 0.0
    """The share that is left to the prior. No n rows can show a risk far below 1 in n."""

    @property
    def weights(self) -> np.ndarray:
        """Each member's part in the whole, for people to read."""
        powers = self.powers[:-1]
        return (self.shares + powers / powers.sum()) / 2 if powers.any() else self.shares

    def apply(self, raw: Sequence[np.ndarray]) -> np.ndarray:
        return self.combine(_calibrated(raw, self.calibrations, self.prior))

    def combine(self, members: np.ndarray) -> np.ndarray:
        """As `apply`, for probabilities that are calibrated already."""
        mixture = np.tensordot(self.shares.astype(members.dtype), members, 1)
        pooled = pool(_logs(members, self.prior), self.powers)
        both = (calibrate(mixture, self.sharpening, self.prior) + pooled) / 2
        return (1 - self.doubt) * both + (self.doubt * self.prior[:, None]).astype(both.dtype)

    def to_json(self) -> dict[str, Any]:
        return {
            field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Blend":
        arrays: dict[str, Any] = {k: np.array(v) for k, v in stored.items() if isinstance(v, list)}
        return cls(**stored | arrays)


def fit_blend(
    raw: Sequence[np.ndarray],
    calibrations: np.ndarray,
    truth: Truth,
    prior: np.ndarray,
    slow: Sequence[int] = (),
) -> tuple[list[int], Blend]:
    """Which of the candidates the blend uses, and the blend of those. It does without those at
    the positions `slow` if it can."""
    members = _calibrated(raw, calibrations, prior)
    used, blend = _weigh(members, calibrations, truth, prior)

    def loss(used: np.ndarray, blend: Blend, crowding: float = 0.0) -> float:
        return truth.loss(blend.combine(members[used])) + crowding * (blend.shares @ blend.shares)

    def lightened(kept: np.ndarray, allowed: float, crowding: float) -> tuple[np.ndarray, Blend]:
        among, lighter = _weigh(members[kept], calibrations[kept], truth, prior)
        is_as_good = loss(kept[among], lighter, crowding) <= allowed
        return (kept[among], lighter) if is_as_good else (used, blend)

    if np.isin(used, slow).any() and len(slow) < len(raw):
        allowed = (1 + PRUNING_LOSS) * loss(used, blend) + CHANCE / len(truth.rows)
        used, blend = lightened(np.setdiff1d(np.arange(len(raw)), slow), allowed, 0.0)
    crowding = _crowding(len(truth.rows))
    allowed = (1 + PRUNING_LOSS) * loss(used, blend, crowding)
    for slight in SLIGHT_WEIGHTS:
        kept = used[blend.weights >= slight]
        if 0 < len(kept) < len(used):
            used, blend = lightened(kept, allowed, crowding)
    return used.tolist(), blend


def _weigh(
    members: np.ndarray, calibrations: np.ndarray, truth: Truth, prior: np.ndarray
) -> tuple[np.ndarray, Blend]:
    shares = _greedy(truth.pick(members), truth.share)
    logs = _logs(members, prior)
    powers = fit_pool(logs, truth, np.append(shares, 0), POOL_PENALTY)
    used = np.flatnonzero((shares > 0) | (powers[:-1] >= SMALLEST_POWER))
    terms, shares = np.append(used, -1), shares[used]
    powers = fit_pool(logs[terms], truth, np.append(shares, 0), POOL_PENALTY, powers[terms])
    mixture = np.tensordot(shares.astype(members.dtype), members[used], 1)
    sharpening = fit_calibration(calibration_terms(mixture, prior), truth)
    doubt = 0.5 / (len(truth.rows) + 1)
    return used, Blend(prior, calibrations[used], shares, sharpening, powers, doubt)


def _greedy(right: np.ndarray, row_share: np.ndarray) -> np.ndarray:
    """Ensemble selection with replacement (Caruana et al., 2004), on each member's probability
    for the true class."""
    counts, total = np.zeros(len(right)), np.zeros_like(right[0])
    losses = -np.log(right + 1e-9) @ row_share
    weak = losses > WEAK * (losses.min() + 0.01)
    for step in range(1, GREEDY_STEPS + 1):
        taken = np.where(weak, counts.max(), counts)
        crowding = _crowding(len(row_share)) * 2 * taken / step**2
        best = np.argmax(np.log(right + total) @ row_share - crowding)
        counts[best] += 1
        total += right[best]
    return counts / GREEDY_STEPS


def _crowding(rows: int) -> float:
    return CROWDING / rows * min(FEW_ROWS / rows, 1)


def _calibrated(
    raw: Sequence[np.ndarray], calibrations: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    return np.stack([calibrate(p, c, prior) for p, c in zip(raw, calibrations, strict=True)])


def _logs(members: np.ndarray, prior: np.ndarray) -> np.ndarray:
    logs = np.empty((len(members) + 1, *members.shape[1:]), members.dtype)
    np.log(members + 1e-7, out=logs[:-1])
    logs[-1] = np.log(prior)[:, None]
    return logs
