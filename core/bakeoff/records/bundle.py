"""Lays out a run's artifacts, and a model in MLflow's format, without loading either library."""

import json
import os
import platform
import shutil
import time
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from bakeoff.records.atomic import replacing

DATA = "model.bakeoff"
LABEL_TYPES = {bool: "boolean", int: "long", float: "double"}


def place(files: Mapping[str, Path | str], folder: Path) -> None:
    """Put each file, or text, under its name in the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name, durable=False) as draft:
            if isinstance(content, str):
                draft.write_text(content, encoding="utf-8")
            else:
                shutil.copyfile(content, draft)


def write_model(file: Path, folder: Path, run_id: str, model_id: str) -> None:
    with ZipFile(file) as archive:
        manifest = json.loads(archive.read("model.json"))
    python, pins = platform.python_version(), requirements(manifest["about"])
    flavor = {
        "loader_module": "bakeoff.model.pyfunc",
        "data": DATA,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "python_version": python,
        "config": {"trust": []},
    }
    # JSON is YAML, and many times quicker to write.
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavor},
            "signature": signature(manifest["schema"]),
            "run_id": run_id,
            "model_id": model_id,
            "model_uuid": model_id,
            "model_size_bytes": file.stat().st_size,
            "mlflow_version": manifest["about"]["versions"].get("mlflow"),
            "utc_time_created": time.strftime("%Y-%m-%d %H:%M:%S.000000", time.gmtime()),
        },
        "python_env.yaml": {
            "python": python,
            "build_dependencies": ["pip"],
            "dependencies": ["-r requirements.txt"],
        },
        "conda.yaml": {
            "name": "bakeoff",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": pins}],
        },
    }
    texts = {name: json.dumps(document, indent=2) for name, document in documents.items()}
    place(texts | {"requirements.txt": "\n".join(pins) + "\n"}, folder)
    (folder / DATA).unlink(missing_ok=True)
    try:
        # A study replaces its model and never rewrites it, so the link keeps this one as it is.
        os.link(file, folder / DATA)
    except OSError:
        place({DATA: file}, folder)


def signature(schema: dict[str, Any]) -> dict[str, str]:
    label = LABEL_TYPES.get(type(schema["classes"][0]), "string")
    outputs = [{"name": "prediction", "type": label, "required": True}]
    outputs += [{"name": f"p_{c}", "type": "double", "required": False} for c in schema["classes"]]
    params = [{"name": "probabilities", "type": "boolean", "default": False, "shape": None}]
    parts = {"inputs": _inputs(schema), "outputs": outputs, "params": params}
    return {name: json.dumps(part) for name, part in parts.items()}


def _inputs(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """They take any type, since the model reads raw cells as it read them in training.

    MLflow would refuse whole numbers for a `double`, and a column of blanks for a `string`.
    """
    used = {column["name"]: column["used"] for column in schema["columns"]}
    if list(used) == [str(position) for position in range(len(used))]:
        # The model was trained on an array, whose columns go by position.
        return [{"type": "any", "required": True} for _ in used]
    named = used | {schema["target"]: used.get(schema["target"], False)}
    return [{"name": name, "type": "any", "required": needed} for name, needed in named.items()]


def requirements(about: dict[str, Any]) -> list[str]:
    """The libraries that made the model, and of the plugins' packages those that it uses."""
    pins = {plugin["package"]: plugin["version"] for plugin in about["plugins"]}
    for name, version in about["versions"].items():
        # Some engines come in a build of their own for machines with no GPU.
        for candidate in (name, f"{name}-cpu"):
            try:
                is_plugin = distribution(candidate).entry_points.select(group="bakeoff")
            except PackageNotFoundError:
                continue
            if name == "bakeoff" or not is_plugin:
                pins[candidate] = version
            break
    # No index has a local build, such as 2.5+cpu, under that version.
    return [f"{name}=={version.partition('+')[0]}" for name, version in sorted(pins.items())]
