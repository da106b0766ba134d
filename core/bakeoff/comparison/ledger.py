"""What a comparison's journal says, and the one way to add to it.

study, plan   the tables and families that were asked for; `plan` adds more, and names those to redo
table         a table that has been read and split
start         one run begins, with a digest of the code of each family that has work in it
score         one family's result on one split
failure       a family has no score on a table
run           for MLflow. One that stands for a trial of a search holds that trial too
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from bakeoff.comparison.settings import Settings
from bakeoff.records import journal
from bakeoff.records.journal import Event, Journal
from bakeoff.records.store import StudyFolder

Pair = tuple[str, str]
"""A table's name and a family's label."""

SKIPPED = "skipped: "
"""Starts the reason of a family that declined a table, and did not fail on it."""


class Key(NamedTuple):
    """Names a cell: one family on one outer split."""

    dataset: str
    classifier: str
    split: int
    sample: int | None = None
    """In scaling mode, how many of the training rows it gets. None means all."""

    @property
    def pair(self) -> Pair:
        return self.dataset, self.classifier


class Ledger:
    def __init__(self, folder: StudyFolder, events: Iterable[Event] | None = None) -> None:
        self.folder = folder
        self.stored_settings: dict[str, Any] = {}
        self.sources: dict[str, dict[str, Any]] = {}
        self.entries: dict[str, Any] = {}
        """By label, each family as `entry_to_json` gives it."""
        self.tables: dict[str, Event] = {}
        self.code: dict[str, str] = {}
        """By label, the digest of the code that made its scores."""
        self.scores: dict[Pair, dict[Key, Event]] = defaultdict(dict)
        self.failures: dict[Pair, str] = {}
        self.trials: dict[Key, list[dict[str, Any]]] = defaultdict(list)
        """Of the cells that are unfinished."""
        self.runs: dict[str, Event] = {}
        """The latest event of each table's and family's run."""
        self.notes: list[str] = []
        self.start: Event = {}
        self.result: Event = {}
        self.state = "unfinished"
        for event in journal.read(folder.journal) if events is None else events:
            self.take(event)

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.stored_settings)

    def append(self, event: str, **fields: Any) -> None:
        """The caller holds the study's lock."""
        self.take(self._journal.append(event, **fields))

    def sync(self) -> None:
        self._journal.sync()

    def take(self, event: Event) -> None:
        self.state = event["state"] if event["event"] == "end" else "unfinished"
        if handle := getattr(self, f"_on_{event['event']}", None):
            handle(event)

    def pairs(self) -> Iterator[Pair]:
        return ((name, label) for name in self.sources for label in self.entries)

    def missing(self, pair: Pair) -> list[Key]:
        """The cells of a table and family that have still to run. The table must have been read."""
        if pair in self.failures:
            return []
        sizes = self.tables[pair[0]]["samples"]
        keys = (Key(*pair, split, n) for split, each in enumerate(sizes) for n in (*each, None))
        return [key for key in keys if key not in self.scores[pair]]

    def is_open(self, pair: Pair) -> bool:
        return pair[0] not in self.tables or bool(self.missing(pair))

    def has_results(self, label: str) -> bool:
        scored = any(pair[1] == label and scores for pair, scores in self.scores.items())
        return scored or any(key[1] == label for key in (*self.trials, *self.failures))

    def whole(self, pair: Pair) -> list[Event]:
        """The scores on all of each split's training rows, in order."""
        found = (score for key, score in self.scores[pair].items() if key.sample is None)
        return sorted(found, key=lambda score: score["split"])

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.folder.journal)

    def _on_study(self, event: Event) -> None:
        self.stored_settings = event["settings"]
        self._on_plan(event)

    def _on_plan(self, event: Event) -> None:
        self.sources |= {each["name"]: each for each in event["tables"]}
        self.entries |= event["families"]
        self.notes += event.get("notes", ())
        for label in event.get("redo", ()):
            self.code.pop(label, None)
            for held in (self.scores, self.failures, self.trials):
                for key in [key for key in held if key[1] == label]:
                    del held[key]  # type: ignore[arg-type]

    def _on_table(self, event: Event) -> None:
        self.tables[event["name"]] = event

    def _on_start(self, event: Event) -> None:
        self.start = event
        self.code |= event["code"]

    def _on_score(self, event: Event) -> None:
        key = Key(*(event[name] for name in Key._fields))
        self.scores[key.pair][key] = event
        self.trials.pop(key, None)

    def _on_failure(self, event: Event) -> None:
        pair = event["dataset"], event["classifier"]
        self.failures[pair] = event["reason"]
        for key in [key for key in self.trials if key.pair == pair]:
            del self.trials[key]

    def _on_run(self, event: Event) -> None:
        if "trial" in event:
            self.trials[Key(*event["cell"])].append(event["trial"])
        elif event.get("deleted"):
            below = event["key"].removesuffix("]")
            self.runs = {key: run for key, run in self.runs.items() if not key.startswith(below)}
        else:
            self.runs[event["key"]] = event

    def _on_result(self, event: Event) -> None:
        self.result = event
