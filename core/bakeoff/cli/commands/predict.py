"""`bakeoff predict`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from bakeoff.cli import options as shared
from bakeoff.cli import reading
from bakeoff.cli.output import JsonOption, warn
from bakeoff.cli.paths import check_named_as_csv, check_out
from bakeoff.records.atomic import replacing

if TYPE_CHECKING:
    import pandas as pd


def register(app: typer.Typer) -> None:
    app.command()(predict)


def predict(
    model: shared.ModelArgument,
    data: Annotated[str, typer.Argument(metavar="DATA", help="The rows to predict.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, and not to stdout.")
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="COL", help="Copy this column, in place of the identifiers."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="P", help="Predict the positive class from this probability up."),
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
    """Predict each row's class, as CSV: identifiers, the prediction, and the probabilities."""
    how = reading.among(locals())
    from bakeoff.data.predictions import prediction_batches
    from bakeoff.model.file import load, locate

    file = locate(model)
    if out:
        check_out(out, file, data)
    if out and not as_json:
        check_named_as_csv(out)
    notes: list[str] = []
    batches = prediction_batches(load(file, trust or ()), data, how, ids, threshold, notes)
    write = _write_json if as_json else _write_csv
    if out:
        with replacing(out) as draft, draft.open("wb") as written:
            write(batches, notes, written)
    else:
        write(batches, notes, sys.stdout.buffer)
        sys.stdout.flush()
    warn(notes)


def _write_csv(batches: Iterable["pd.DataFrame"], notes: list[str], file: IO[bytes]) -> None:
    from bakeoff.data.spreadsheet import write_csv

    for number, batch in enumerate(batches):
        # As a category, the label 1.0 is written as it went in.
        write_csv(batch.astype({"prediction": "category"}), file, header=number == 0)


def _write_json(batches: Iterable["pd.DataFrame"], notes: list[str], file: IO[bytes]) -> None:
    """One object, written in pieces. Nothing is written until the first batch has succeeded."""
    opening, comma = '{"predictions": [', ""
    for batch in batches:
        rows = batch.to_json(orient="records", double_precision=15, date_format="iso")[1:-1]
        file.write((opening + (comma + rows if rows else "")).encode())
        opening, comma = "", "," if rows else comma
    file.write(f'], "warnings": {json.dumps(notes)}}}\n'.encode())
