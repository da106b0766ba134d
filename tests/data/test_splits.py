import numpy as np
import pytest

from bakeoff.data.rows import Rows
from bakeoff.data.splits import folds, holdout, parts
from bakeoff.errors import InputError


def labels(count, shares=(0.8, 0.15, 0.05), seed=0):
    return np.random.default_rng(seed).choice(len(shares), count, p=shares)


def panel(customers=90, months=20):
    groups, times = np.divmod(np.arange(customers * months), months)
    return Rows(labels(len(groups)), 3, groups=groups, times=times.astype(float))


def assert_sound(rows, splits):
    tested = np.concatenate([split.test for split in splits])
    assert len(np.unique(tested)) == len(tested)
    for split in splits:
        for side in (split.train, split.test):
            assert side.dtype == np.int32 and len(side) and (np.diff(side) > 0).all()
        assert not np.isin(split.test, split.train).any()
        if rows.groups is not None:
            assert not np.isin(rows.groups[split.test], rows.groups[split.train]).any()
        if rows.times is not None:
            assert rows.times[split.train].max() < rows.times[split.test].min()


def test_folds_share_every_class_evenly():
    rows = Rows(labels(1003), 3)
    counts = np.array([np.bincount(rows.y[split.test]) for split in folds(rows, 6, 0)])
    assert counts.sum() == 1003
    assert np.ptp(counts, axis=0).max() <= 1 and np.ptp(counts.sum(axis=1)) <= 1


@pytest.mark.parametrize("group_count", [60, 400, 5000])
@pytest.mark.parametrize("label_by_group", [True, False])
def test_grouped_folds_are_balanced_and_stratified(group_count, label_by_group):
    groups = np.random.default_rng(1).integers(group_count, size=20_000)
    shares = (0.6, 0.25, 0.15)
    y = labels(group_count, shares)[groups] if label_by_group else labels(20_000, shares)
    rows = Rows(y, 3, groups=groups * 1000)
    splits = folds(rows, 5, 0)
    assert_sound(rows, splits)
    held = np.array([np.bincount(y[split.test]) for split in splits]) / np.bincount(y)
    assert np.abs(held - 0.2).max() < 0.01 + 6 / group_count


def test_the_other_folds_make_up_for_one_huge_group():
    groups = np.concatenate([np.zeros(3000, int), np.arange(1, 4001)])
    sizes = sorted(len(split.test) for split in folds(Rows(labels(7000), 3, groups=groups), 5, 0))
    assert sizes[-1] < 3050 and sizes[0] > 950


@pytest.mark.parametrize("groups", [None, np.repeat(np.arange(24), np.arange(1, 25))])
def test_the_seed_alone_decides_the_parts(groups):
    rows = Rows(labels(300), 3, groups=groups)
    first, again, other = (parts(rows, 5, seed) for seed in (0, 0, 1))
    assert (first == again).all()
    assert len(set(zip(first, other, strict=True))) > 5


def test_there_are_no_more_folds_than_rows_or_groups():
    assert len(folds(Rows(np.array([0, 1, 2]), 3), 10, 0)) == 3
    assert len(folds(Rows(labels(100), 3, groups=np.arange(100) % 4), 10, 0)) == 4


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (Rows(np.array([0]), 2), "2 rows"),
        (Rows(labels(9), 3, groups=np.full(9, 7)), "one group"),
        (Rows(labels(9), 3, times=np.ones(9)), "same time"),
    ],
)
def test_rows_that_cannot_be_split_are_refused_but_still_get_parts(rows, cause):
    for split in (folds, holdout):
        with pytest.raises(InputError, match=cause):
            split(rows, 3, 0)
    assert len(parts(rows, 3, 0)) == len(rows)


@pytest.mark.parametrize("groups", [None, np.arange(1000) // 2])
def test_a_holdout_is_stratified_and_leaves_a_lone_row_in_training(groups):
    y = np.append(labels(999), 3)
    for seed in range(10):
        split = holdout(Rows(y, 4, groups=groups), 600, seed)
        assert 999 in split.train
        assert np.abs(np.bincount(y[split.test]) - 0.6 * np.bincount(y)[:3]).max() <= 5


def test_time_folds_expand_and_never_train_on_a_later_row():
    times = np.random.default_rng(0).integers(200, size=2000).astype(float)
    rows = Rows(labels(2000), 3, times=times)
    splits = folds(rows, 5, 0)
    assert_sound(rows, splits)
    assert [len(split.train) for split in splits] == pytest.approx(range(800, 2000, 240), abs=15)
    assert sum(len(split.test) for split in splits) == 2000 - len(splits[0].train)


def test_two_distinct_times_give_one_split():
    (split,) = folds(Rows(labels(100), 3, times=np.repeat([2023.0, 2024.0], [90, 10])), 5, 0)
    assert list(split.test) == list(range(90, 100))


def test_a_time_holdout_is_the_latest_rows():
    split = holdout(Rows(labels(100), 3, times=-np.arange(100.0)), 20, 0)
    assert list(split.test) == list(range(20))


def test_a_panel_holds_out_customers_and_time_together():
    rows = panel()
    splits = folds(rows, 5, 0)
    assert_sound(rows, splits)
    assert min(len(split.train) for split in splits) > 0.25 * len(rows)
    assert len(np.unique(rows.groups[np.concatenate([split.test for split in splits])])) == 90
    assert len(holdout(rows, 180, 0).test) == pytest.approx(180, rel=0.2)
    assert np.bincount(parts(rows, 5, 0)) == pytest.approx([360] * 5, abs=40)


def test_short_lived_groups_cost_no_test_rows():
    rows = Rows(labels(1000), 3, groups=np.arange(1000) // 7, times=np.arange(1000.0))
    assert sum(len(split.test) for split in folds(rows, 5, 0)) == 600


def test_parts_with_times_are_consecutive_periods():
    part = parts(Rows(labels(100), 3, times=np.arange(100.0)), 4, 0)
    assert list(part) == list(np.arange(100) // 25)


def test_any_small_table_is_split_soundly_or_refused():
    rng = np.random.default_rng(0)
    for seed in range(400):
        size = rng.choice([2, 3, 5, 12, 60, 700])
        groups, times = (
            rng.integers(rng.integers(1, 2 * size), size=size) if rng.random() < 0.6 else None
            for _ in range(2)
        )
        rows = Rows(rng.integers(rng.integers(1, 6), size=size), 6, None, groups, times)
        part = parts(rows, 4, seed)
        assert np.bincount(part).all() and part.max() < 4
        if groups is not None:
            assert len(set(zip(groups, part, strict=True))) == len(set(groups))
        if all(extra is None or np.ptp(extra) for extra in (groups, times)):
            assert_sound(rows, folds(rows, 4, seed))
            assert_sound(rows, [holdout(rows, rng.integers(size + 2), seed)])
