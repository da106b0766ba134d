"""The three hooks. A package takes part by naming a module in the `bakeoff` entry-point group."""

import pluggy

from bakeoff.contract.records import Classifier, Loader, Preprocessor

hookspec = pluggy.HookspecMarker("bakeoff")
hookimpl = pluggy.HookimplMarker("bakeoff")


@hookspec
def bakeoff_loaders() -> list[Loader] | None:
    """Return the loaders that this plugin adds."""


@hookspec
def bakeoff_preprocessors() -> list[Preprocessor] | None:
    """Return the preprocessors that this plugin adds."""


@hookspec
def bakeoff_classifiers() -> list[Classifier] | None:
    """Return the classifier families that this plugin adds."""
