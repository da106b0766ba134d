"""The `bakeoff` command."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from bakeoff.cli import commands
from bakeoff.errors import BakeoffError, InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Find the best classifier for a table, or compare many families on many tables.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def reserve_stdout() -> None:
    """Keep the results apart from what a plugin's C code or subprocess writes to descriptor 1."""
    sys.stdout.flush()
    sys.stdout = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding)
    os.dup2(2, 1)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None and sys.stderr and sys.stdout and sys.stdout is sys.__stdout__:
        reserve_stdout()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in another script must not end the command on a terminal that lacks it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(arguments, prog_name="bakeoff")
    except BrokenPipeError:
        # The reader has had enough, as with `| head`. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except BakeoffError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        print(f"Error: {error.strerror or error}{place}", file=sys.stderr)
        sys.exit(InputError.exit_code)
