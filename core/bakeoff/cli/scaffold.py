"""Writes a new plugin package from the files in `template`."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from bakeoff.contract.registry import installed
from bakeoff.errors import InputError

PLACES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "declaration.py": "src/$module/__init__.py",
    "estimator.py": "src/$module/estimator.py",
    "test.py": "tests/test_$module.py",
}


def write_package(name: str) -> Path:
    """Make the folder `name`, holding a package that adds a classifier of that name."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a plugin. Start with a letter, and join words with _ or -."
        )
    if origin := installed().origins.get(("classifier", name)):
        raise InputError(f"The name {name!r} is taken by a classifier of {origin.package}.")
    folder = Path(name)
    if folder.exists():
        raise InputError(f"{name} exists here already. Choose another name, or another folder.")
    module = "bakeoff_" + name.lower().replace("-", "_").removeprefix("bakeoff_")
    fields = {"name": name, "module": module, "package": module.replace("_", "-")}
    for source, place in PLACES.items():
        text = (files("bakeoff.cli") / "template" / f"{source}.txt").read_text(encoding="utf-8")
        file = folder / Template(place).substitute(fields)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(Template(text).substitute(fields), encoding="utf-8")
    return folder
