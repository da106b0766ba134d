"""Which families take part in a study, and over what ranges."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib.machinery import PathFinder
from typing import Any

import cloudpickle

from bakeoff.contract.records import FINITE_AND_SCALED, Classifier, Preprocessor, Start
from bakeoff.contract.registry import installed
from bakeoff.contract.space import Choice, Dimension, Int, Params, Space, to_labels, with_defaults
from bakeoff.contract.task import Task
from bakeoff.errors import InputError
from bakeoff.model.serial import is_users_own
from bakeoff.search.config import Config, steps_of


@dataclass(frozen=True)
class Variant:
    """A family with settings of the user's own. It may appear again under another label."""

    classifier: Any
    """A plugin's name, a `Classifier`, or a scikit-learn estimator."""
    label: str | None = None
    _: KW_ONLY
    params: Mapping[str, Any] = field(default_factory=dict)
    """Fixed parameters."""
    space: Space = field(default_factory=dict)
    """Ranges that replace the family's own, or add to them."""
    preprocessors: Sequence[str] = ()
    """Chains that replace the family's own."""
    tune: bool = True
    """If False, parameters in neither `params` nor `space` stay at their defaults."""


@dataclass(frozen=True)
class Family:
    """One row of a leaderboard."""

    label: str
    classifier: Classifier
    variant: Variant
    named: bool
    """Whether the user asked for it, so that it must be tried."""
    guest: bytes | None = None
    extra_chains: tuple[str, ...] = ()
    """Chains with an optional preprocessor."""

    @property
    def plugin(self) -> str:
        """The module that declares it, or for a guest its label."""
        origin = installed().origins.get(("classifier", self.classifier.name))
        return origin.module if origin and not self.guest else self.label

    @property
    def own_chains(self) -> tuple[str, ...]:
        given = self.variant.preprocessors
        chains = (given,) if isinstance(given, str) else given
        return tuple(chains or self.classifier.preprocessors[: None if self.variant.tune else 1])

    @property
    def chains(self) -> tuple[str, ...]:
        return self.own_chains + self.extra_chains

    def space(self, chain: str) -> Space:
        """Every dimension that a configuration with this chain has, the fixed ones too."""
        space = dict(self.classifier.space)
        for step in steps_of(chain):
            own = installed().find("preprocessor", step).space
            space |= {f"{step}.{name}": _prefixed(each, step) for name, each in own.items()}
        return space | {
            name: _with_default(each, space.get(name)) for name, each in self.variant.space.items()
        }

    def searches(self, name: str) -> bool:
        free = self.variant.tune or name in self.variant.space
        return free and name not in self.variant.params

    def config(self, chain: str, params: Params) -> Config:
        """The recorded form of these parameters, with fixed ones and defaults filled in."""
        whole = with_defaults(self.space(chain), params | dict(self.variant.params))
        return Config(chain, to_labels(self.classifier.space, whole))

    def defaults(self) -> Config:
        return self.config(self.own_chains[0], {})

    def starts(self, task: Task) -> list[tuple[float, Config]]:
        """The starting configurations for this table, each with its order."""
        declared = self.classifier.starts
        starts = declared(task) if callable(declared) else declared
        fitting = [s for s in starts if s.rows[0] <= task.rows < s.rows[1]]
        if self.named and not fitting:
            fitting = [Start()]
        configs = [(start.order, self._start(start)) for start in fitting]
        return sorted(configs, key=lambda pair: pair[0])

    def _start(self, start: Start) -> Config:
        free = self.variant.tune and not self.variant.preprocessors
        chain = start.preprocessors if free else None
        params = {
            name: value
            for name, value in start.params.items()
            if self.searches(name) and name not in self.variant.space
        }
        return self.config(self.own_chains[0] if chain is None else chain, params)


