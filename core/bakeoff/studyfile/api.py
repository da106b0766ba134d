"""`bakeoff.run`: a study file, or a ready study by name."""

import time
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from bakeoff.comparison.api import run_compare
from bakeoff.comparison.settings import Settings as CompareSettings
from bakeoff.errors import InputError, did_you_mean
from bakeoff.study.api import run_tune
from bakeoff.study.settings import Settings as TuneSettings
from bakeoff.studyfile.entries import classifiers_of
from bakeoff.studyfile.fetching import NotFetched, locate
from bakeoff.studyfile.schema import Data, Study, Tune, parse

NOT_SETTINGS = ("kind", "description", "data", "preprocessors")
NOT_OPTIONS = ("path", "look_in", "download", "optional")


def run(
    study: str | PathLike[str],
    data_dir: str | PathLike[str] | None = None,
    *,
    progress: bool | None = None,
    **overrides: Any,
) -> Any:
    """Run a study file or a ready study, and return its `Study` or `Comparison`.

    data_dir: where to look for its tables first.
    overrides: values that take the place of the file's, such as `trials=1` or `name="again"`.
    """
    return run_file(study, data_dir, overrides, time.perf_counter(), progress)


def run_file(
    study: str | PathLike[str],
    data_dir: str | PathLike[str] | None,
    overrides: dict[str, Any],
    started: float,
    progress: bool | None = None,
) -> Any:
    path = find(study)
    folder = None if data_dir is None else Path(data_dir).expanduser()
    if folder and not folder.is_dir():
        raise InputError(f"--data-dir names {folder}, which is not a folder.")
    parsed = parse(path)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    for key in overrides.keys() - (type(parsed).model_fields.keys() - set(NOT_SETTINGS)):
        hint = did_you_mean(key, type(parsed).model_fields)
        raise InputError(f"A {type(parsed).__name__.lower()} has no setting {key!r}.{hint}")
    given = parsed.given(*NOT_SETTINGS) | {"classifiers": classifiers_of(parsed)}
    if isinstance(parsed, Tune):
        data, given = _for_tune(parsed, given, path.parent, folder)
        return run_tune(data, TuneSettings.of(**given | overrides), started, progress)
    settings = CompareSettings.of(**given | overrides)
    tables, notes = _tables(parsed, path.parent, folder)
    return run_compare(tables, settings, progress, path.stem, notes)


def ready_studies() -> dict[str, Path]:
    found = Path(str(files("bakeoff.pipelines"))).glob("*.toml")
    return {path.stem: path for path in sorted(found)}


def find(study: str | PathLike[str]) -> Path:
    path, ready = Path(study).expanduser(), ready_studies()
    if path.is_file():
        return path
    if str(study) not in ready:
        hint = did_you_mean(str(study), [*ready, *map(str, path.parent.glob("*.toml"))])
        raise InputError(
            f"There is no study file {study}.{hint}\nThe ready studies are {', '.join(ready)}."
        )
    return ready[str(study)]


def _for_tune(
    study: Tune, given: dict[str, Any], home: Path, data_dir: Path | None
) -> tuple[str, dict[str, Any]]:
    if len(study.data) != 1:
        raise InputError('A tune takes one table. For several, write kind = "compare".')
    paths = {
        "test": study.test and locate(Data(path=study.test), home, data_dir),
        "out": study.out and home / Path(study.out).expanduser(),
    }
    own = study.data[0].given(*NOT_OPTIONS, "name", "scatter")
    return locate(study.data[0], home, data_dir), given | own | paths


def _tables(study: Study, home: Path, data_dir: Path | None) -> tuple[list[Any], list[str]]:
    tables, notes = [], []
    for data in study.data:
        try:
            tables.append({"path": locate(data, home, data_dir)} | data.given(*NOT_OPTIONS))
        except NotFetched as error:
            if not data.optional:
                raise
            notes.append(f"A table is left out: {error}")
    if notes and not tables:
        raise InputError("\n".join(notes))
    return tables, notes
