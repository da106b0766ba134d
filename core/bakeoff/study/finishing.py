"""From the end of a search to a saved model and its score."""

import shutil
import time
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bakeoff.contract.registry import installed
from bakeoff.model import file
from bakeoff.model.model import Member, Model
from bakeoff.records.atomic import replacing
from bakeoff.records.store import StudyFolder
from bakeoff.report.study import write_report
from bakeoff.scoring.estimate import cross_decide, estimate
from bakeoff.search.candidates import Candidate
from bakeoff.search.search import Search
from bakeoff.study import provenance, summary
from bakeoff.study.api import Crew
from bakeoff.study.last_fits import LastFits
from bakeoff.study.retraining import retrain, with_pipeline
from bakeoff.study.settings import Settings
from bakeoff.study.stash import Stash
from bakeoff.study.study import Study
from bakeoff.study.testing import score_on
from bakeoff.studyfile.writing import write_tune

if TYPE_CHECKING:
    from bakeoff.study.tuning import Inputs

FIXED_SECONDS = 0.2
SAVED_BYTES_PER_SECOND = 150e6
IMPORT_SECONDS = 1.2
"""What loading the engines takes, in a process that is to predict."""


class Finish:
    def __init__(
        self,
        folder: StudyFolder,
        inputs: "Inputs",
        settings: Settings,
        search: Search,
        stash: Stash,
        last: LastFits,
        crew: Crew,
    ) -> None:
        self._folder, self._inputs, self._settings = folder, inputs, settings
        self._search, self._stash, self._last, self._crew = search, stash, last, crew
        self._families = {family.label: family for family in inputs.families}
        self._reserved: tuple[object, float] = None, 0.0
        self._ready_at = time.perf_counter()
        self.guests = [family.classifier for family in inputs.families if family.guest]

    def reserve(self) -> float:
        """The seconds that finishing would take if the search stopped now."""
        members, recorder = self._search.schedule.members, self._crew.recorder
        if self._reserved[0] is not members:
            seconds = self._retraining_seconds() + self._saving_seconds() + self._testing_seconds()
            self._reserved = members, seconds
        fixed = FIXED_SECONDS if isinstance(self._settings.metric, str) else 2 * FIXED_SECONDS
        # The estimate fits the blend once for each part, and calibrates afresh each time.
        own = fixed + 7 * self._search.blend_seconds + self._reserved[1]
        return own + (recorder.seconds_needed() if recorder else 0)

    def run(self, notes: list[str], interrupted: bool) -> dict[str, Any]:
        """Save the model, and return the study's summary."""
        search, dataset, objective = self._search, self._inputs.dataset, self._inputs.objective
        layout, rows = search.layout, search.layout.truth.rows
        retrains = dataset.rows.times is not None and not interrupted
        if not retrains:
            self._crew.executor.close()
        model = self._model()
        if retrains:
            model = self._retrained(model, notes)
            self._crew.executor.close()

        probabilities = search.candidates.cross_fit()
        predicted = cross_decide(objective, rows, probabilities, layout.parts)
        headline = estimate(objective, rows, probabilities, predicted, layout.prior, layout.seed)
        model.about["estimate"] = headline.to_json()
        self._save(model, y=rows.y, probabilities=probabilities, predicted=predicted)
        unseen = self._inputs.test
        test = None if unseen is None else score_on(model, unseen, objective, dataset)

        notes = [*dataset.notes, *notes, *self._crew.executor.notes, *installed().problems]
        notes += self._timing_notes(interrupted)
        scores = objective.all_scores(rows, probabilities, predicted)
        return summary.summarise(search, model, dataset, headline, scores, test, notes) | {
            "out": self._settings.out and str(self._settings.out),
            "seconds": time.perf_counter() - self._crew.started,
            "busy_seconds": self._crew.executor.busy_seconds,
        }

    def write_documents(self) -> None:
        """Write what is made from the journal: the report, and the file that runs it again."""
        study = Study(self._folder)
        write_tune(self._folder, study.events)
        write_report(study)

    def why_no_model(self, interrupted: bool) -> str:
        if interrupted:
            return "The study was stopped before any model had finished."
        reasons = [f"  {f['classifier']}: {f['reason']}" for f in summary.failures(self._search)]
        return "\n".join(["No classifier finished a trial.", *reasons])

    def _model(self) -> Model:
        search, inputs = self._search, self._inputs
        chosen, blend = search.candidates.blend()
        members = tuple(self._member(candidate) for candidate in chosen)
        fitted = blend.apply([candidate.raw for candidate in chosen]).T.astype(float)
        about = {
            "study": self._folder.name,
            "metric": inputs.objective.name,
            "seed": self._settings.seed,
            "fingerprint": inputs.dataset.fingerprint,
            "cost": self._settings.cost,
            "min_recall": self._settings.min_recall,
            "versions": provenance.versions([self._families[m.family] for m in members]),
            "plugins": file.plugins_of(members),
        }
        decision = inputs.objective.decide(search.layout.truth.rows, fitted)
        guests = {guest.name: guest for guest in self.guests}
        blobs: Mapping[str, bytes] = ChainMap(self._last.blobs, self._stash)  # type: ignore[arg-type]
        return Model(inputs.dataset.schema, members, blend, decision, about, blobs, guests)

    def _member(self, candidate: Candidate) -> Member:
        trial = candidate.trial
        holds_rows = self._families[trial.family].classifier.holds_rows
        identity = trial.family, trial.classifier, trial.preprocessors, trial.params
        return Member(*identity, self._last.pipelines(candidate), trial.max_rows, holds_rows)

    def _retrained(self, model: Model, notes: list[str]) -> Model:
        """The folds of a study by time never train on its latest rows, but the model should."""
        budget, deadline = self._settings.budget, None
        if budget:
            afterwards = self.reserve() - self._retraining_seconds()
            deadline = max(
                self._crew.started + budget + 0.4 - afterwards, time.perf_counter() + 0.3
            )
        pairs = [(member, self._families[member.family]) for member in model.members]
        layout = self._search.layout
        results = retrain(pairs, layout.table, layout.seed, self._crew.executor, deadline)
        members = tuple(map(with_pipeline, model.members, results))
        if late := sorted({new.family for new in members if new in model.members}):
            notes.append(
                f"{', '.join(late)} could not be retrained on the latest rows in time. "
                "`bakeoff refit` does that."
            )
        blobs: Mapping[str, bytes] = ChainMap(*(r.blobs for r in results if r), self._stash)  # type: ignore[arg-type]
        return replace(model, members=members, blobs=blobs)

    def _save(self, model: Model, **scored: Any) -> None:
        file.save(model, self._folder.model)
        if (weight := self._search.layout.truth.rows.weight) is not None:
            scored["weight"] = weight
        with replacing(self._folder.scored, durable=False) as draft, draft.open("wb") as stream:
            np.savez(stream, **scored)
        if self._settings.out is not None:
            with replacing(Path(self._settings.out)) as draft:
                shutil.copyfile(self._folder.model, draft)

    def _timing_notes(self, interrupted: bool) -> list[str]:
        budget, name = self._settings.budget, self._folder.name
        if interrupted:
            return [f"The study was interrupted. `bakeoff resume {name}` continues it."]
        if not budget or time.perf_counter() - self._crew.started < budget:
            return []
        if len({trial.family for trial in self._search.trials if not trial.failed}) > 2:
            return []
        return [
            f"Start-up and reading used up the budget of {budget:g} s, so the model is one quick "
            "fit with no search, and the study ran over. Give it more time."
        ]

    def _retraining_seconds(self) -> float:
        if self._inputs.dataset.rows.times is None:
            return 0.0
        fits = [1.6 * member.trial.fold_seconds for member, _ in self._search.schedule.members]
        shared = sum(fits) / max(self._crew.executor.workers, 1)
        # A worker that is stopped in mid-fit takes a second to replace.
        return 1 + min(max([shared, *fits]), 0.35 * (self._settings.budget or 0))

    def _saving_seconds(self) -> float:
        held = self._search.held()
        current = [held.get(member.trial.number) for member, _ in self._search.schedule.members]
        names = {name for each in current if each for p in each.pipelines for name in p.blobs}
        return self._stash.size(names) / SAVED_BYTES_PER_SECOND

    def _testing_seconds(self) -> float:
        if self._inputs.test is None:
            return 0.0
        layout = self._search.layout
        times_over = len(self._inputs.test.rows) * len(layout.folds) / len(layout.scored)
        return IMPORT_SECONDS + sum(
            0.01 * len(member.pipelines)
            + 1.3 * member.repeats * member.trial.predict_seconds * times_over
            for member, _ in self._search.schedule.members
        )
