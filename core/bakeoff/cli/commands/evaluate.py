"""`bakeoff evaluate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.cli.summary import print_scores

if TYPE_CHECKING:
    import pandas as pd

MOST_CLASSES = 15
"""With more, the commonest errors are listed in place of the whole matrix."""


def register(app: Typer) -> None:
    app.command()(evaluate)


def evaluate(
    model: shared.ModelArgument,
    data: Annotated[str, Argument(metavar="DATA", help="Labelled rows that are new to the model.")],
    target: shared.TargetOption = None,
    metric: Annotated[
        str | None, Option(help="The score that gets an interval. Default: the study's.")
    ] = None,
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
    """Score a model on newly labelled rows."""
    how = reading.among(locals())
    from bakeoff.shipping import evaluation

    found = evaluation.evaluate(model, data, target, metric=metric, reading=how, trust=trust or ())
    warn(found.warnings)
    if as_json:
        print_json(found.to_json())
        return
    _print_confusion(found.confusion)
    say(f"\nOn these {found.rows:,} rows: {found.estimate}")
    print_scores(found.scores, found.positive, found.threshold)
    say(f"Expected from training: {found.expected}")


def _print_confusion(confusion: "pd.DataFrame") -> None:
    labels, counts = [str(label) for label in confusion.columns], confusion.to_numpy().tolist()
    if len(labels) <= MOST_CLASSES:
        rows = [(label, *row) for label, row in zip(labels, counts, strict=True)]
        print_table(["true \\ predicted", *labels], rows)
        return
    errors = [
        (labels[true], labels[predicted], count)
        for true, row in enumerate(counts)
        for predicted, count in enumerate(row)
        if count and true != predicted
    ]
    say("The commonest errors (--json has the whole matrix):")
    print_table(["true", "predicted", "rows"], sorted(errors, key=lambda e: -e[2])[:MOST_CLASSES])
