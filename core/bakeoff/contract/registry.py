"""Finds the installed plugins. One that is broken is reported, and the rest load."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from bakeoff.contract import hooks
from bakeoff.contract.records import Classifier, Loader, Plugin, Preprocessor
from bakeoff.contract.space import flaw_in
from bakeoff.errors import InputError, did_you_mean

OWN_PACKAGE = "bakeoff"
KINDS: dict[str, type[Plugin]] = {
    "loader": Loader,
    "preprocessor": Preprocessor,
    "classifier": Classifier,
}


@dataclass(frozen=True)
class Origin:
    """Where a plugin came from: its distribution, and the module that holds its hooks."""

    package: str
    version: str
    module: str

    @property
    def own(self) -> bool:
        """Whether the plugin ships with Bakeoff."""
        return self.package == OWN_PACKAGE

    @property
    def root(self) -> str:
        """The module or package that holds the plugin's code. Built-ins share code by kind."""
        return self.module.rpartition(".")[0] if self.own else self.module.partition(".")[0]

    def code_hash(self) -> str:
        """A digest of the plugin's source files."""
        module = sys.modules[self.module if self.own else self.root]
        places = getattr(module, "__path__", None) or [module.__file__ or ""]
        files = [file for place in places for file in source_files(Path(place))]
        return digest_of(self._with_imports(files) if self.own else files)

    def _with_imports(self, files: list[Path]) -> list[Path]:
        """A built-in's files and the shared ones that it uses. An upgrade may change the rest."""
        home = Path(sys.modules[self.root].__path__[0])
        for file in files:
            for name in re.findall(rf"from {self.root}\.(\w+)", file.read_text(encoding="utf-8")):
                shared = source_files(
                    home / name if (home / name).is_dir() else home / f"{name}.py"
                )
                files += [each for each in shared if each not in files]
        return files


def source_files(place: Path) -> list[Path]:
    """Those of a module, or of a package given by its folder or its __init__.py."""
    place = place.parent if place.stem == "__init__" else place
    return sorted(place.rglob("*.py")) if place.is_dir() else [place]


def digest_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


class Registry:
    """The plugins by kind and name, and the problems met while loading them."""

    def __init__(self) -> None:
        self.loaders: dict[str, Loader] = {}
        self.preprocessors: dict[str, Preprocessor] = {}
        self.classifiers: dict[str, Classifier] = {}
        self.origins: dict[tuple[str, str], Origin] = {}
        """By kind and name."""
        self.problems: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, Plugin, Origin]]:
        for kind in KINDS:
            for name, plugin in self._table(kind).items():
                yield kind, plugin, self.origins[kind, name]

    def find(self, kind: str, name: str) -> Any:
        """The plugin of this kind and name, or an error that says why it cannot be used."""
        table = self._table(kind)
        if name not in table:
            lines = [
                f"No {kind} plugin called {name!r} is installed.{did_you_mean(name, table)}",
                "`bakeoff plugins` lists those that are.",
            ]
            raise InputError("\n".join([*lines, *self.problems[:3]]))
        if reason := table[name].unavailable():
            raise InputError(f"The {kind} {name!r} is unavailable: it {reason}")
        return table[name]

    def add(self, module: object, origin: Origin) -> None:
        """Take in all that one module's hooks return."""
        manager = pluggy.PluginManager("bakeoff")
        manager.add_hookspecs(hooks)
        manager.register(module)
        known = [f"bakeoff_{kind}s" for kind in KINDS]
        for name in vars(manager.hook).keys() - set(known):
            self._report(origin, f"{name} is not a hook.{did_you_mean(name, known)}")
        if not manager.get_hookcallers(module):
            self._report(origin, "it has no function marked with @hookimpl.")
        for kind in KINDS:
            for returned in getattr(manager.hook, f"bakeoff_{kind}s")():
                for record in returned if isinstance(returned, Iterable) else [returned]:
                    self._add_record(kind, record, origin)

    def _add_record(self, kind: str, record: Any, origin: Origin) -> None:
        if not isinstance(record, KINDS[kind]):
            self._report(origin, f"bakeoff_{kind}s returned {record!r}, which is not a {kind}.")
        elif not re.fullmatch(r"\w[\w.-]*", record.name):
            self._report(origin, f"the name {record.name!r} may hold only letters, digits and _.-")
        elif flaw := flaw_in(getattr(record, "space", {})):
            self._report(origin, f"the {kind} {record.name!r} is left out: in its space, {flaw}.")
        elif owner := self.origins.get((kind, record.name)):
            self._report(origin, f"the {kind} name {record.name!r} is taken by {owner.package}.")
        else:
            self._table(kind)[record.name] = record
            self.origins[kind, record.name] = origin

    def drop_broken_chains(self) -> None:
        """Leave out each classifier that names a preprocessor which cannot run here."""
        for name, classifier in list(self.classifiers.items()):
            try:
                for step in re.findall(r"[^+\s]+", "+".join(classifier.preprocessors)):
                    self.find("preprocessor", step)
            except InputError as error:
                del self.classifiers[name]
                problem = f"the classifier {name!r} is left out. {str(error).splitlines()[0]}"
                self._report(self.origins.pop(("classifier", name)), problem)

    def _table(self, kind: str) -> dict[str, Any]:
        return getattr(self, f"{kind}s")

    def _report(self, origin: Origin, problem: str) -> None:
        self.problems.append(f"Plugin {origin.module} ({origin.package}): {problem}")


def discover() -> Registry:
    """Load every entry point in the `bakeoff` group, Bakeoff's own first."""
    registry = Registry()
    points = entry_points(group="bakeoff")
    # Reading a distribution's name parses its metadata each time.
    packages = {dist: (dist.name, dist.version) for dist in {p.dist for p in points} if dist}
    found = [(Origin(*packages[p.dist], p.module), p) for p in points if p.dist]
    found.sort(key=lambda pair: (not pair[0].own, pair[0].package))
    # What a plugin prints on import is no result.
    with redirect_stdout(sys.stderr):
        for origin, point in found:
            try:
                registry.add(point.load(), origin)
            except (Exception, SystemExit) as error:
                registry._report(origin, f"it failed to load: {type(error).__name__}: {error}")
    registry.drop_broken_chains()
    return registry


@cache
def installed() -> Registry:
    """The plugins of this environment, found once for the process."""
    return discover()
