"""The records that the hooks return. Declaring one must not import an engine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field
from importlib.util import find_spec
from math import inf
from typing import Any, Literal, get_args

from bakeoff.contract.space import Params, Space
from bakeoff.contract.task import Feature, Kind, Task, Watch

FINITE_AND_SCALED = "impute+standardize+one_hot"
"""The chain of preprocessors that a family gets unless it names its own."""

SPARE_TIME = 50
"""From this `Start.order` on, a configuration is tried only when the budget has room for it."""

Use = Literal["optional", "named", "always", "dense"]


@dataclass(frozen=True)
class Plugin:
    """What loaders, preprocessors and classifiers have in common."""

    name: str
    _: KW_ONLY
    description: str = ""
    requires: Sequence[str] = ()
    """The top-level modules that it needs."""
    install: str = ""
    """The command that installs them."""
    lacks: Callable[[], str | None] | None = None
    """Says what else is missing, such as a program, or returns None."""

    def __post_init__(self) -> None:
        # One name is a natural way to write a list of one, and must not be read letter by letter.
        for name in ("requires", "options", "takes", "trusted", "preprocessors"):
            if isinstance(value := getattr(self, name, None), str):
                object.__setattr__(self, name, (value,))

    def unavailable(self) -> str | None:
        """Why this plugin cannot run here, or None if it can."""
        missing = [name for name in self.requires if find_spec(name.partition(".")[0]) is None]
        if missing:
            command = self.install or f"pip install {' '.join(missing)}"
            return f"needs {', '.join(missing)}; install it with: {command}"
        try:
            return self.lacks() if self.lacks else None
        except Exception as error:
            return f"failed to say what it lacks: {type(error).__name__}: {error}"


@dataclass(frozen=True)
class RawTable:
    """A table as its source holds it. Bakeoff types the columns afterwards."""

    frame: Any
    """A pandas DataFrame. Cells of a text format stay text; other formats keep their dtypes, and
    a categorical dtype declares a category. An image is a uint8 array in a cell: height, width,
    channels."""
    target: str | None = None
    """The label column, where the format names one."""
    notes: Sequence[str] = ()
    """What the user should know about the reading, a sentence each."""
    has_header: bool = True
    """Without a header, the columns are named by position: "1", "2" and so on."""
    decimal: str | None = None
    """The decimal mark, where the format settles it."""


@dataclass(frozen=True)
class Loader(Plugin):
    """Reads one kind of source: a path or URL as text, or any object given in Python."""

    accepts: Callable[[Any], bool]
    load: Callable[..., RawTable]
    """Takes the source, and by keyword those of `options` that are set."""
    _: KW_ONLY
    options: Sequence[str] = ()
    """The reading options that `load` takes, such as "sheet"."""
    batches: Callable[..., Iterator[RawTable]] | None = None
    """Like `load`, in pieces of bounded size, so that `predict` can stream."""
    fallback: bool = False
    """Ask this loader only after every other has declined."""


@dataclass(frozen=True)
class Preprocessor(Plugin):
    """Turns the columns of some kinds into others; the remaining columns pass it by.

    `build` returns a scikit-learn transformer, or None to leave this matrix alone. Its output is
    taken as numbers, or as terms if it is sparse, unless the fitted transformer has a method
    `describe(columns)` that maps the input's `Feature`s to the output's.
    """

    build: Callable[[Params, Task], Any]
    space: Space = field(default_factory=dict)
    _: KW_ONLY
    takes: Sequence[Kind] = ("number", "flag")
    keeps: bool = False
    """Whether the columns that it takes stay, beside its output."""
    use: Use = "optional"
    """optional: the search tries it with any family, on a finite and scaled matrix.
    named: only where a family's chain names it. always: ahead of every chain.
    dense: ahead of the chain of every family that takes no sparse matrix."""
    trusted: Sequence[str] = ()
    """As for `Classifier`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for given, known in [(self.use, Use), *((kind, Kind) for kind in self.takes)]:
            if given not in get_args(known):
                raise ValueError(f"{self.name}: {given!r} is none of {', '.join(get_args(known))}")


@dataclass(frozen=True)
class Start:
    """A configuration to try before Optuna's. Parameters that it omits take their defaults."""

    params: Mapping[str, Any] = field(default_factory=dict)
    preprocessors: str | None = None
    """A chain; by default the family's first."""
    _: KW_ONLY
    order: float = 10
    """Starts of all families run from the lowest order up; see `SPARE_TIME`."""
    rows: tuple[float, float] = (0, inf)
    """It applies to tables with at least the first and fewer than the second number of rows."""


@dataclass(frozen=True)
class Classifier(Plugin):
    """A family of classifiers.

    `build` returns a scikit-learn estimator that has `predict_proba` or `decision_function`.
    `skip`, `cost`, `max_rows` and `starts` are asked before any preprocessing, so their `Task`
    describes the typed table.
    """

    build: Callable[[Params, Task], Any]
    space: Space = field(default_factory=dict)
    _: KW_ONLY
    preprocessors: Sequence[str] = (FINITE_AND_SCALED,)
    """The chains that the search chooses among, each a list of names joined by "+". The first is
    the default. The empty chain gives numbers and category codes as they are, blanks included."""
    sparse: bool = False
    """Whether it takes a sparse matrix. If not, text reaches it reduced to dense numbers."""
    starts: Sequence[Start] | Callable[[Task], Sequence[Start]] = (Start(),)
    skip: Callable[[Task], str | None] | None = None
    """Gives a reason not to run on this table, or None."""
    cost: Callable[[Params, Task], float] | None = None
    """Roughly the seconds that one fit takes on one core. Measured fits correct it."""
    startup: float = 0.0
    """Roughly the seconds that a worker spends once, on imports or compiling."""
    max_rows: Callable[[Task], int] | None = None
    """The most training rows that fit in memory. A larger table is sampled."""
    fit: Callable[[Any, Any, Any, Any, Watch], object] | None = None
    """Fits in place of `estimator.fit`, given the estimator, X, y, weights or None, and a `Watch`.
    It must end when `watch.used()` reaches 1."""
    stops_early: bool = False
    """Whether `fit` wants validation rows."""
    steady: bool = False
    """Whether a few more rows change its fit little. One fit on all rows is then as good as the
    mean of the folds' fits, and replaces them."""
    save: Callable[[Any], bytes] | None = None
    """With `load`, replaces skops as the model's format. Neither may use pickle."""
    load: Callable[[bytes], Any] | None = None
    trusted: Sequence[str] = ()
    """Types that skops may load besides scikit-learn's and those of the plugin's own package: each
    a full class name, or a package whose classes are all meant."""
    resource: Callable[[], AbstractContextManager[Any]] | None = None
    """Something that lives as long as the study, such as a server. It is entered once, on first
    need, in the study's own process; what it yields is pickled and becomes `Task.resource`."""
    describe: Callable[[Any, Sequence[Feature], Sequence[str]], str] | None = None
    """A fitted estimator as text, given its matrix's columns and the labels of its classes."""
    holds_rows: bool = False
    """Whether a fitted model contains training rows."""
    baseline: bool = False
    """Whether it ignores the columns, so that it cannot be a study's only result."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.save is None) != (self.load is None):
            raise ValueError(f"{self.name} needs both save and load, or neither")
