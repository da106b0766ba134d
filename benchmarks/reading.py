"""Times reading, typing and auditing a CSV file against pandas.read_csv alone.

python benchmarks/reading.py [--rows 1000000] [--repeats 3] [TABLE ...]
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.data.columns import type_table
from bakeoff.data.dataset import prepare, read
from bakeoff.data.options import Conventions, DataOptions
from bakeoff.data.roles import Roles
from bakeoff.data.spreadsheet import write_csv


def numbers(rows: int, generator: np.random.Generator, columns: int = 10) -> pd.DataFrame:
    return pd.DataFrame(generator.normal(size=(rows, columns)).round(5)).add_prefix("x")


def wide(rows: int, generator: np.random.Generator) -> pd.DataFrame:
    return numbers(rows // 1000, generator, columns=5000)


def mixed(rows: int, generator: np.random.Generator) -> pd.DataFrame:
    """As a company's export: an identifier, counts, amounts with blanks, categories and a date."""
    frame = numbers(rows, generator, columns=3)
    frame["customer"] = [f"C-{number:08d}" for number in generator.permutation(rows)]
    frame["age"] = generator.integers(18, 90, rows)
    frame["visits"] = generator.poisson(3, rows)
    frame["spent"] = generator.lognormal(4, 1, rows).round(2)
    frame.loc[generator.random(rows) < 0.05, "spent"] = np.nan
    frame["plan"] = generator.choice(["Basic", "Plus", "Premium"], rows)
    frame["city"] = generator.choice([f"City {number}" for number in range(500)], rows)
    days = pd.date_range("2020-01-01", periods=1500).strftime("%d/%m/%Y")
    frame["joined"] = generator.choice(days.to_numpy(), rows)
    return frame


TABLES = {"numbers": numbers, "mixed": mixed, "wide": wide}


def read_and_type(path: Path) -> None:
    type_table(read(path, DataOptions()), Roles(), Conventions())


def best_of(repeats: int, work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("table,rows,columns,pandas,read_and_type,and_audit,one_row")
    for name in arguments.tables:
        generator = np.random.default_rng(0)
        frame = TABLES[name](arguments.rows, generator)
        frame["target"] = generator.choice(["no", "yes"], len(frame))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            with path.open("wb") as file:
                write_csv(frame, file)
            schema = prepare(frame.head(2000), DataOptions()).schema
            seconds = (
                best_of(arguments.repeats, partial(pd.read_csv, path)),
                best_of(arguments.repeats, partial(read_and_type, path)),
                best_of(arguments.repeats, partial(prepare, path, DataOptions())),
                best_of(arguments.repeats, partial(schema.encode, frame.head(1))),
            )
        print(name, *frame.shape, *(f"{value:.3f}" for value in seconds), sep=",", flush=True)


if __name__ == "__main__":
    main()
