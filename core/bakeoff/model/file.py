"""The model file: a zip of `model.json` and the blobs that it names."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from bakeoff.contract.records import Classifier
from bakeoff.contract.registry import installed
from bakeoff.data.schema import Schema
from bakeoff.errors import InputError
from bakeoff.model.model import Member, Model
from bakeoff.records import store
from bakeoff.records.atomic import replacing
from bakeoff.scoring.blend import Blend
from bakeoff.scoring.decision import Decision

FORMAT = 1
MANIFEST = "model.json"


def save(model: Model, path: str | PathLike[str]) -> None:
    manifest = {
        "format": FORMAT,
        "about": model.about,
        "schema": model.schema.to_json(),
        "members": [member.to_json() for member in model.members],
        "blend": model.blend.to_json(),
        "decision": model.decision.to_json(),
    }
    with replacing(Path(path)) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, default=str), ZIP_DEFLATED, 1)
        for name in blobs_of(model.members):
            archive.writestr(f"blobs/{name}", model.blobs[name])


def load(
    path: str | PathLike[str], trust: Sequence[str] = (), classifiers: Sequence[Classifier] = ()
) -> Model:
    """Open a model from a file, or by its study's name.

    `trust` names modules of your own whose classes the model may hold. `classifiers` gives
    families that were passed to `tune` directly, if they have `load` or `trusted` fields.
    """
    file = locate(path)
    try:
        model = read(file, trust, classifiers)
        _check_plugins(model)
        model.fitted()
    except (InputError, PermissionError):
        raise
    except ImportError as error:
        raise InputError(f"The model needs a package that is not installed: {error}") from error
    except Exception as error:
        raise InputError(f"{file} is damaged, or is no Bakeoff model: {error}") from error
    return model


def read(file: Path, trust: Sequence[str] = (), classifiers: Sequence[Classifier] = ()) -> Model:
    """A model whose estimators are unpacked only when it first predicts."""
    with _open(file) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise InputError(f"{file} was saved by a newer Bakeoff. Upgrade to open it.")
        members = tuple(map(Member.from_json, manifest["members"]))
        return Model(
            Schema.from_json(manifest["schema"]),
            members,
            Blend.from_json(manifest["blend"]),
            Decision.from_json(manifest["decision"]),
            manifest["about"],
            {name: archive.read(f"blobs/{name}") for name in blobs_of(members)},
            {classifier.name: classifier for classifier in classifiers},
            [trust] if isinstance(trust, str) else trust,
        )


def locate(path: str | PathLike[str]) -> Path:
    """The file that MODEL means."""
    if Path(path).is_file():
        return Path(path)
    folder = next((each for each in store.all_studies() if each.name == str(path)), None)
    if folder is None:
        raise InputError(f"There is no model file or study called {str(path)!r}.")
    if not folder.model.exists():
        raise InputError(
            f"The study {folder.name!r} has no model: it is a comparison, or it has not finished."
        )
    return folder.model


def blobs_of(members: Sequence[Member]) -> list[str]:
    return sorted({name for m in members for pipeline in m.pipelines for name in pipeline.blobs})


def plugins_of(members: Sequence[Member]) -> list[dict[str, Any]]:
    """The installed plugins that these members were made with."""
    used = {("classifier", member.classifier) for member in members}
    used |= {
        ("preprocessor", s.preprocessor) for m in members for p in m.pipelines for s in p.steps
    }
    return [
        {"kind": kind, "name": plugin.name, "package": origin.package, "version": origin.version}
        for kind, plugin, origin in installed()
        if (kind, plugin.name) in used
    ]


def _open(file: Path) -> ZipFile:
    try:
        return ZipFile(file)
    except BadZipFile:
        raise InputError(f"{file} is no Bakeoff model, or it is cut short.") from None


def _check_plugins(model: Model) -> None:
    for needed in model.about["plugins"]:
        if (needed["kind"], needed["name"]) not in installed().origins:
            raise InputError(
                f"The model needs the {needed['kind']} plugin {needed['name']!r}, which is not "
                f"installed. It came from the package {needed['package']} {needed['version']}."
            )
