"""Reads the tables of a comparison, each with the options that apply to it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.comparison.settings import TABLE_OPTIONS, Settings, Source
from bakeoff.contract.records import RawTable
from bakeoff.data import source as sources
from bakeoff.data.column_names import plain_name
from bakeoff.data.dataset import Dataset, prepare_table, read
from bakeoff.data.options import DataOptions
from bakeoff.data.roles import find_column, implied_target
from bakeoff.data.wording import listed
from bakeoff.errors import InputError, did_you_mean
from bakeoff.scoring.objective import Objective

WHERE_PRESENT = ("target", "drop", "keep", "types", "scatter")
"""Given for all tables, these apply to the tables that have the columns."""


@dataclass(frozen=True, eq=False)
class Subject:
    """A table that has been read."""

    name: str
    options: dict[str, Any]
    """All that applies to it, so that it can be read the same way again."""
    dataset: Dataset
    objective: Objective

    def scatter(self) -> dict[str, np.ndarray]:
        """The two columns that are to be drawn against each other, if any are."""
        names = [plain_name(name) for name in self.options.get("scatter", ())]
        block = self.dataset.blocks.get("number")
        numbers = [column.name for column in block.columns] if block else []
        if names and (len(set(names)) != 2 or not set(names) <= set(numbers)):
            raise InputError(f"A scatter plot needs two of its numeric columns: {listed(numbers)}.")
        return {name: block.values[:, numbers.index(name)] for name in names} if block else {}


def named(given: Sequence[Source], taken: Collection[str] = ()) -> list[Source]:
    """The same tables, each with a name of its own: its stem, or more of its path."""
    stems = [each.name or sources.stem(each.data) for each in given]
    uses, used, result = Counter([*stems, *taken]), set(taken), []
    for each, stem in zip(given, stems, strict=True):
        if each.name and each.name in used:
            raise InputError(f"Two tables are called {each.name!r}. Give each its own name.")
        wanted = stem if each.name or uses[stem] == 1 else _longer_name(each, stem, given)
        numbered = (wanted if n == 1 else f"{wanted}-{n}" for n in count(1))
        name = next(name for name in numbered if name not in used)
        used.add(name)
        result.append(replace(each, name=name))
    return result


def read_new(
    given: Sequence[Source], settings: Settings, checked: Collection[str]
) -> list[Subject]:
    """A column that one of the `checked` options names must be in at least one of the tables."""
    shared = {key: value for key in TABLE_OPTIONS if _is_set(value := getattr(settings, key))}
    wanted = {key: _as_list(shared.pop(key, ())) for key in WHERE_PRESENT}
    subjects, seen = [], set()
    for each in given:
        with about(each.name, len(given) > 1):
            hints = [name for names in wanted.values() for name in names]
            table = read(each.data, _data_options(shared | {"keep": hints} | dict(each.options)))
            seen.update(table.frame.columns)
            present = _present(table, wanted, settings.types)
            options = shared | present | dict(each.options)
            if "target" not in options and wanted["target"] and not implied_target(table):
                find_column(table.frame, wanted["target"][0], "--target")
            subjects.append(_prepare(each, table, options, settings))
    for key in wanted.keys() & checked:
        for name in map(plain_name, wanted[key]):
            if name not in seen:
                raise InputError(
                    f"--{key.removesuffix('s')} names {name!r}, but no table has such a column."
                    + did_you_mean(name, seen)
                )
    return subjects


def read_again(source: Source, settings: Settings) -> Subject:
    with about(source.name):
        options = dict(source.options)
        return _prepare(source, read(source.data, _data_options(options)), options, settings)


@contextmanager
def about(name: str | None, wanted: bool = True) -> Iterator[None]:
    """Says which table an error is about."""
    try:
        yield
    except InputError as error:
        if not wanted:
            raise
        raise InputError(f"{name}: {error}") from error.__cause__


def _prepare(each: Source, table: RawTable, options: dict[str, Any], settings: Settings) -> Subject:
    data_options = _data_options(options)
    dataset = prepare_table(table, each.data, data_options)
    if settings.holdout and dataset.rows.groups is not None and data_options.group is None:
        dataset = _ungrouped(dataset, table, each, data_options)
    schema, positive = dataset.schema, options.get("positive")
    index = None if positive is None else schema.class_index(positive)
    objective = Objective.create(settings.metric, dataset.rows, schema.classes, index)
    if "target" not in options and _is_set(settings.target):
        note = (
            f"Its target is {schema.target!r}, since it has no {listed(_as_list(settings.target))}."
        )
        dataset = replace(dataset, notes=(note, *dataset.notes))
    return Subject(str(each.name), options, dataset, objective)


def _ungrouped(audited: Dataset, table: RawTable, each: Source, options: DataOptions) -> Dataset:
    """A published protocol splits rows singly. What the audit left out stays out."""
    schema = audited.schema
    roles = schema.time, schema.weight, *map(plain_name, options.drop)
    unused = [c.name for c in schema.columns if not c.used and c.name not in roles]
    plain = replace(options, audit=False, drop=(*options.drop, *unused))
    dataset = prepare_table(table, each.data, plain)
    notes = [f"Left out by the audit: {listed(unused)}."] if unused else []
    if schema.group:
        notes.append(
            f"Rows that share a value of {schema.group!r} fall on both sides of a holdout, which "
            f"can flatter the scores. `--group {schema.group}` keeps them together."
        )
    return replace(dataset, notes=(*dataset.notes, *notes))


def _present(
    table: RawTable, wanted: dict[str, list[Any]], types: Mapping[str, str]
) -> dict[str, Any]:
    columns = set(table.frame.columns)
    found: dict[str, Any] = {
        key: [name for name in names if plain_name(name) in columns]
        for key, names in wanted.items()
    }
    found["target"] = next(iter(found["target"]), None)
    found["types"] = {name: types[name] for name in found["types"]}
    if found["scatter"] != wanted["scatter"]:
        del found["scatter"]
    return {key: value for key, value in found.items() if _is_set(value)}


def _data_options(options: Mapping[str, Any]) -> DataOptions:
    return DataOptions(**{k: v for k, v in options.items() if k not in ("positive", "scatter")})


def _longer_name(each: Source, stem: str, given: Sequence[Source]) -> str:
    """The folder and the stem or, beside a namesake in the same folder, the whole file name."""
    place = sources.describe(each.data)
    if place is None or not Path(place).exists():
        return stem
    others = (sources.describe(other.data) for other in given if other is not each)
    beside = [Path(p) for p in others if p and sources.stem(p) == stem]
    if any(path.parent == Path(place).parent for path in beside):
        return Path(place).name
    return f"{Path(place).parent.name}/{stem}"


def _as_list(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int) else list(value)


def _is_set(value: Any) -> bool:
    return value is not None and not (isinstance(value, list | tuple | Mapping) and not value)
