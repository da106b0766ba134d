"""Plugin-based AutoML for classification."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from bakeoff.contract.hooks import hookimpl
from bakeoff.contract.records import Classifier, Loader, Preprocessor, RawTable, Start
from bakeoff.contract.space import Choice, Float, Int
from bakeoff.contract.task import Feature, Task, Watch
from bakeoff.errors import BakeoffError, InputError

if TYPE_CHECKING:
    from bakeoff.comparison.api import compare
    from bakeoff.comparison.comparison import Comparison
    from bakeoff.model.file import load
    from bakeoff.model.model import Model
    from bakeoff.search.lineup import Variant
    from bakeoff.shipping.evaluation import evaluate
    from bakeoff.shipping.explanation import explain
    from bakeoff.shipping.refitting import refit
    from bakeoff.study.api import resume, tune
    from bakeoff.study.estimator import AutoClassifier
    from bakeoff.study.study import Study, open_study
    from bakeoff.studyfile.api import run

# In a checkout, bakeoff.plugins and bakeoff.pipelines live in folders of their own.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"

# These need pandas or more, so they are imported on first use.
_DEFERRED = {
    "AutoClassifier": "bakeoff.study.estimator",
    "Comparison": "bakeoff.comparison.comparison",
    "Model": "bakeoff.model.model",
    "Study": "bakeoff.study.study",
    "Variant": "bakeoff.search.lineup",
    "evaluate": "bakeoff.shipping.evaluation",
    "explain": "bakeoff.shipping.explanation",
    "compare": "bakeoff.comparison.api",
    "load": "bakeoff.model.file",
    "open_study": "bakeoff.study.study",
    "refit": "bakeoff.shipping.refitting",
    "resume": "bakeoff.study.api",
    "run": "bakeoff.studyfile.api",
    "tune": "bakeoff.study.api",
}

__all__ = [
    "AutoClassifier",
    "BakeoffError",
    "Choice",
    "Classifier",
    "Comparison",
    "Feature",
    "Float",
    "InputError",
    "Int",
    "Loader",
    "Model",
    "Preprocessor",
    "RawTable",
    "Start",
    "Study",
    "Task",
    "Variant",
    "Watch",
    "compare",
    "evaluate",
    "explain",
    "hookimpl",
    "load",
    "open_study",
    "refit",
    "resume",
    "run",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _DEFERRED:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(_DEFERRED[name]), name)


def __dir__() -> list[str]:
    return __all__
