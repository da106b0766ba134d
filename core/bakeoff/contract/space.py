"""Search spaces, as data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Params = dict[str, Any]


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    default: Any = None
    """The value in the first trial. With None it is left out, and the estimator's own applies."""
    _: KW_ONLY
    log: bool = False
    when: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The parameter exists only while each earlier parameter named here has one of its values."""

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"a range's low ({self.low}) is above its high ({self.high})")
        if self.log and self.low <= 0:
            raise ValueError(f"a log range needs a low above 0, not {self.low}")


class Float(_Range):
    """A real number from `low` to `high`."""


class Int(_Range):
    """A whole number from `low` to `high`, both included."""


@dataclass(frozen=True)
class Choice:
    """One of `options`. The default is the first, unless `default` names another."""

    options: Sequence[Any]
    default: Any = ...
    _: KW_ONLY
    when: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or not len(self.options):
            raise ValueError("a Choice needs a list of one or more options")
        object.__setattr__(self, "options", tuple(self.options))
        if self.default is ...:
            object.__setattr__(self, "default", self.options[0])

    def label(self, option: Any) -> Any:
        """An option as journals and MLflow hold it: itself if JSON can hold it, or else text."""
        if option is None or isinstance(option, bool | int | float | str):
            return option
        text = getattr(option, "__name__", repr(option))
        unstable = " at 0x" in text or text == "<lambda>"
        return f"option {self.options.index(option)}" if unstable else text

    def option(self, label: Any) -> Any:
        """The option that has this label. Any other value is returned as it is."""
        others = (option for option in self.options if self.label(option) is not option)
        return next((option for option in others if self.label(option) == label), label)


Dimension = Float | Int | Choice
Space = Mapping[str, Dimension]


def flaw_in(space: Space) -> str | None:
    """What keeps a space from being searched, if anything does."""
    earlier: set[str] = set()
    for name, dimension in space.items():
        if not isinstance(dimension, Float | Int | Choice):
            return f"{name} is {dimension!r}, and not a Float, an Int or a Choice"
        if "." in name:
            return f"{name} has a dot, which marks a preprocessor's parameter"
        if unknown := ", ".join(dimension.when.keys() - earlier):
            return f"{name} depends on {unknown}, which does not come before it"
        earlier.add(name)
    return None


def active(space: Space, params: Params) -> Iterator[tuple[str, Dimension]]:
    """Yield the dimensions that `params` switches on. The caller may fill `params` as it goes."""
    for name, dimension in space.items():
        if all(
            other in params and params[other] in ((values,) if isinstance(values, str) else values)
            for other, values in dimension.when.items()
        ):
            yield name, dimension


def with_defaults(space: Space, given: Mapping[str, Any] | None = None) -> Params:
    """The given parameters, and the default of every other one that they switch on."""
    params = dict(given or {})
    for name, dimension in active(space, params):
        if isinstance(dimension, Choice) or dimension.default is not None:
            params.setdefault(name, dimension.default)
    return params


def to_labels(space: Space, params: Mapping[str, Any]) -> Params:
    """Parameters in the form that is recorded."""
    choices = {name: each for name, each in space.items() if isinstance(each, Choice)}
    return {
        name: choices[name].label(value)
        if name in choices and value in choices[name].options
        else value
        for name, value in params.items()
    }


def from_labels(space: Space, params: Mapping[str, Any]) -> Params:
    """Recorded parameters in the form that `build` takes."""
    choices = {name: each for name, each in space.items() if isinstance(each, Choice)}
    return {
        name: choices[name].option(value) if name in choices else value
        for name, value in params.items()
    }
