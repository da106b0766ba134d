"""Reads a source with whichever loader accepts it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.contract.records import Loader, RawTable
from bakeoff.contract.registry import OWN_PACKAGE, installed
from bakeoff.data import limits
from bakeoff.data.column_names import named, plain_name
from bakeoff.data.passwords import masked, scrubbed
from bakeoff.errors import InputError, did_you_mean

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["describe", "named", "read_batches", "read_table", "stem"]

OPTIONAL = ("columns", "decimal", "date_format")
"""Options that a loader need not take: a hint, and those that belong to typing."""


def read_table(source: Any, options: Mapping[str, Any] | None = None) -> RawTable:
    """The whole table, with unique column names. Any failure is an `InputError`."""
    source, options = _plain(source), options or {}
    with _explained(source):
        loader = _loader_for(source)
        table = _checked(loader.load(source, **_options_for(loader, options)), loader)
        limits.check_size(*table.frame.shape)
        # A separator at the end of every line makes a column that nobody meant.
        unmeant = _nameless_and_empty(table.frame)
        table, expected = _with_names(table), options.get("columns") or ()
        spare = [name for name in table.frame.columns[unmeant] if name not in expected]
        return replace(table, frame=table.frame.drop(columns=spare)) if spare else table


def read_batches(source: Any, options: Mapping[str, Any] | None = None) -> Iterator[RawTable]:
    """The table in at least one piece, each of bounded size where the loader can stream."""
    source, options = _plain(source), options or {}
    is_first = True
    with _explained(source):
        loader = _loader_for(source)
        if loader.batches:
            for batch in loader.batches(source, **_options_for(loader, options)):
                table = _checked(batch, loader)
                renamed = _with_names(table)
                yield renamed if is_first else replace(renamed, notes=table.notes)
                is_first = False
    if is_first:
        yield read_table(source, options)


def describe(source: Any) -> str | None:
    """An absolute path, or a URL without its secrets; None for data in memory."""
    source = _plain(source)
    if not isinstance(source, str):
        return None
    return masked(source) if _is_url(source) else os.path.abspath(source)


def stem(source: Any) -> str:
    """A short name for the data: `churn` for `exports/churn.csv.gz`."""
    place = describe(source)
    if place is None:
        return "data"
    if _is_url(place):
        place = re.split(r"[/:@]", place.partition("?")[0].rstrip("/"))[-1]
    elif os.path.isdir(place):
        return Path(place).name or "data"
    name = re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", Path(place).name, flags=re.IGNORECASE)
    return re.sub(r"(?<=.)\.[A-Za-z]\w*$", "", name) or "data"


def _plain(source: Any) -> Any:
    if isinstance(source, str | os.PathLike):
        return os.path.expanduser(source)
    return source


def _is_url(source: str) -> bool:
    return bool(re.match(r"\s*[A-Za-z][\w+.-]+:", source)) and not os.path.exists(source)


def _loader_for(source: Any) -> Loader:
    registry = installed()

    def turn(loader: Loader) -> tuple[bool, bool]:
        return loader.fallback, registry.origins["loader", loader.name].package == OWN_PACKAGE

    for loader in sorted(registry.loaders.values(), key=turn):
        if _accepts(loader, source):
            return registry.find("loader", loader.name)
    if not isinstance(source, str):
        raise InputError(
            f"No loader takes an object of type {type(source).__name__}. "
            "Give a path or a DataFrame."
        )
    if _is_url(source):
        raise InputError(f"No loader takes {source}. `bakeoff plugins` lists the loaders.")
    if os.path.isdir(source):
        raise InputError(f"{source} is a folder that no loader takes. Name a file in it.")
    raise InputError(_not_found(source))


def _accepts(loader: Loader, source: Any) -> bool:
    # A plugin written for paths may well raise on a DataFrame.
    with suppress(Exception):
        return bool(loader.accepts(source))
    return False


def _options_for(loader: Loader, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in loader.options and name not in OPTIONAL:
            known = ", ".join(option for option in loader.options if option not in OPTIONAL)
            raise InputError(
                f"The option {name!r} does not apply here: the {loader.name} loader takes "
                f"{known or 'no options'}."
            )
    return {name: value for name, value in given.items() if name in loader.options}


@contextmanager
def _explained(source: Any) -> Iterator[None]:
    """Turns whatever goes wrong into a few plain lines that hold no password."""
    try:
        yield
    except Exception as error:
        message = _explain(error, source)
        if isinstance(source, str) and masked(source) != source:
            raise InputError(scrubbed(message, source)) from None
        raise InputError(message) from error


def _explain(error: Exception, source: Any) -> str:
    if isinstance(error, InputError):
        return str(error)
    is_text = isinstance(source, str)
    if isinstance(error, OSError) and is_text and not (_is_url(source) or os.path.exists(source)):
        return _not_found(source)
    lines = str(getattr(error, "strerror", None) or error).strip().splitlines()
    reason = "\n".join(lines[:3]) or type(error).__name__
    return f"Cannot read {source if is_text else 'the data'}: {reason}"


def _not_found(path: str) -> str:
    neighbours: list[str] = []
    with suppress(OSError, ValueError):
        neighbours = os.listdir(Path(path).parent)[:1000]
    return f"There is no file {path}.{did_you_mean(Path(path).name, neighbours)}"


def _checked(result: Any, loader: Loader) -> RawTable:
    import pandas as pd

    table = result if isinstance(result, RawTable) else RawTable(result)
    if not isinstance(table.frame, pd.DataFrame):
        raise InputError(
            f"The {loader.name} loader returned a {type(table.frame).__name__}, not a DataFrame."
        )
    limits.check_size(0, table.frame.shape[1])
    _check_cell_lengths(table.frame)
    return table


def _check_cell_lengths(frame: "pd.DataFrame") -> None:
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    for label, column in frame.items():
        if not isinstance(column.dtype, pd.StringDtype) or column.nbytes < limits.MAX_CELL_BYTES:
            continue
        lengths = pc.binary_length(pa.array(column.array))
        if (longest := pc.max(lengths).as_py() or 0) > limits.MAX_CELL_BYTES:
            raise InputError(
                f"A cell of the column {plain_name(label)!r} holds {longest:,} bytes; "
                f"the limit is {limits.MAX_CELL_BYTES:,}."
            )


def _nameless_and_empty(frame: "pd.DataFrame") -> list[int]:
    nameless = (at for at, label in enumerate(frame.columns) if not plain_name(label))
    return [at for at in nameless if not frame.iloc[:, at].dropna().map(plain_name).any()]


def _with_names(table: RawTable) -> RawTable:
    frame = named(table.frame)
    unmeant = set(_nameless_and_empty(table.frame))
    changed = [
        repr(name)
        for at, (label, name) in enumerate(zip(table.frame.columns, frame.columns, strict=True))
        if plain_name(label) != name and at not in unmeant
    ]
    notes = list(table.notes)
    if changed:
        listed = ", ".join(changed[:5]) + (f" and {len(changed) - 5} more" if changed[5:] else "")
        notes.append(f"Columns with a repeated name or none are called {listed}.")
    target = None if table.target is None else plain_name(table.target)
    return replace(table, frame=frame, target=target, notes=tuple(notes))
