"""`bakeoff tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption
from bakeoff.cli.summary import show_study
from bakeoff.data.options import parse_types

DECISION = "Decision between two classes"


def register(app: Typer) -> None:
    app.command()(tune)


def tune(
    data: Annotated[str, Argument(help="A file, a folder of images, a database URL or openml:ID.")],
    target: shared.TargetOption = None,
    budget: Annotated[
        str | None, Option(metavar="TIME", help="For the whole command, such as 5m. Default: 60s.")
    ] = None,
    trials: Annotated[
        int | None, Option(help="Stop after this many. With no budget, the result is repeatable.")
    ] = None,
    metric: Annotated[
        str,
        Option(
            help="log_loss, accuracy, balanced_accuracy, roc_auc, average_precision, f1 or mcc."
        ),
    ] = "log_loss",
    classifiers: shared.ClassifiersOption = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Labelled rows to score once, at the end.")
    ] = None,
    folds: Annotated[int | None, Option(help="How many folds; 1 means one holdout.")] = None,
    hold_rows: Annotated[
        bool, Option(help="Allow families whose models contain training rows.")
    ] = True,
    seed: shared.SeedOption = 0,
    name: shared.NameOption = None,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Also save the model here.")] = None,
    as_json: JsonOption = False,
    group: shared.GroupOption = None,
    time: shared.TimeOption = None,
    weight: shared.WeightOption = None,
    drop: shared.DropOption = None,
    keep: shared.KeepOption = None,
    types: shared.TypeOption = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABEL", help="Default: the rarer one.", rich_help_panel=DECISION),
    ] = None,
    cost: Annotated[
        str | None,
        Option(metavar="FN:FP", help="A miss against a false alarm.", rich_help_panel=DECISION),
    ] = None,
    min_recall: Annotated[
        float | None, Option(help="Catch this share of positives.", rich_help_panel=DECISION)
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
    """Find the best model for one table."""
    given = dict(locals())
    started = shared.start_of_command()
    from bakeoff.study.api import run_tune
    from bakeoff.study.settings import Settings

    del given["data"], given["as_json"]
    given["reading"] = reading.among(given)
    given = {name: value for name, value in given.items() if name not in reading.NAMES}
    given["types"] = parse_types(types or ())
    show_study(run_tune(data, Settings.of(**given), started, None), as_json)
