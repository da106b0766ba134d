"""How far a comparison has come, and the time that it still needs."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from bakeoff.cli.output import printable
from bakeoff.cli.progress import bar, live
from bakeoff.comparison.ledger import Key, Pair

LOG_SECONDS = 20
"""Between the lines that go to a log, where no bar can be drawn."""
FIXED_ROWS = 1000
"""What any fit costs, however small its table, counted in rows."""


class Progress:
    def __init__(self, cells: Mapping[Pair, int], rows: Mapping[str, int]) -> None:
        """`cells` is how many each table and family has to run; `rows`, each table's size."""
        self._left, self._total = Counter(cells), sum(cells.values())
        self._rows = {name: count + FIXED_ROWS for name, count in rows.items()}
        self._seconds: Counter[object] = Counter()
        self._done_rows: Counter[object] = Counter()
        self._started, self._latest = time.perf_counter(), ""

    def finished(self, key: Key, seconds: float) -> None:
        self._left[key.pair] -= 1
        self._latest = f"{key.classifier} on {key.dataset}"
        for scope in (key.pair, key.classifier, None):
            self._seconds[scope] += seconds  # type: ignore[assignment]
            self._done_rows[scope] += self._rows[key.dataset]

    def abandoned(self, pair: Pair) -> None:
        self._total -= self._left.pop(pair, 0)

    def share(self) -> float:
        """Of the work. A row is taken to cost what the most similar finished ones did."""
        if not self._seconds[None]:
            return 0.0
        ahead = 0.0
        for pair, cells in self._left.items():
            scope = next(scope for scope in (pair, pair[1], None) if self._done_rows[scope])
            ahead += cells * self._rows[pair[0]] * self._seconds[scope] / self._done_rows[scope]
        return self._seconds[None] / (self._seconds[None] + ahead)

    def caption(self) -> str:
        share, elapsed = self.share(), time.perf_counter() - self._started
        done = f"{self._total - self._left.total():,} of {self._total:,} scores"
        if not share:
            return done
        left = timedelta(seconds=round(elapsed * (1 - share) / share))
        return printable(f"{done}, about {left} left; last: {self._latest}")

    @contextmanager
    def shown(self, wanted: bool | None) -> Iterator[Callable[[], None]]:
        """Yields a function to call often."""
        logged = time.perf_counter()

        def log() -> None:
            nonlocal logged
            if time.perf_counter() - logged > LOG_SECONDS:
                print(self.caption(), file=sys.stderr, flush=True)
                logged = time.perf_counter()

        with live(lambda: bar(self.share(), self.caption()), wanted) as draw:
            yield log if wanted is None and not sys.stderr.isatty() else draw
