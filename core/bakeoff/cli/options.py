"""Options that several commands share."""

import signal
import time
from typing import Annotated

from typer import Argument, Option

COLUMNS, WORKERS = "Columns", "Workers"

ModelArgument = Annotated[str, Argument(metavar="MODEL", help="A model file or a study's name.")]
TrustOption = Annotated[
    list[str] | None,
    Option(metavar="MODULE", help="A module of yours whose classes the model may hold."),
]
TargetOption = Annotated[str | None, Option(metavar="COL", help="The label column.")]
ClassifiersOption = Annotated[
    str | None, Option(metavar="A,B", help="The families to try. Default: all that are installed.")
]
SeedOption = Annotated[int, Option(help="Seeds the splits, the search and the models.")]
NameOption = Annotated[
    str | None, Option(help="The study's name. Default: the table's and the time.")
]
GroupOption = Annotated[
    str | None,
    Option(metavar="COL", help="Keep rows that share this in one fold.", rich_help_panel=COLUMNS),
]
TimeOption = Annotated[
    str | None,
    Option(metavar="COL", help="Train on the past, test on the future.", rich_help_panel=COLUMNS),
]
WeightOption = Annotated[
    str | None, Option(metavar="COL", help="Weight the rows by this.", rich_help_panel=COLUMNS)
]
DropOption = Annotated[
    list[str] | None, Option(metavar="COL", help="Leave a column out.", rich_help_panel=COLUMNS)
]
KeepOption = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Use a column that the audit left out.", rich_help_panel=COLUMNS),
]
TypeOption = Annotated[
    list[str] | None,
    Option(
        "--type",
        metavar="COL=KIND",
        help="number, category, date or text.",
        rich_help_panel=COLUMNS,
    ),
]
JobsOption = Annotated[
    int | None, Option(help="Worker processes. Default: one a core.", rich_help_panel=WORKERS)
]
SchedulerOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=WORKERS)
]
MemoryOption = Annotated[
    float | None,
    Option(
        metavar="GB", help="For all workers. Default: 80% of what is free.", rich_help_panel=WORKERS
    ),
]
FitLimitOption = Annotated[
    str | None,
    Option(metavar="TIME", help="Kill a fit that takes longer.", rich_help_panel=WORKERS),
]


def start_of_command() -> float:
    """When this process began, on `time.perf_counter`. From here on, SIGTERM acts as Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # So far the process has done nothing but compute.
    return time.perf_counter() - time.process_time()
