"""Opens a text file, compressed or not, as UTF-8."""

import bz2
import codecs
import gzip
import lzma
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from bakeoff import InputError
from bakeoff.data import limits

BLOCK_BYTES = 1 << 20
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
# Single-byte code pages cannot be told apart from a few names, and a guess that changed between
# training and prediction would change the categories. The others need --encoding.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def suffix(source: Any) -> str:
    """A path's extension in lower case, apart from any for compression; empty for other sources."""
    if not isinstance(source, str) or "://" in source:
        return ""
    path = Path(source.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED else path).suffix


def utf8_blocks(
    path: str, encoding: str | None, notes: list[str], whole: bool = True
) -> Iterator[bytes]:
    """The text, without a byte-order mark. `whole` says that the caller keeps all of it."""
    decoder = _decoder(encoding) if encoding else None
    for block in _unpacked_blocks(path, whole):
        if decoder is None and (not block.isascii() or b"\0" in block):
            decoder = _decoder(_encoding_of(block, path, notes))
        try:
            text = decoder.decode(block, not block).lstrip("\ufeff").encode() if decoder else block
        except UnicodeDecodeError as error:
            before = error.object[max(0, error.start - 40) : error.start].decode(errors="ignore")
            raise InputError(
                f"{path} stops being {encoding or error.encoding} text after {before!r}.\n"
                "Name the file's encoding with --encoding, or save it as UTF-8."
            ) from None
        yield text


def text_lines(
    path: str, encoding: str | None, notes: list[str], whole: bool = True
) -> Iterator[str]:
    """The lines, without their ends."""
    rest = b""
    for block in utf8_blocks(path, encoding, notes, whole):
        *lines, rest = (rest + block).splitlines(keepends=True) or [b""]
        check_line(len(rest), path)
        yield from (line.rstrip(b"\r\n").decode() for line in lines)
    yield rest.rstrip(b"\r\n").decode()


def check_line(length: int, path: str) -> None:
    if length > limits.MAX_LINE_BYTES:
        raise InputError(
            f"A line of {path} is longer than the limit of {limits.MAX_LINE_BYTES:,} bytes."
        )


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or utf-16.") from None
    return codecs.getincrementaldecoder(encoding)()


def _encoding_of(block: bytes, path: str, notes: list[str]) -> str:
    import chardet

    encoding = chardet.detect(block, max_bytes=len(block), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. If it is a text file, name "
            "its encoding with --encoding; `bakeoff plugins` lists the other formats."
        )
    if codecs.lookup(encoding).name == "cp1252":
        notes.append(
            "The file is not UTF-8, and was read as Windows-1252; --encoding changes that."
        )
    return encoding


def _unpacked_blocks(path: str, whole: bool) -> Iterator[bytes]:
    """Blocks that end between characters, and last an empty one."""
    with ExitStack() as stack:
        file = stack.enter_context(open(path, "rb"))
        stream = stack.enter_context(_unpacking(file, file.peek(10), path, whole))
        most = max(limits.SMALL_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * os.path.getsize(path))
        size = 0
        while block := stream.read(BLOCK_BYTES):
            while block[-1] > 127 and len(block) < BLOCK_BYTES + 1000 and (more := stream.read(4)):
                block += more
            size += len(block)
            if whole and stream is not file:
                limits.check_unpacked(size)
                if size > most and file.seekable():
                    raise InputError(
                        f"{path} unpacks to over {limits.MAX_PACKING_RATIO} times its size, which "
                        "is the limit. If it really is a table, unpack it first."
                    )
            yield block
    yield b""


def _unpacking(file: IO[bytes], start: bytes, path: str, whole: bool) -> Any:
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        return bz2.open(file)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(file)
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        import pyarrow as pa

        return pa.CompressedInputStream(file, "zstd")
    if start.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        member = _only_member(archive, path)
        limits.check_unpacked(member.file_size if whole else 0)
        return archive.open(member)
    return file


def _only_member(archive: zipfile.ZipFile, path: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:5])
        raise InputError(
            f"{path} is an archive of {len(members)} files ({names}). Unpack it and name one."
        )
    return members[0]
