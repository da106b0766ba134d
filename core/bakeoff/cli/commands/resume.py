"""`bakeoff resume`."""

from typing import Annotated

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli.output import JsonOption
from bakeoff.cli.standings import show_result


def register(app: Typer) -> None:
    app.command()(resume)


def resume(
    name: Annotated[str, Argument(help="As `bakeoff studies` lists it.")],
    budget: Annotated[
        str | None, Option(metavar="TIME", help="More time. Default: what was left.")
    ] = None,
    trials: Annotated[int | None, Option(help="More trials.")] = None,
    data: Annotated[
        str | None, Option(help="The same table, if it has moved or needs a password.")
    ] = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Continue a study that was stopped, or give a finished one more time."""
    started = shared.start_of_command()
    from bakeoff.study.api import run_resume

    more = {"budget": budget, "trials": trials}
    show_result(run_resume(name, data, more, started, jobs, scheduler, None), as_json)
