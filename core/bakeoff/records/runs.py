"""Turns a journal's events into the MLflow runs that they describe. No store is touched here."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bakeoff.data.passwords import masked
from bakeoff.records.journal import Event
from bakeoff.records.store import StudyFolder

LINES = "bakeoff.lines"
"""The tag that says which lines of the journal a run was made from: the first and the last."""
LONGEST_NAME, LONGEST_VALUE = 250, 6000
END_STATUS = {"finished": "FINISHED", "interrupted": "KILLED", "failed": "FAILED"}
LEADERBOARD = "leaderboard.json"


@dataclass
class Run:
    """What a stretch of the journal says of one run. A store adds it to what it already has."""

    line: int
    """The line that began the run, counted from 1, which identifies it."""
    parent: int | None
    name: str
    started: int
    """In milliseconds, like every time in MLflow."""
    last_line: int = 0
    status: str = "RUNNING"
    ended: int | None = None
    deleted: bool = False
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[tuple[str, int], tuple[float, int]] = field(default_factory=dict)
    """From a name and a step, to a value and its time."""
    data: dict[str, Any] | None = None
    files: dict[str, Path | str] = field(default_factory=dict)
    """Each artifact's file, or its text."""
    model: Path | None = None
    model_line: int = 0
    """The line of the result that the model belongs to."""

    def add(
        self,
        event: Event,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        """Take values in the forms that MLflow accepts. A list is a metric's steps."""
        self.params = {_key(k): _text(v) for k, v in (params or {}).items()} | self.params
        self.tags |= {_key(k): _text(v) for k, v in (tags or {}).items() if v is not None}
        time = _milliseconds(event["time"])
        for name, values in (metrics or {}).items():
            for step, value in enumerate(values if isinstance(values, list) else [values]):
                if isinstance(value, int | float):
                    self.metrics[_key(name), step] = float(value), time

    def close(self, event: Event, status: str) -> None:
        self.status, self.ended = status, _milliseconds(event["time"])

    def afresh(self) -> "Run":
        identity = self.line, self.parent, self.name, self.started
        return Run(*identity, self.last_line, self.status, self.ended, self.deleted)


class Translator:
    """Is fed one journal from its first event on, in stretches of any length."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._line = 0
        self._metric = "score"
        self._reason: str | None = None
        self._result: tuple[int, Event] | None = None
        self._by_key: dict[str | None, Run] = {}
        """The runs that a later event may change. The study's own has the key None."""
        self._children: dict[int, list[str]] = {}
        self._changed: dict[int, Run] = {}

    def translate(self, events: Iterable[Event], last: bool = False) -> list[Run]:
        """The runs that these events change, parents first. After the `last`, none is running."""
        for event in events:
            self._line += 1
            if handle := getattr(self, f"_on_{event['event']}", None):
                handle(event)
        if last and self._by_key[None].status == "RUNNING":
            self._touch(None).status = "KILLED"
        changed, self._changed = self._changed, {}
        return [changed[line] for line in sorted(changed)]

    def _on_study(self, event: Event) -> None:
        run = self._by_key[None] = self._begin(None, event["name"], event["time"])
        settings = {"source": event.get("source"), **event.get("settings", {})}
        # A scorer has a name only once the study has started.
        given = {k: v for k, v in settings.items() if v not in (None, [], {}) and k != "metric"}
        run.add(event, params=given, tags={"bakeoff.kind": event["kind"]})

    def _on_start(self, event: Event) -> None:
        run = self._touch(None)
        run.status, run.ended, run.files, run.model = "RUNNING", None, {}, None
        self._metric = event.get("metric", self._metric)
        params = {name: value for name, value in event.items() if name in ("metric", "validation")}
        if isinstance(data := event.get("data"), dict) and "fingerprint" in data:
            run.data = data
            params |= {name: data[name] for name in ("fingerprint", "rows", "target")}
        run.add(event, params=params, tags=_prefixed("version.", event.get("versions", {})))

    def _on_trial(self, event: Event) -> None:
        name = f"{event['family']}-{event['number']}"
        run = self._begin(self._by_key[None], name, event["started"])
        own = {"family": event["family"], "preprocessors": event["preprocessors"]}
        params = {f"{k}_" if k in own else k: v for k, v in event["params"].items()}
        metrics = event["metrics"] | {self._metric: event["score"], "score": event["score"]}
        metrics |= {name: event[name] for name in ("fit_seconds", "predict_seconds")}
        tags = {name: event[name] for name in ("reason", "repeat_of", "max_rows")}
        tags |= {"bakeoff.kind": "trial", "trial": event["number"], "family": event["family"]}
        run.add(event, own | params, metrics | {"fold_score": event["fold_scores"]}, tags)
        run.close(event, "FINISHED" if event["reason"] is None else "FAILED")

    def _on_run(self, event: Event) -> None:
        key = event["key"]
        if event.get("deleted"):
            self._delete(key)
            return
        if key in self._by_key:
            run = self._touch(key)
            run.name = _name(event.get("name", run.name))
        else:
            parent = self._by_key[event.get("parent")]
            run = self._begin(parent, event["name"], event.get("started") or event["time"])
            self._by_key[key] = run
            self._children.setdefault(parent.line, []).append(key)
        run.add(event, event.get("params"), event.get("metrics"), event.get("tags"))
        run.close(event, event.get("status", "FAILED" if run.status == "FAILED" else "FINISHED"))

    def _on_result(self, event: Event) -> None:
        self._result = self._line, event
        self._touch(None).add(event, metrics=event.get("metrics") or _tuning_metrics(event))

    def _on_end(self, event: Event) -> None:
        run, folder = self._touch(None), self._folder
        run.close(event, END_STATUS.get(event["state"], "FAILED"))
        # A store keeps its tags, so the reason for an earlier failure has to be blanked.
        self._reason = event.get("reason", self._reason and "")
        run.add(event, tags={"reason": self._reason})
        line, result = self._result or (0, {})
        named = [folder.path / name for name in result.get("artifacts", ())]
        for path in (folder.report, folder.study_file, *named):
            for file in filter(Path.is_file, [path, *path.rglob("*")]):
                run.files[file.relative_to(folder.path).as_posix()] = file
        if rows := result.get("leaderboard"):
            table = {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}
            run.files[LEADERBOARD] = json.dumps(table)
            run.tags["mlflow.loggedArtifacts"] = json.dumps(
                [{"path": LEADERBOARD, "type": "table"}]
            )
        if result and folder.model.exists():
            run.model, run.model_line = folder.model, line

    def _begin(self, parent: Run | None, name: str, started: float) -> Run:
        line, above = self._line, parent.line if parent else None
        run = Run(line, above, _name(name), _milliseconds(started), line)
        self._changed[line] = run
        return run

    def _touch(self, key: str | None) -> Run:
        run = self._by_key[key]
        if run.line not in self._changed:
            run = self._by_key[key] = self._changed[run.line] = run.afresh()
        run.last_line = self._line
        return run

    def _delete(self, key: str, parent: int | None = None) -> None:
        # A key that was deleted may have been given to a run elsewhere.
        if key not in self._by_key or parent not in (None, self._by_key[key].parent):
            return
        run = self._touch(key)
        run.deleted = True
        del self._by_key[key]
        for child in self._children.pop(run.line, ()):
            self._delete(child, run.line)


def _tuning_metrics(result: Event) -> dict[str, Any]:
    if not (estimate := result.get("estimate")):
        return {}
    metrics = result["scores"] | {estimate["metric"]: estimate["value"], "score": estimate["value"]}
    metrics |= {f"score_{name}": estimate[name] for name in ("low", "high", "baseline")}
    metrics |= {f"best.{row['classifier']}": row["score"] for row in result["leaderboard"]}
    if test := result.get("test"):
        metrics |= _prefixed("test.", test["scores"] | {"score": test["estimate"]["value"]})
    return metrics | {name: result.get(name) for name in ("trials", "seconds", "threshold")}


def _prefixed(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {prefix + name: value for name, value in values.items()}


def _key(name: str) -> str:
    """MLflow takes a key for a path, and rejects a whole batch for one that is odd."""
    return re.sub(r"[^\w .:-]|^\.|^$", "_", name)[:LONGEST_NAME]


def _name(name: str) -> str:
    return _text(name)[:LONGEST_NAME]


def _text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    text = masked(text) if "://" in text else text
    return text.replace("\0", " ").encode(errors="replace").decode()[:LONGEST_VALUE]


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000)
