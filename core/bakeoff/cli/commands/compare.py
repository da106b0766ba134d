"""`bakeoff compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, warn
from bakeoff.cli.standings import show_comparison
from bakeoff.errors import InputError


def register(app: Typer) -> None:
    app.command()(compare)


def _protocol(description: str, **more: Any) -> Any:
    return Option(help=description, rich_help_panel="Protocol", show_default=False, **more)


def _stored(description: str, metavar: str) -> Any:
    return Option(help=description, metavar=metavar, rich_help_panel="A stored comparison")


def compare(
    data: Annotated[list[str] | None, Argument(help="The tables.", show_default=False)] = None,
    target: Annotated[
        list[str] | None,
        Option(metavar="COL", help="The label column. Repeat it where the tables differ."),
    ] = None,
    classifiers: shared.ClassifiersOption = None,
    name: shared.NameOption = None,
    scatter: Annotated[
        list[str] | None, Option(metavar="COL", help="Give two, to draw them by class.")
    ] = None,
    as_json: JsonOption = False,
    metric: Annotated[
        str | None, _protocol("To tune, rank and test on. Default: accuracy.")
    ] = None,
    trials: Annotated[
        int | None, _protocol("For each family on each split; 1 runs its defaults. Default: 10.")
    ] = None,
    folds: Annotated[int | None, _protocol("The outer folds. Default: 10.")] = None,
    repeats: Annotated[int | None, _protocol("Of the folds or the holdout. Default: 1.")] = None,
    holdout: Annotated[float | None, _protocol("In place of folds, test on this share.")] = None,
    inner_folds: Annotated[int | None, _protocol("The folds that tune. Default: 3.")] = None,
    scaling: Annotated[
        bool, Option("--scaling", help="Also fit on growing samples.", rich_help_panel="Protocol")
    ] = False,
    seed: Annotated[
        int | None, _protocol("Of the splits, searches and models. Default: 0.")
    ] = None,
    extend: Annotated[str | None, _stored("Add these tables or families to it.", "NAME")] = None,
    redo: Annotated[str | None, _stored("With --extend: run these afresh.", "A,B")] = None,
    export: Annotated[Path | None, _stored("Write its splits and predictions here.", "DIR")] = None,
    group: shared.GroupOption = None,
    time: shared.TimeOption = None,
    weight: shared.WeightOption = None,
    drop: shared.DropOption = None,
    keep: shared.KeepOption = None,
    types: shared.TypeOption = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABEL", help="Default: the rarer of two.", rich_help_panel=shared.COLUMNS),
    ] = None,
    jobs: shared.JobsOption = None,
    scheduler: shared.SchedulerOption = None,
    memory: shared.MemoryOption = None,
    fit_limit: shared.FitLimitOption = None,
    sheet: reading.SheetOption = None,
    query: reading.QueryOption = None,
    separator: reading.SeparatorOption = None,
    encoding: reading.EncodingOption = None,
    header: reading.HeaderOption = None,
    decimal: reading.DecimalOption = None,
    date_format: reading.DateFormatOption = None,
) -> None:
    """Tune many families on many tables, on the same splits, and test their differences."""
    given = dict(locals())
    shared.start_of_command()
    from bakeoff.comparison.api import run_compare, run_extend
    from bakeoff.comparison.settings import Settings
    from bakeoff.data.options import parse_types

    for option in ("data", "as_json", "extend", "redo", "export"):
        del given[option]
    how = ("sheet", "query", "separator", "encoding", "header", "decimal", "date_format")
    given["reading"] = reading.reading_options(**{key: given.pop(key) for key in how}) or None
    given |= {"types": parse_types(types or ()) or None, "scaling": scaling or None}
    if export and export.exists() and not export.is_dir():
        raise InputError(f"--export {export} is a file. Name a folder.")
    if extend:
        comparison = run_extend(extend, data or (), given.pop("classifiers"), redo, given)
    elif redo:
        raise InputError("--redo needs --extend NAME, to say in which comparison.")
    else:
        comparison = run_compare(data or (), Settings.of(**given))
    if export and comparison.recorded_state == "finished":
        warn([f"Wrote {len(comparison.export(export))} files to {export}."])
    show_comparison(comparison, as_json)
