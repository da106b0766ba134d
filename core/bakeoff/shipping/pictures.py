"""Bar charts of importances and of contributions."""

from pathlib import Path

import pandas as pd

from bakeoff.errors import InputError
from bakeoff.report.axes import Axis
from bakeoff.report.charts import Bar, bars
from bakeoff.report.drawing import BLUE, COLOURS, PAGE_WIDTH, Drawing, arranged, titled

FORMATS = ("png", "svg", "pdf")
MOST_BARS, MOST_BARS_A_ROW, MOST_PANELS = 25, 10, 12
MARGIN = 12
WIDTH = PAGE_WIDTH - 2 * MARGIN


def format_of(path: Path) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError(f"A picture's name must end in .png, .svg or .pdf, unlike {path.name!r}.")
    return format


def importance_bars(table: pd.DataFrame, metric: str) -> Drawing:
    shown = table.dropna().head(MOST_BARS)
    items = [
        Bar(name, value, f"{value:z.4f}", spread, COLOURS[4])
        for name, value, spread in shown.itertuples(index=False)
    ]
    ends = [0, *(bar.value + side * bar.error for bar in items for side in (-1, 1))]
    title = f"how much worse {metric} gets when the column is shuffled, ± one standard deviation"
    axis = Axis.over(title, ends, most=10)
    which = f": the first {len(shown)} of {len(table):,} columns" * (len(shown) < len(table))
    return _framed(titled(f"Permutation importance{which}", bars(items, WIDTH, axis)))


def contribution_bars(table: pd.DataFrame) -> Drawing:
    """A panel for each of the first rows, all on one scale."""
    axis = Axis.over("contribution to the probability", [0, *table["contribution"]], most=10)
    rows = [lines for _, lines in table.groupby("row", sort=False)]
    return _framed(arranged([_panel(lines, axis) for lines in rows[:MOST_PANELS]]))


def headline(lines: pd.DataFrame) -> str:
    """What one row's contributions add up to."""
    first = lines.iloc[0]
    return (
        f"Row {first['row']} is predicted {str(first['prediction'])!r}. The probability of "
        f"{str(first['class'])!r} is {first['probability']:.4f}, against {first['average']:.4f} "
        "on average."
    )


def leading(lines: pd.DataFrame, most: int) -> list[tuple[str, str, float]]:
    """One row's largest contributions, each with its column and cell, and the sum of the rest."""
    shown = lines[["column", "value", "contribution"]].head(most).itertuples(index=False)
    parts = [(name, _written(cell), value) for name, cell, value in shown]
    if len(lines) > most:
        parts.append(("(the rest)", "", lines["contribution"].iloc[most:].sum()))
    return parts


def _written(cell: object) -> str:
    if pd.isna(cell):
        return ""
    text = f"{cell:.6g}" if isinstance(cell, float) else " ".join(str(cell).split())
    return text if len(text) <= 40 else text[:39] + "…"


def _panel(lines: pd.DataFrame, axis: Axis) -> Drawing:
    items = [
        Bar(
            f"{name} = {cell}" if cell else name,
            value,
            f"{value:+z.4f}",
            colour=COLOURS[3] if value > 0 else BLUE,
        )
        for name, cell, value in leading(lines, MOST_BARS_A_ROW)
    ]
    return titled(headline(lines), bars(items, WIDTH, axis))


def _framed(chart: Drawing) -> Drawing:
    size = chart.width + 2 * MARGIN, chart.height + 2 * MARGIN
    return Drawing(*size, parts=[(MARGIN, MARGIN, chart)])
