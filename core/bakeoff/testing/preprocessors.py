"""What a study relies on in a preprocessor."""

from functools import cache, partial

import numpy as np

from bakeoff.contract.records import Preprocessor
from bakeoff.contract.space import Params, with_defaults
from bakeoff.data.blocks import Blocks, in_order, take
from bakeoff.model.serial import Unpacker
from bakeoff.testing import samples
from bakeoff.testing.declaration import declaration_checks, record_of
from bakeoff.testing.samples import TEST, TRAIN
from bakeoff.testing.verdict import Check, ConformanceError, require, require_same, run_checks
from bakeoff.workers import preparing
from bakeoff.workers.job import Table, reason_for
from bakeoff.workers.preparing import Prepared

POINTS = 3


def check_preprocessor(preprocessor: Preprocessor | str) -> list[str]:
    """Fit a preprocessor on small tables of the kinds that it takes, as a study would."""
    step: Preprocessor = record_of("preprocessor", preprocessor)
    table = _table(step, classes=2)
    prepared = cache(partial(_prepare, step, table))
    checks = [
        Check(
            "transforms with its defaults",
            prepared,
            "`build(params, task)` must return None, or a transformer whose `fit_transform(X, y)` "
            "and `transform(X)` give a row for each row. skops must be able to save it.",
            essential=True,
        ),
        Check(
            "works with many classes and at points of its space",
            partial(_works_everywhere, step),
            "Narrow the space, or fit it to `task.features` and `task.rows` in `build`.",
        ),
        Check(
            "gives the same output for the same seed",
            lambda: _same_blocks(prepared().others[0], _prepare(step, table).others[0]),
            "Seed every random generator with `task.seed`.",
        ),
        Check(
            "transforms the same after saving and loading",
            lambda: _same_blocks(prepared().others[0], _apply(step, prepared(), table, TEST)),
            "Name the classes of other libraries in `trusted`.",
            essential=True,
        ),
        Check(
            "transforms a row alone as in a batch",
            lambda: _ignores_the_batch(step, prepared(), table),
            "Learn every statistic in `fit`, and none in `transform`.",
        ),
    ]
    return run_checks(
        f"preprocessor {step.name!r}", declaration_checks("preprocessor", step) + checks
    )


def _table(step: Preprocessor, classes: int) -> Table:
    # Only numbers can count on an imputer ahead of them, and only where they are not automatic.
    blanks = step.use in ("always", "dense") or "number" not in step.takes
    return samples.table(step.takes, classes, blanks)


def _prepare(step: Preprocessor, table: Table, params: Params | None = None) -> Prepared:
    before = preparing.start(table.blocks, table.rows, table.image_shape, TRAIN, [TEST])
    after = preparing.advance(before, step, with_defaults(step.space, params), seed=0, keep=True)
    if step.use == "optional" and {"number", "flag"} >= set(step.takes):
        for block in in_order(after.train) + in_order(after.others[0]):
            cells = block.values if isinstance(block.values, np.ndarray) else block.values.data
            require(np.isfinite(cells).all(), "it gives NaN or infinity, which families refuse")
    return after


def _works_everywhere(step: Preprocessor) -> None:
    table = _table(step, classes=5)
    for params in [{}, *samples.points(step.space, POINTS)]:
        try:
            _prepare(step, table, params)
        except Exception as error:
            raise ConformanceError(
                f"{reason_for(error)} (with {params or 'the defaults'})"
            ) from None


def _apply(step: Preprocessor, prepared: Prepared, table: Table, rows: np.ndarray) -> Blocks:
    """What the saved transformer makes of these rows."""
    blocks = take(table.blocks, rows)
    for fitted in prepared.steps:
        blocks = fitted.apply(Unpacker(step.trusted).unpack(prepared.blobs[fitted.blob]), blocks)
    return blocks


def _ignores_the_batch(step: Preprocessor, prepared: Prepared, table: Table) -> None:
    for index in range(3):
        alone = _apply(step, prepared, table, TEST[[index]])
        _same_blocks(take(prepared.others[0], np.array([index])), alone)


def _same_blocks(first: Blocks, second: Blocks) -> None:
    for one, other in zip(in_order(first), in_order(second), strict=True):
        require_same(one.values, other.values, "the outputs")
