"""Cuts the rows to predict into batches of bounded size, and runs them on all cores."""

import threading
import warnings
from collections.abc import Callable

from threadpoolctl import ThreadpoolController

from bakeoff.data import threads

ROWS_AT_ONCE = 16_384
SMALLEST_SHARE = 1024

_all_cores = threading.Lock()
"""BLAS has one thread limit for the whole process, so callers take turns to set it."""


def run(fill: Callable[[slice], None], rows: int, threaded: bool) -> None:
    count = min(threads.count(), rows // SMALLEST_SHARE) if threaded else 1
    if count <= 1:
        threads.each(fill, threads.slices(rows, ROWS_AT_ONCE), side_by_side=False)
        return
    pools, batches = ThreadpoolController(), count * -(-rows // ROWS_AT_ONCE)

    def fill_on_one_core(batch: slice) -> None:
        with pools.select(user_api="openmp").limit(limits=1):
            fill(batch)

    # scikit-learn's checks change the warning filters and put them back, which threads can upset.
    with _all_cores, pools.select(user_api="blas").limit(limits=1), warnings.catch_warnings():
        threads.each(fill_on_one_core, threads.slices(rows, -(-rows // batches)), side_by_side=True)
