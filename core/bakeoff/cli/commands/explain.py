"""`bakeoff explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.cli.paths import check_named_as_csv, check_out, unused
from bakeoff.errors import InputError
from bakeoff.records.atomic import replacing

if TYPE_CHECKING:
    from bakeoff.shipping.explanation import Explanation

MOST_LINES = 30


def register(app: Typer) -> None:
    app.command()(explain)


def explain(
    model: shared.ModelArgument,
    data: Annotated[str, Argument(metavar="DATA", help="Rows, with labels unless --rows is set.")],
    rows: Annotated[
        str | None,
        Option(metavar="3,17", help="Explain the predictions of these rows, counted from 1."),
    ] = None,
    target: shared.TargetOption = None,
    metric: Annotated[
        str | None, Option(help="What importance is measured in. Default: the study's metric.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the table as CSV.")] = None,
    picture: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .png, .svg or .pdf. Default: a new PNG in this folder."),
    ] = None,
    seed: Annotated[int, Option(help="Seeds the sampling and the shuffles.")] = 0,
    trust: shared.TrustOption = None,
    as_json: JsonOption = False,
    sheet: reading.SheetOption = None,
    query: reading.QueryOption = None,
    separator: reading.SeparatorOption = None,
    encoding: reading.EncodingOption = None,
    header: reading.HeaderOption = None,
    decimal: reading.DecimalOption = None,
    date_format: reading.DateFormatOption = None,
) -> None:
    """Show which columns a model relies on, or what each contributes to chosen predictions."""
    how, chosen = reading.among(locals()), _positions(rows)
    from bakeoff.data.spreadsheet import write_csv
    from bakeoff.model.file import locate
    from bakeoff.shipping import explanation, pictures

    topic = "importance" if chosen is None else "contributions"
    picture = picture or unused(Path(f"{Path(model).stem}-{topic}.png"))
    pictures.format_of(picture)
    for path in filter(None, (out, picture)):
        check_out(path, locate(model), data)
    if out:
        check_named_as_csv(out)
    if out and out.resolve() == picture.resolve():
        raise InputError("--out and --picture name the same file.")
    found = explanation.explain(
        model, data, target, rows=chosen, metric=metric, seed=seed, reading=how, trust=trust or ()
    )
    warn(found.warnings)
    if out:
        with replacing(out) as draft, draft.open("wb") as file:
            write_csv(found.table, file)
    found.save_picture(picture)
    if as_json:
        print_json(found.to_json() | {"picture": str(picture)})
        return
    (_print_importances if chosen is None else _print_contributions)(found)
    say(f"\nPicture: {picture}")


def _positions(rows: str | None) -> list[int] | None:
    try:
        return None if rows is None else [int(row) for row in rows.split(",")]
    except ValueError:
        raise InputError(f"--rows takes row numbers such as 3,17, not {rows!r}.") from None


def _print_importances(found: "Explanation") -> None:
    shown = found.table.head(MOST_LINES)
    print_table(list(shown.columns), shown.itertuples(index=False))
    if rest := len(found.table) - len(shown):
        say(f"and {rest:,} more, which --out and --json list.")
    say(f"\nImportance is how much worse {found.metric} gets when the column is shuffled,")
    say(f"on {found.rows:,} rows. Spread is its standard deviation over the shuffles.")


def _print_contributions(found: "Explanation") -> None:
    from bakeoff.shipping.pictures import headline, leading

    for number, (_, lines) in enumerate(found.table.groupby("row", sort=False)):
        say("\n" * bool(number) + headline(lines))
        print_table(["column", "value", "contribution"], leading(lines, MOST_LINES))
