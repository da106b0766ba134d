"""Stata's .dta files. A variable with value labels becomes a category."""

from bakeoff import Loader, RawTable, hookimpl

BATCH_ROWS = 50_000


def accepts(source):
    return isinstance(source, str) and source.lower().endswith(".dta")


def load(path):
    import pandas as pd

    # Given a name, pandas would also fetch a URL.
    with open(path, "rb") as file:
        return RawTable(pd.read_stata(file))


def batches(path):
    import pandas as pd

    with open(path, "rb") as file, pd.read_stata(file, chunksize=BATCH_ROWS) as reader:
        yield from map(RawTable, reader)


@hookimpl
def bakeoff_loaders():
    return [Loader("stata", accepts, load, description="Stata's .dta", batches=batches)]
