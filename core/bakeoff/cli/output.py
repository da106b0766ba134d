"""Results go to stdout, and warnings to stderr. Users' text is never read as markup."""

import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.table import Table

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def printable(value: object) -> str:
    """Text with its control characters spelled out, so that none can steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda m: repr(m[0])[1:-1], str(value))


def say(text: str = "") -> None:
    print(printable(text))


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"Note: {printable(line)}", file=sys.stderr)


def print_json(result: Any) -> None:
    print(json.dumps(_finite(result), indent=2, default=str))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> "Table":
    """A table whose numbers are right-aligned, with four decimals for those that have any."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        numeric = any(type(row[index]) is not bool and _is_number(row[index]) for row in rows)
        justify: Any = "right" if numeric else "left"
        result.add_column(Text(printable(name)), justify=justify, overflow="fold")
    for row in rows:
        result.add_row(*(Text(_cell(value)) for value in row))
    return result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else 200).print(table(header, rows))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if math.isfinite(value) else ""
    return "" if value is None else printable(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
