"""`bakeoff inspect`."""

from typing import Annotated, Any

import typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.data.options import DataOptions, parse_types

SHOWN_CLASSES = 30


def register(app: typer.Typer) -> None:
    app.command()(inspect)


def inspect(
    data: Annotated[str, typer.Argument(metavar="DATA", help="The table to look at.")],
    target: shared.TargetOption = None,
    drop: shared.DropOption = None,
    keep: shared.KeepOption = None,
    types: shared.TypeOption = None,
    group: shared.GroupOption = None,
    time: shared.TimeOption = None,
    weight: shared.WeightOption = None,
    as_json: JsonOption = False,
    sheet: reading.SheetOption = None,
    query: reading.QueryOption = None,
    separator: reading.SeparatorOption = None,
    encoding: reading.EncodingOption = None,
    header: reading.HeaderOption = None,
    decimal: reading.DecimalOption = None,
    date_format: reading.DateFormatOption = None,
) -> None:
    """Show how a table is read: each column's kind, whether it is used, and why."""
    given = reading.among(locals())
    from bakeoff.data import inspection

    kinds = parse_types(types or ())
    options = DataOptions(target, drop or (), keep or (), kinds, group, time, weight, given)
    result = inspection.inspect(data, options)
    if as_json:
        print_json(result)
    else:
        _show(result)
        warn(result["warnings"][len(result["findings"]) :])


def _show(result: dict[str, Any]) -> None:
    columns, classes = result["columns"], result["classes"]
    used = sum(column["used"] for column in columns)
    say(f"Rows: {result['rows']:,}. Columns used: {used:,} of {len(columns):,}.\n")
    print_table(
        ("column", "kind", "blank", "used", "why"),
        [
            (c["name"], c["kind"], c["missing"], "yes" if c["used"] else "no", c["why"])
            for c in columns
        ],
    )
    if classes:
        say()
        largest = sorted(classes.items(), key=lambda item: -item[1])[:SHOWN_CLASSES]
        print_table((result["target"], "rows"), largest)
        if len(classes) > SHOWN_CLASSES:
            say(f"... and {len(classes) - SHOWN_CLASSES:,} more classes")
    for finding in result["findings"]:
        say(f"\nWarning: {finding}")