def line_up(
    entries: Sequence[Any] | None, optional_steps: bool = True, allow_rows: bool = True
) -> list[Family]:
    """The families that the user named, or with None every one that is available."""
    if entries is None:
        available = (c for c in installed().classifiers.values() if not c.unavailable())
        families = [Family(c.name, c, Variant(c.name), named=False) for c in available]
    else:
        families = [resolve(entry) for entry in entries]
    if not allow_rows:
        holding = [f.label for f in families if f.classifier.holds_rows]
        if entries is not None and holding:
            raise InputError(f"Models of {', '.join(holding)} hold training rows.")
        families = [family for family in families if family.label not in holding]
    labels = [family.label for family in families]
    if repeated := sorted({label for label in labels if labels.count(label) > 1}):
        raise InputError(f"{', '.join(repeated)} is named twice. Give each its own label.")
    if not families:
        raise InputError("No classifier was named.")
    return [_with_optional_steps(f) for f in families] if optional_steps else families


def resolve(entry: Any) -> Family:
    """The family that one entry of `classifiers` names."""
    variant = entry if isinstance(entry, Variant) else Variant(entry)
    given, guest = variant.classifier, None
    for name, dimension in variant.space.items():
        if not isinstance(dimension, Dimension):
            raise InputError(f"The range of {name} must be a Float, an Int or a Choice.")
    if isinstance(given, str):
        classifier = installed().find("classifier", given)
    else:
        classifier = given if isinstance(given, Classifier) else _from_estimator(given)
        if classifier is not installed().classifiers.get(classifier.name):
            guest = _pickled(classifier)
    family = Family(variant.label or classifier.name, classifier, variant, True, guest)
    for chain in family.chains:
        family.space(chain)
    return family


def _with_optional_steps(family: Family) -> Family:
    variant = family.variant
    if family.classifier.baseline or variant.preprocessors or not variant.tune:
        return family
    steps = installed().preprocessors.values()
    optional = [step for step in steps if step.use == "optional" and not step.unavailable()]
    return replace(family, extra_chains=tuple(_chain_with(step) for step in optional))


def _chain_with(step: Preprocessor) -> str:
    last = {"number", "flag"} >= set(step.takes)
    return f"{FINITE_AND_SCALED}+{step.name}" if last else f"{step.name}+{FINITE_AND_SCALED}"


def _from_estimator(given: Any) -> Classifier:
    if not hasattr(given, "fit") or not hasattr(given, "get_params"):
        raise InputError(f"{given!r} is neither a family's name, a Classifier nor an estimator.")
    estimator = given() if isinstance(given, type) else given

    def build(params: Params, task: Task) -> Any:
        from sklearn.base import clone

        return clone(estimator).set_params(**params)

    kind = type(estimator)
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower()
    return Classifier(name, build, trusted=(kind.__module__.partition(".")[0],))


def _pickled(classifier: Classifier) -> bytes:
    """The user's code travels by value where a worker could not import it."""
    names = {getattr(classifier.build, "__module__", "")}
    names |= {name for name in sys.modules if name.partition(".")[0] in classifier.trusted}
    unreachable = [
        sys.modules[name]
        for name in names - {"__main__"}
        if is_users_own(name) and PathFinder.find_spec(name.partition(".")[0]) is None
    ]
    for module in unreachable:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(classifier)
    except Exception as error:
        raise InputError(f"{classifier.name} cannot be sent to the workers: {error}") from error
    finally:
        for module in unreachable:
            cloudpickle.unregister_pickle_by_value(module)


def _prefixed(dimension: Dimension, step: str) -> Dimension:
    return replace(dimension, when={f"{step}.{k}": v for k, v in dimension.when.items()})


def _with_default(dimension: Dimension, replaced: Dimension | None) -> Dimension:
    """A user's range starts inside itself, and keeps the condition of the range it replaces."""
    if replaced and not dimension.when:
        dimension = replace(dimension, when=replaced.when)
    if isinstance(dimension, Choice) or dimension.default is not None:
        return dimension
    low, high = dimension.low, dimension.high
    middle = math.sqrt(low * high) if dimension.log else (low + high) / 2
    return replace(dimension, default=round(middle) if isinstance(dimension, Int) else middle)
