"""A progress bar with a live leaderboard, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from bakeoff.cli.output import table

if TYPE_CHECKING:
    from bakeoff.search.search import Search
    from bakeoff.study.api import Crew

REFRESH_SECONDS = 0.25


@contextmanager
def live(render: Callable[[], Any], wanted: bool | None) -> Iterator[Callable[[], None]]:
    """Yields a function to call often, which redraws now and then. By default it draws only in a
    terminal."""
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda: None
        return
    from rich.console import Console
    from rich.live import Live

    drawn = 0.0
    options: Any = {"auto_refresh": False, "transient": True, "redirect_stdout": False}
    with Live(console=Console(stderr=True), **options) as display:

        def show() -> None:
            nonlocal drawn
            if time.perf_counter() - drawn > REFRESH_SECONDS:
                display.update(render(), refresh=True)
                drawn = time.perf_counter()

        yield show


def bar(share: float, caption: str) -> Any:
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    line = Table.grid(padding=(0, 2))
    line.add_row(ProgressBar(total=1, completed=min(share, 1), width=36), Text(caption))
    return line


def tuning_progress(search: "Search", budget: float | None, crew: "Crew") -> Any:
    def render() -> Any:
        from rich.console import Group

        from bakeoff.study.summary import leaderboard

        elapsed, done, wanted = (
            time.perf_counter() - crew.started,
            len(search.trials),
            search.rules.trials,
        )
        share = max(elapsed / budget if budget else 0, done / wanted if wanted else 0)
        caption = f"{elapsed:.0f} s{f' of {budget:g}' if budget else ''}, {done} trials"
        rows = [(row["classifier"], row["score"], row["trials"]) for row in leaderboard(search)]
        return Group(
            bar(share, caption), table(["classifier", search.objective.name, "trials"], rows[:10])
        )

    return live(render, crew.progress)
