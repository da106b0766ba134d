"""Finds a study file's tables: on this machine, or else at their public home."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import urlopen

from bakeoff.data.passwords import masked, scrubbed
from bakeoff.data.source import read_table
from bakeoff.errors import InputError
from bakeoff.records.atomic import write_text
from bakeoff.records.store import default_store
from bakeoff.study.stored_settings import IN_MEMORY
from bakeoff.studyfile.schema import Data, Download

BUNDLED = "sklearn:"
BUNDLED_TABLES = ("breast_cancer", "digits", "iris", "wine")
TIMEOUT_SECONDS = 30
MOST_BYTES = 2**30


class NotFetched(InputError):
    """The table is not on this machine, and its home could not be reached."""


def locate(data: Data, home: Path, data_dir: Path | None) -> str:
    """The source to read. `home` is the folder of the study file."""
    if data.path == IN_MEMORY:
        raise InputError("The study ran on a DataFrame. Put a file's path in its place.")
    if data.path.startswith(BUNDLED):
        return str(_bundled(data.path.removeprefix(BUNDLED)))
    if re.match(r"[A-Za-z][\w+.-]+:", data.path):
        return data.path
    if found := next(filter(Path.exists, _places(data, home, data_dir)), None):
        return str(found)
    if data.download:
        return str(_fetched(Path(data.path).name, data.download))
    return str((data_dir or home) / Path(data.path).expanduser())


def checksum(source: str | os.PathLike[str]) -> str:
    """A digest of a table's cells. It ignores the format, the header and the order of the rows,
    since publishers change those and leave the data alone."""
    frame = read_table(source).frame
    rows = sorted("\0".join(map(_plain, row)) for row in frame.itertuples(index=False, name=None))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()


def _places(data: Data, home: Path, data_dir: Path | None) -> Iterator[Path]:
    path = Path(data.path).expanduser()
    if data_dir:
        yield data_dir / (path.name if path.is_absolute() else path)
        below = sorted(folder for folder in data_dir.iterdir() if os.path.isdir(folder))
        yield from (folder / path.name for folder in (data_dir, *below))
    yield home / path
    yield from (home / Path(folder).expanduser() / path for folder in data.look_in)


def _fetched(name: str, download: Download) -> Path:
    # A changed checksum or header is another file.
    key = hashlib.sha256(f"{download.checksum} {download.header}".encode()).hexdigest()[:12]
    path = _cache(key) / (f"{Path(name).stem}.csv" if download.header else name)
    if path.exists():
        return path
    with TemporaryDirectory(dir=path.parent) as drafts:
        draft = Path(drafts, path.name)
        header = f"{download.header}\n".encode() if download.header else b""
        draft.write_bytes(header + _download(name, download))
        try:
            found = checksum(draft)
        except InputError:
            found = "none, since it is no table"
        if found != download.checksum:
            raise InputError(
                f"What {masked(download.url)} holds is not the table {name} that the study "
                f"expects.\nIts checksum is {found}, and should be {download.checksum}."
            )
        return draft.replace(path)


def _download(name: str, download: Download) -> bytes:
    if urlsplit(download.url).scheme not in ("http", "https"):
        raise InputError(
            f"{name} can be fetched by http or https, not from {masked(download.url)}."
        )
    try:
        with urlopen(download.url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MOST_BYTES)
        if download.member is None:
            return content
        with zipfile.ZipFile(io.BytesIO(content)).open(download.member) as member:
            return member.read(MOST_BYTES)
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        reason = (
            f"{name} could not be fetched from {download.url} ({getattr(error, 'reason', error)})."
        )
        advice = "Put a copy in a folder, and name that with --data-dir."
        raise NotFetched(f"{scrubbed(reason, download.url)} {advice}") from None


def _bundled(name: str) -> Path:
    if name not in BUNDLED_TABLES:
        raise InputError(f"{BUNDLED} has the tables {', '.join(BUNDLED_TABLES)}, but no {name!r}.")
    path = _cache("sklearn") / f"{name}.csv"
    if not path.exists():
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bunch.data.assign(target=bunch.target_names[bunch.target])
        write_text(path, frame.to_csv(index=False))
    return path


def _cache(key: str) -> Path:
    folder = default_store() / "data" / key
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _plain(cell: object) -> str:
    text = " ".join(str(cell).split())
    with suppress(ValueError):
        text = repr(float(text))
    return "" if text in ("nan", "None", "<NA>", "?") else text
