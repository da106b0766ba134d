"""A study's trials as Optuna keeps them: one Optuna study for each family, in one journal file."""

import json
import math
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from optuna.distributions import BaseDistribution, json_to_distribution
from optuna.storages import JournalStorage
from optuna.storages.journal import BaseJournalBackend
from optuna.study import StudyDirection
from optuna.trial import TrialState

from bakeoff.records.atomic import write_text
from bakeoff.records.journal import Event
from bakeoff.search.sampler import CHAIN, as_optuna_trial


class Lines(BaseJournalBackend):
    """Optuna's own file backend waits for the disk after each trial, and a kill can tear it."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self.lines += [json.dumps(log) + "\n" for log in logs]

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.lines[log_number_from:]]


class OptunaLog:
    """Is fed a journal from its first event on, and writes the file whenever the study ends."""

    def __init__(self, path: Path) -> None:
        self._path, self._backend = path, Lines()
        self._storage = JournalStorage(self._backend)
        self._studies: dict[str, int] = {}
        self._spaces: dict[str, dict[str, BaseDistribution]] = {}
        self._direction = StudyDirection.MINIMIZE

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event["event"] == "start":
                if event["greater_is_better"]:
                    self._direction = StudyDirection.MAXIMIZE
                for family, space in event["spaces"].items():
                    self._spaces[family] = {n: json_to_distribution(s) for n, s in space.items()}
            elif event["event"] == "trial":
                self._add_trial(event)
            elif event["event"] == "end":
                write_text(self._path, "".join(self._backend.lines))

    def _add_trial(self, event: Event) -> None:
        family, score = event["family"], event["score"]
        if family not in self._studies:
            self._studies[family] = self._storage.create_new_study([self._direction], family)
        scored = score is not None and not math.isnan(score)
        trial = as_optuna_trial(
            event["params"] | {CHAIN: event["preprocessors"]},
            self._spaces.get(family, {}),
            state=TrialState.COMPLETE if scored else TrialState.FAIL,
            value=score if scored else None,
            user_attrs={"trial": event["number"], "reason": event["reason"]},
        )
        trial.datetime_start = datetime.fromtimestamp(event["started"])
        trial.datetime_complete = datetime.fromtimestamp(event["time"])
        self._storage.create_new_trial(self._studies[family], trial)
