"""`bakeoff plugins`: list what is installed, start a new plugin, or check one."""

import typer

from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.contract.registry import installed


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="List the installed plugins, start a new one, or check one.")
    group.callback(invoke_without_command=True)(listing)
    app.add_typer(group, name="plugins")


def listing(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand:
        return
    registry = installed()
    found = [(kind, plugin, origin, plugin.unavailable()) for kind, plugin, origin in registry]
    if as_json:
        print_json(
            [
                {
                    "name": plugin.name,
                    "kind": kind,
                    "package": origin.package,
                    "available": not reason,
                    "version": origin.version,
                    "description": plugin.description,
                    "reason": reason,
                }
                for kind, plugin, origin, reason in found
            ]
        )
    else:
        rows = [
            (kind, plugin.name, origin.package, "no" if reason else "yes", plugin.description)
            for kind, plugin, origin, reason in found
        ]
        print_table(("Kind", "Name", "Package", "Available", "Description"), rows)
        # Outside the table, so that no command is folded.
        if reasons := [f"{plugin.name} {reason}" for _, plugin, _, reason in found if reason]:
            say("\n" + "\n".join(reasons))
    warn(registry.problems)
