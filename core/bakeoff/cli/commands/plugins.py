"""`bakeoff plugins`: list what is installed, start a new plugin, or check one."""

from typing import Annotated

import typer

from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.contract.registry import installed
from bakeoff.errors import BakeoffError, InputError, did_you_mean


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="List the installed plugins, start a new one, or check one.")
    group.callback(invoke_without_command=True)(listing)
    group.command()(new)
    group.command()(check)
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


def new(name: Annotated[str, typer.Argument(help="The new classifier, and its folder.")]) -> None:
    """Write an installable package that holds a working classifier and its test."""
    from bakeoff.cli.scaffold import write_package

    folder = write_package(name)
    say(f"Wrote the package in ./{folder}. Next:\n")
    say(f"  pip install -e ./{folder}")
    say(f"  bakeoff tune DATA --target COLUMN --classifiers {name}")
    say(f"  bakeoff plugins check {name}")


def check(
    name: Annotated[str, typer.Argument(help="An installed plugin, or a package of them.")],
    sample: Annotated[
        list[str] | None, typer.Option(help="A source that a loader should read. Repeatable.")
    ] = None,
) -> None:
    """Run the conformance suite that the built-in plugins pass, and say what to fix."""
    registry = installed()
    warn(registry.problems)
    known = [(kind, plugin.name, origin.package) for kind, plugin, origin in registry]
    chosen = [(kind, plugin) for kind, plugin, package in known if name in (plugin, package)]
    if not chosen:
        hint = did_you_mean(name, [plugin for _, plugin, _ in known])
        raise InputError(
            f"No plugin called {name!r} is installed and loads.{hint}\n"
            "A package must be installed before it is checked: pip install -e ./FOLDER"
        )
    outcomes = [_check_one(kind, plugin, sample or []) for kind, plugin in chosen]
    if not all(outcomes):
        raise BakeoffError(f"{name} failed the check.")


def _check_one(kind: str, name: str, samples: list[str]) -> bool:
    from bakeoff import testing

    sources = samples if kind == "loader" else []
    try:
        claims = getattr(testing, f"check_{kind}")(name, *sources)
    except testing.ConformanceError as error:
        say(str(error))
        return False
    say("\n".join([f"The {kind} {name!r} conforms.", *(f"- It {claim}." for claim in claims)]))
    if kind == "loader" and not samples:
        warn(["Nothing was read. Give a file with --sample to check that too."])
    return True
