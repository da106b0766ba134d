"""`bakeoff run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli.output import JsonOption
from bakeoff.cli.standings import show_result


def register(app: Typer) -> None:
    app.command()(run)


def run(
    study: Annotated[
        str,
        Argument(
            metavar="FILE_OR_NAME",
            help="A TOML file, or a ready study: uci-five, liver-patients, text or survey.",
        ),
    ],
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Look for its tables here first.")
    ] = None,
    trials: Annotated[int | None, Option(help="In place of the file's.")] = None,
    name: shared.NameOption = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the tune or the comparison that a study file describes."""
    started = shared.start_of_command()
    from bakeoff.studyfile.api import run_file

    overrides = {"trials": trials, "name": name, "jobs": jobs, "scheduler": scheduler}
    show_result(run_file(study, data_dir, overrides, started), as_json)
