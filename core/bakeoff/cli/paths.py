"""Checks a path that will be written, before any work is spent on it."""

import os
from itertools import chain, count
from pathlib import Path

from bakeoff.errors import InputError

OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".tsv", ".json", ".jsonl", ".gz", ".zip")


def check_out(out: Path, *inputs: object) -> None:
    """Refuse an output that is one of the inputs, under any name, or that cannot be written."""
    for source in inputs:
        if isinstance(source, str | os.PathLike) and _same_file(out, _path_of(source)):
            raise InputError(f"--out {out} would replace an input. Choose another name.")
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file.")
    if out.exists() and not out.is_file():
        raise InputError(f"--out {out} is not an ordinary file.")
    if not out.parent.is_dir():
        raise InputError(f"--out {out} cannot be written: there is no folder {out.parent}.")
    if not os.access(out.parent, os.W_OK | os.X_OK):
        raise InputError(f"--out {out} cannot be written: the folder {out.parent} is read-only.")


def check_named_as_csv(out: Path) -> None:
    """No program would open a CSV file under such a name."""
    if out.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"--out writes plain CSV, which {out.name} would hide. End it in .csv.")


def unused(path: Path) -> Path:
    """The path itself or, if that is taken, the same with the first free number."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not os.path.lexists(each))


def _path_of(source: "str | os.PathLike[str]") -> str:
    """A database URL may name a file too."""
    text = os.path.expanduser(source)
    return text.partition(":///")[2].partition("?")[0] if ":///" in text else text


def _same_file(out: Path, source: str) -> bool:
    try:
        return out.samefile(source)
    except (OSError, ValueError):
        return False
