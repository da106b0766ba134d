"""The bounded set of trials that the blend may draw on."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.model.pipeline import Pipeline
from bakeoff.scoring.blend import Blend, fit_blend
from bakeoff.scoring.pooling import Truth, calibration_terms, fit_calibration, pool
from bakeoff.search.layout import Layout
from bakeoff.search.trial import Trial

SHORTLIST = 36


@dataclass(frozen=True)
class Candidate:
    trial: Trial
    raw: np.ndarray
    """Uncalibrated out-of-fold probabilities, classes by scored rows."""
    calibration: np.ndarray
    part_losses: np.ndarray
    """Calibrated log loss, as the share of it that falls in each cross-fitting part."""
    pipelines: tuple[Pipeline, ...]
    repeats: int = 1

    def loss(self, without: int | None = None) -> float:
        return float(self.part_losses.sum() - (0 if without is None else self.part_losses[without]))

    def joined(self, repeat: "Candidate", layout: Layout) -> "Candidate":
        """This candidate, averaged with a repeat of it."""
        raw = (self.raw * self.repeats + repeat.raw) / (self.repeats + 1)
        calibration, _, part_losses = assess(raw, layout)
        return replace(
            self,
            raw=raw,
            calibration=calibration,
            part_losses=part_losses,
            pipelines=self.pipelines + repeat.pipelines,
            repeats=self.repeats + 1,
        )


def assess(raw: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The calibration of out-of-fold probabilities, its result, and that one's loss by part."""
    terms, truth = calibration_terms(raw, layout.prior), layout.truth
    calibration = fit_calibration(terms, truth)
    calibrated = pool(terms, calibration)
    part_losses = np.bincount(layout.parts, truth.row_losses(calibrated) * truth.share)
    return calibration, calibrated, part_losses


class Candidates:
    """Keeps the shortlist, and also the shortlist that each cross-fitting part's absence would
    have given. The estimate can then redo the whole selection without the rows that it scores."""

    def __init__(self, layout: Layout, slow: Collection[str] = ()) -> None:
        """The families that are `slow` to load or to predict have to earn a place in the blend."""
        self._layout, self._slow = layout, slow
        self.held: dict[int, Candidate] = {}

    def offer(self, candidate: Candidate) -> None:
        self.held[candidate.trial.number] = candidate
        views = [None, *range(len(candidate.part_losses))]
        wanted = {each.trial.number for view in views for each in self.shortlist(view)}
        self.held = {number: each for number, each in self.held.items() if number in wanted}

    def shortlist(self, without: int | None = None) -> list[Candidate]:
        """Variety matters more than rank: each family's best, the starting configurations, and
        then each family's runner-up and its best with each other chain of preprocessors."""
        places: Counter[object] = Counter()
        tiers: tuple[list[Candidate], list[Candidate]] = [], []
        for each in sorted(self.held.values(), key=lambda c: (c.loss(without), c.trial.number)):
            trial = each.trial
            family, chain = trial.family, (trial.family, trial.preprocessors)
            if not places[family] or trial.is_start or each.repeats > 1:
                tiers[0].append(each)
            elif not places[chain] or places[family] == 1:
                tiers[1].append(each)
            places.update([family, chain])
        first = tiers[0][: SHORTLIST - min(len(tiers[1]), SHORTLIST // 4)]
        return first + tiers[1][: SHORTLIST - len(first)]

    def blend(self) -> tuple[list[Candidate], Blend]:
        chosen, layout = self.shortlist(), self._layout
        raw, calibrations = [c.raw for c in chosen], np.array([c.calibration for c in chosen])
        used, blend = fit_blend(raw, calibrations, layout.truth, layout.prior, self._marks(chosen))
        return [chosen[index] for index in used], blend

    def cross_fit(self) -> np.ndarray:
        """Probabilities, rows by classes, for which no choice saw the row's own label: each part
        is predicted by a blend that was shortlisted, calibrated and weighted on the others."""
        layout = self._layout
        result = np.empty((len(layout.scored), len(layout.prior)))
        for part in range(layout.parts.max() + 1):
            inside = layout.parts == part
            others = np.flatnonzero(~inside if layout.parts.any() else inside)
            truth = Truth(layout.truth.rows.take(others))
            chosen = self.shortlist(part)
            raw = [each.raw.take(others, axis=1) for each in chosen]
            calibrations = [
                fit_calibration(calibration_terms(values, layout.prior), truth, each.calibration)
                for values, each in zip(raw, chosen, strict=True)
            ]
            used, blend = fit_blend(
                raw, np.array(calibrations), truth, layout.prior, self._marks(chosen)
            )
            result[inside] = blend.apply([chosen[index].raw[:, inside] for index in used]).T
        return result / result.sum(axis=1, keepdims=True)

    def _marks(self, chosen: list[Candidate]) -> list[int]:
        return [index for index, each in enumerate(chosen) if each.trial.family in self._slow]
