"""What a study file may say."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from bakeoff.errors import InputError, did_you_mean


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _short_for(key: str, kind: type) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, kind) else value)


Text = Annotated[str, BeforeValidator(_as_text)]
"""A column's name or position, or a time with or without its unit."""
Texts = Annotated[list[Text], BeforeValidator(_as_list)]


class Section(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"there is no key {key!r}.{cls._advice(key)}")
        return given

    @classmethod
    def _advice(cls, key: str) -> str:
        known = f" The keys are {', '.join(cls.model_fields)}."
        if issubclass(cls, Study):
            for kind, model in KINDS.items():
                if key in model.model_fields:
                    return f' It needs kind = "{kind}".'
        elif key in Compare.model_fields or key in Tune.model_fields:
            return f"{known} If it is the study's, move it above the first [section]."
        return did_you_mean(key, cls.model_fields) or known

    def given(self, *but: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set - set(but)}


class Range(Section):
    type: Literal["int", "float", "choice"] | None = None
    low: float | int | None = None
    high: float | int | None = None
    log: bool = False
    options: list[Any] | None = None
    default: Any = None
    when: dict[str, Annotated[list[Any], BeforeValidator(_as_list)]] = {}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        bounds = (self.low is not None) + (self.high is not None)
        if bounds != (0 if self.options is not None else 2):
            raise ValueError("give low and high, or a list of options.")
        if self.type and (self.type == "choice") != (self.options is not None):
            raise ValueError("the type choice goes with options, and the others with low and high.")
        return self


class Entry(Section):
    classifier: str
    label: str | None = None
    params: dict[str, Any] = {}
    space: dict[str, Annotated[Range, _short_for("options", list)]] = {}
    preprocessors: Texts = []
    tune: bool = True


class Download(Section):
    url: str
    checksum: str
    member: str | None = None
    """The file to take from a zip archive."""
    header: str | None = None
    """A first line for a CSV file that comes without one."""


class Columns(Section):
    drop: Texts = []
    keep: Texts = []
    types: dict[str, str] = {}
    group: Text | None = None
    time: Text | None = None
    weight: Text | None = None
    reading: dict[str, Any] = {}
    positive: Any = None


class Data(Columns):
    path: str
    name: str | None = None
    target: Text | None = None
    scatter: Texts = []
    look_in: Texts = []
    download: Download | None = None
    optional: bool = False


class Study(Columns):
    kind: str = ""
    description: str = ""
    data: Annotated[list[Annotated[Data, _short_for("path", str)]], BeforeValidator(_as_list)]
    classifiers: (
        Annotated[list[Annotated[Entry, _short_for("classifier", str)]], BeforeValidator(_as_list)]
        | None
    ) = None
    preprocessors: Texts = []
    metric: str | None = None
    trials: int | None = None
    folds: int | None = None
    seed: int = 0
    jobs: int | None = None
    memory: float | None = None
    fit_limit: Text | None = None
    scheduler: str | None = None
    name: str | None = None
    record: bool = True


class Tune(Study):
    target: Text | None = None
    budget: Text | None = None
    test: str | None = None
    cost: Any = None
    min_recall: float | None = None
    hold_rows: bool = True
    out: str | None = None


class Compare(Study):
    target: Texts = []
    repeats: int = 1
    holdout: float | None = None
    inner_folds: int = 3
    scaling: bool = False
    scatter: Texts = []
    allow_unavailable: bool = False


KINDS: dict[str, type[Study]] = {"tune": Tune, "compare": Compare}


def parse(path: Path) -> Study:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}") from None
    kind = document.get("kind", "compare" if isinstance(document.get("data"), list) else "tune")
    if not isinstance(kind, str) or kind not in KINDS:
        hint = did_you_mean(str(kind), KINDS)
        raise InputError(f'{path}: the kind is "tune" or "compare", not {kind!r}.{hint}')
    try:
        return KINDS[kind].model_validate(document)
    except ValidationError as invalid:
        lines = dict.fromkeys(_describe(error, path) for error in invalid.errors())
        raise InputError("\n".join(list(lines)[:5])) from None


def _describe(error: Any, path: Path) -> str:
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in error["loc"])
    where = f"{path}{''.join(parts)}"
    if error["type"] == "value_error":
        return f"{where}: {error['ctx']['error']}"
    if error["type"] == "missing":
        return f"{where}: this key is needed."
    wanted = "should be a table" if error["type"] == "model_type" else error["msg"]
    return f"{where}: {wanted.removeprefix('Input ')}, not {error['input']!r}."
