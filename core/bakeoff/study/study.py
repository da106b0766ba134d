"""A stored `tune`, as Python users see it. It is read from the journal."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.contract.records import Classifier
from bakeoff.errors import InputError
from bakeoff.records import journal, store
from bakeoff.records.journal import Event
from bakeoff.records.store import StudyFolder

if TYPE_CHECKING:
    import pandas as pd

    from bakeoff.model.model import Model
    from bakeoff.scoring.estimate import Estimate


class Study:
    def __init__(
        self, folder: StudyFolder, guests: Sequence[Classifier] = (), notes: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self.name = folder.name
        self.events = journal.read(folder.journal)
        self._guests, self._notes = guests, notes

    def last(self, event: str) -> Event | None:
        return next((each for each in reversed(self.events) if each["event"] == event), None)

    @property
    def recorded_state(self) -> str:
        """finished, interrupted or failed; or unfinished, if it is running or was killed."""
        return self.events[-1]["state"] if self.events[-1]["event"] == "end" else "unfinished"

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `bakeoff tune --json` prints."""
        result = self.last("result")
        if result is None:
            raise InputError(f"The study has no result yet. Run `bakeoff resume {self.name}`.")
        fields = {
            key: value for key, value in result.items() if key not in ("event", "time", "out")
        }
        model = result["out"] or str(self.folder.model)
        warnings = [*result["warnings"], *self._notes]
        where = {"name": self.name, "model": model, "report": str(self.report)}
        return where | fields | {"warnings": warnings}

    @property
    def estimate(self) -> "Estimate":
        """The score to expect on new rows, with its 95% interval and the baseline."""
        from bakeoff.scoring.estimate import Estimate

        return Estimate.from_json(self.summary["estimate"])

    @property
    def leaderboard(self) -> "pd.DataFrame":
        """Each family's best trial, the best first."""
        import pandas as pd

        return pd.DataFrame(self.summary["leaderboard"])

    @property
    def trials(self) -> "pd.DataFrame":
        import pandas as pd

        trials = [event for event in self.events if event["event"] == "trial"]
        shown = ["number", "family", "score", "preprocessors", "params", "fold_scores"]
        frame = pd.DataFrame(trials, columns=[*shown, "fit_seconds", "repeat_of", "reason"])
        return frame.sort_values("number", ignore_index=True)

    @property
    def failures(self) -> list[dict[str, Any]]:
        return self.summary["failures"]

    @property
    def warnings(self) -> list[str]:
        return self.summary["warnings"]

    @property
    def report(self) -> Path:
        return self.folder.report

    @cached_property
    def model(self) -> "Model":
        from bakeoff.model.file import read

        return read(self.folder.model, classifiers=self._guests)

    def __repr__(self) -> str:
        outcome = self.estimate if self.last("result") else self.recorded_state
        return f"<Study {self.name}: {outcome}>"

    def _repr_html_(self) -> str:
        from bakeoff.report.study import page

        return page(self).fragment()


def open_study(name: str) -> Any:
    """A `Study` or a `Comparison` of `./mlruns`, by name."""
    study = Study(store.find_study(name))
    if study.events[0]["kind"] != "compare":
        return study
    from bakeoff.comparison.comparison import Comparison
    from bakeoff.comparison.ledger import Ledger

    return Comparison(study.folder, Ledger(study.folder, study.events))
