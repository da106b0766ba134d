"""`bakeoff studies`."""

import time
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Context, Typer

from bakeoff.cli.output import JsonOption, print_json, print_table, say


def register(app: Typer) -> None:
    group = Typer()
    group.callback(invoke_without_command=True)(studies)
    group.command()(delete)
    app.add_typer(group, name="studies")


def studies(context: Context, as_json: JsonOption = False) -> None:
    """List the studies in ./mlruns, the latest last, or delete one."""
    if context.invoked_subcommand:
        return
    from rich.filesize import decimal

    from bakeoff.records import catalog, store

    catalog.relocate()
    entries = [catalog.describe(folder) for folder in store.all_studies()]
    if as_json:
        print_json([asdict(entry) for entry in entries])
    elif not entries:
        say(f"There are no studies in {store.default_store()}. `bakeoff tune` makes one.")
    else:
        rows = [
            (e.name, e.kind, e.state, _estimate(e.estimate), decimal(e.bytes), _when(e.modified))
            for e in entries
        ]
        print_table(["name", "kind", "state", "estimate", "size", "modified"], rows)


def delete(name: Annotated[str, Argument(help="As `bakeoff studies` lists it.")]) -> None:
    """Delete a study for good, with its model, its MLflow runs and their artifacts."""
    from bakeoff.records import catalog, store

    catalog.delete(store.find_study(name))
    say(f"Deleted {name}.")


def _estimate(estimate: dict[str, Any] | None) -> str:
    if not estimate or estimate["value"] is None:
        return ""
    return f"{estimate['metric']} {estimate['value']:.4f}"


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
