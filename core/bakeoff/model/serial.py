"""Fitted objects as bytes, with no pickle, and the types that may be read back."""

import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa

from bakeoff.contract.registry import installed
from bakeoff.errors import InputError
from bakeoff.model import plain

# Parts of ordinary fitted estimators that skops does not trust by itself.
LIBRARY_TYPES = frozenset(
    {
        "collections.OrderedDict",
        "collections.defaultdict",
        "numpy.dtype",
        "scipy.interpolate._bsplines.BSpline",
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.calibration._TemperatureScaling",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.metrics._dist_metrics.EuclideanDistance64",
        "sklearn.metrics._dist_metrics.ManhattanDistance64",
        "sklearn.metrics._dist_metrics.MinkowskiDistance64",
        "sklearn.model_selection._split.KFold",
        "sklearn.model_selection._split.StratifiedKFold",
        "sklearn.neighbors._ball_tree.BallTree",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.tree._tree.Tree",
        "sklearn.utils._bunch.Bunch",
    }
)


@cache
def skops() -> Any:
    """Import skops, which walks all of scikit-learn, without its bridges to PyTorch and Dask."""
    bridges = [f"sklearn.externals.array_api_compat.{name}" for name in ("torch", "dask")]
    hidden: dict[str, Any] = {name: None for name in bridges if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        return import_module("skops.io")
    finally:
        for name in hidden:
            del sys.modules[name]


def pack(fitted: Any, save: Callable[[Any], bytes] | None = None) -> tuple[str, bytes]:
    """A fitted object as a compressed blob, with the digest that names the blob."""
    save = save or (plain.dumps if isinstance(fitted, plain.Plain) else skops().dumps)
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        stream.write(save(fitted))
    blob = sink.getvalue().to_pybytes()
    return hashlib.sha256(blob).hexdigest()[:32], blob


class Unpacker:
    """Reads blobs. What it trusts comes from this installation and the caller, never a file."""

    def __init__(self, trust: Iterable[str] = ()) -> None:
        self._scopes = set(trust)
        for _, plugin, origin in installed():
            self._scopes |= {origin.root}
            self._scopes |= set(getattr(plugin, "trusted", ()))
        self._approved = set(LIBRARY_TYPES)

    def unpack(self, blob: bytes, load: Callable[[bytes], Any] | None = None) -> Any:
        data = pa.CompressedInputStream(pa.BufferReader(blob), "zstd").read()
        if load:
            return load(data)
        if data.startswith(plain.MARK):
            return plain.loads(data, self._find)
        try:
            return skops().loads(data, trusted=list(self._approved))
        except skops().exceptions.UntrustedTypesFoundException:
            for name in set(skops().get_untrusted_types(data=data)) - self._approved:
                self._approve(name)
        return skops().loads(data, trusted=list(self._approved))

    def _find(self, name: str) -> Any:
        self._approve(name)
        module, _, attribute = name.rpartition(".")
        return getattr(_import(module, name), attribute)

    def _approve(self, name: str) -> None:
        module, _, attribute = name.rpartition(".")
        if name not in self._scopes:
            scopes = [scope for scope in self._scopes if _within(module, scope)]
            if not scopes and not is_users_own(module):
                raise InputError(
                    f"The model holds a {name}, which no installed plugin vouches for. If that "
                    f"code is yours, import {module} first, or pass `--trust {module}`."
                )
            found = getattr(_import(module, name), attribute, None)
            # A module also exposes what it imports, such as os.system.
            home = getattr(found, "__module__", "")
            if not any(_within(home, scope) for scope in scopes or [module]):
                raise InputError(f"The model needs {name}, which is not defined there.")
        self._approved.add(name)


def is_users_own(module_name: str) -> bool:
    """Whether this is the running script, or a module that it imported from outside any library."""
    if module_name == "__main__":
        return True
    file = getattr(sys.modules.get(module_name), "__file__", None)
    return file is not None and not _within(module_name, "bakeoff") and not in_library(file)


def in_library(file: str) -> bool:
    path = Path(file)
    packaged = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(packaged) or path.is_relative_to(sysconfig.get_path("stdlib"))


def _within(module: str, scope: str) -> bool:
    return module == scope or module.startswith(f"{scope}.")


def _import(module: str, needed: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"The model needs {needed}, which cannot be imported: {error}") from error
