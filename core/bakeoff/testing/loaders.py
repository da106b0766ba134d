"""What Bakeoff relies on in a loader."""

import inspect
import os
from functools import cache, partial
from typing import Any

import pandas as pd

from bakeoff.contract.records import Loader, RawTable
from bakeoff.testing.declaration import declaration_checks, record_of
from bakeoff.testing.verdict import Check, require, run_checks


def check_loader(loader: Loader | str, *sources: Any) -> list[str]:
    """Check a loader's declaration, and its reading of each of these sample sources."""
    record: Loader = record_of("loader", loader)
    checks = [
        *declaration_checks("loader", record),
        Check(
            "declines what is not its own",
            partial(_declines, record),
            "`accepts` is shown every path, URL and Python object. Return False for the others.",
        ),
        Check(
            "takes the options that it names",
            partial(_takes_options, record),
            "Give `load` and `batches` a keyword parameter, with a default, for each of `options`.",
        ),
    ]
    for source in sources:
        checks += _reading_checks(
            record, os.fspath(source) if isinstance(source, os.PathLike) else source
        )
    return run_checks(f"loader {record.name!r}", checks)


def _reading_checks(loader: Loader, source: Any) -> list[Check]:
    name = os.path.basename(source) if isinstance(source, str) else f"a {type(source).__name__}"
    table = cache(partial(_read, loader, source))
    checks = [
        Check(
            f"reads {name}",
            table,
            "`accepts` must be true of it, and `load` must return RawTable(frame), where frame is "
            "a pandas DataFrame and `target`, if given, is one of its columns.",
            essential=True,
        ),
        Check(
            f"reads {name} the same way twice",
            lambda: require(table().equals(_read(loader, source)), "the two tables differ"),
            "Keep the order of the rows fixed, since a study that resumes reads them again.",
        ),
    ]
    if loader.batches:
        checks.append(
            Check(
                f"streams the rows of {name}",
                lambda: _streams(loader, source, table()),
                "`batches` must yield the rows and columns that `load` returns, in order.",
            )
        )
    return checks


def _declines(loader: Loader) -> None:
    require(not loader.accepts(object()), "it accepts any object")
    require(loader.fallback or not loader.accepts("table.no-such-format"), "it accepts any file")


def _takes_options(loader: Loader) -> None:
    for function in filter(None, (loader.load, loader.batches)):
        signature = inspect.signature(function)
        signature.bind("source")
        signature.bind("source", **dict.fromkeys(loader.options))


def _read(loader: Loader, source: Any) -> pd.DataFrame:
    require(loader.accepts(source), "`accepts` is false")
    table = loader.load(source)
    require(isinstance(table, RawTable), f"`load` returns a {type(table).__name__}")
    require(isinstance(table.frame, pd.DataFrame), f"the frame is a {type(table.frame).__name__}")
    require(table.frame.size, "the table is empty")
    require(table.target in (None, *table.frame.columns), f"there is no column {table.target!r}")
    return table.frame


def _streams(loader: Any, source: Any, whole: pd.DataFrame) -> None:
    joined = pd.concat([batch.frame for batch in loader.batches(source)], ignore_index=True)
    # Each batch may have found categories of its own.
    expected = whole.reset_index(drop=True).astype(object)
    require(joined.astype(object).equals(expected), "the batches differ from the whole table")
