"""`bakeoff refit`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, print_json, print_table, say, warn
from bakeoff.cli.paths import unused
from bakeoff.cli.summary import print_scores


def register(app: Typer) -> None:
    app.command()(refit)


def refit(
    model: shared.ModelArgument,
    data: Annotated[str, Argument(metavar="DATA", help="All the labelled rows to learn from.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Default: a new file beside the old model.")
    ] = None,
    classifier: Annotated[
        str | None, Option(metavar="NAME", help="Fit one model of this family, and print it.")
    ] = None,
    target: shared.TargetOption = None,
    metric: Annotated[
        str | None, Option(help="For the estimate and the threshold. Default: the study's.")
    ] = None,
    trust: shared.TrustOption = None,
    as_json: JsonOption = False,
    jobs: shared.JobsOption = None,
    sheet: reading.SheetOption = None,
    query: reading.QueryOption = None,
    separator: reading.SeparatorOption = None,
    encoding: reading.EncodingOption = None,
    header: reading.HeaderOption = None,
    decimal: reading.DecimalOption = None,
    date_format: reading.DateFormatOption = None,
) -> None:
    """Retrain a model on newer rows with no search, or fit one simple model in its place."""
    options: dict[str, Any] = {"reading": reading.among(locals()), "trust": trust or ()}
    shared.start_of_command()
    from bakeoff.model.file import locate
    from bakeoff.shipping import refitting

    old, ending = locate(model), re.sub(r"\W+", "_", classifier or "refit")
    out = out or unused(old.with_stem(f"{old.stem}-{ending}"))
    found = refitting.refit(
        model, data, target, classifier=classifier, out=out, metric=metric, jobs=jobs, **options
    )
    summary = found.to_json()
    warn(found.warnings)
    if as_json:
        print_json({"model": str(out), **summary})
        return
    if found.rules:
        say(found.rules)
    else:
        rows = [(member["classifier"], f"{member['weight']:.0%}") for member in summary["members"]]
        print_table(["classifier", "in blend"], rows)
    say(f"\nExpect on new rows: {found.estimate}")
    print_scores(found.scores, summary["positive"], summary["threshold"])
    say(f"  Trained on {summary['rows']:,} rows, and scored on {found.validation}.")
    say(f"\nModel:  {os.path.relpath(out)}")
