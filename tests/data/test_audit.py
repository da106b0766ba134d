import hashlib

import numpy as np
import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.data.dataset import prepare
from bakeoff.data.options import DataOptions

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, rows=ROWS):
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return frame.assign(target=rng.integers(0, 2, rows))


def visits(rng, ids, each=5, jitter=0.1):
    frame = noise(rng, len(ids)).assign(x=ids)
    frame = frame.loc[frame.index.repeat(each)].reset_index(drop=True)
    frame[list("abcd")] += rng.normal(0, jitter, (len(frame), 4))
    return frame.sample(frac=1, random_state=0)


def used(dataset):
    return [column.name for column in dataset.schema.used]


def together(groups, keys):
    return (pd.Series(groups).groupby(np.asarray(keys)).nunique() == 1).all()


IDENTIFIERS = {
    "row numbers": lambda rng: np.arange(ROWS),
    "shuffled": lambda rng: rng.permutation(ROWS) + 1000,
    "with gaps": lambda rng: rng.choice(5 * ROWS, ROWS, replace=False),
    "two files joined": lambda rng: np.arange(ROWS) % (ROWS // 2),
    "long": lambda rng: rng.integers(10**8, 5 * 10**8, ROWS),
    "19 digits": lambda rng: rng.integers(10**18, 2 * 10**18, ROWS),
    "codes": lambda rng: [f"{n:04d}-ABC" for n in range(ROWS)],
    "numbered": lambda rng: [f"Customer {n}" for n in range(ROWS)],
    "hashes": lambda rng: [hashlib.md5(bytes(n)).hexdigest() for n in range(ROWS)],
    "addresses": lambda rng: [f"user{n}@example.org" for n in range(ROWS)],
}

PREDICTORS = {
    "prices": lambda rng: rng.lognormal(12, 0.5, ROWS).astype(int),
    "sorted": lambda rng: np.sort(rng.normal(5000, 900, ROWS).astype(int)),
    "sorted floats": lambda rng: np.sort(rng.normal(size=ROWS)),
    "wide range": lambda rng: rng.integers(10_000, 1_500_000, ROWS),
    "unix times": lambda rng: np.sort(rng.integers(1.6e9, 1.7e9, ROWS)),
    "hours": lambda rng: np.arange(ROWS) % 24,
    "zip codes": lambda rng: [f"{n:05d}" for n in rng.integers(1000, 1200, ROWS)],
    "names": lambda rng: [f"Family{n}, Mr. Given" for n in range(ROWS)],
    "dates": lambda rng: pd.date_range("2020-01-01", periods=ROWS),
}


@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_an_identifier_is_left_out_whatever_its_name(kind, rng):
    frame = noise(rng).assign(x=IDENTIFIERS[kind](rng))
    dataset = prepare(frame)
    assert "x" not in used(dataset) and "'x' is left out" in dataset.notes[0]
    assert "x" in used(prepare(frame, DataOptions(keep=["x"])))
    assert "x" in used(prepare(frame, DataOptions(audit=False)))


@pytest.mark.parametrize("kind", PREDICTORS)
def test_a_predictor_with_many_values_stays(kind, rng):
    frame = noise(rng).assign(x=PREDICTORS[kind](rng))
    ranks = frame.x.rank(pct=True)
    dataset = prepare(frame.assign(target=ranks + rng.normal(0, 0.05, ROWS) > 0.5))
    assert "x" in used(dataset) and dataset.rows.groups is None


def test_a_saved_pandas_index_is_left_out(rng):
    noise(rng, 5000).sample(40, random_state=0).to_csv("table.csv")
    assert used(prepare("table.csv")) == list("abcd")


def test_an_identifier_is_found_among_copied_rows(rng):
    frame = noise(rng).assign(x=rng.permutation(ROWS))
    dataset = prepare(pd.concat([frame] * 3))
    assert "x" not in used(dataset) and together(dataset.rows.groups, [*frame.x] * 3)


@pytest.mark.parametrize("jitter", [0.1, 10])
@pytest.mark.parametrize(
    "ids", [np.arange(80), np.arange(80) * 7919 + 50_000, [f"P{n}" for n in range(80)]]
)
def test_a_repeating_identifier_groups_the_rows_whatever_its_name(ids, jitter, rng):
    frame = visits(rng, ids, jitter=jitter)
    dataset = prepare(frame)
    assert dataset.schema.group == "x" and "x" not in used(dataset)
    assert together(dataset.rows.groups, frame.x) and len(set(dataset.rows.groups)) == 80
    assert "grouped by 'x'" in dataset.notes[0]


def test_patients_numbered_by_class_are_grouped(rng):
    frame = visits(rng, np.arange(80), each=rng.integers(2, 9, 80))
    assert prepare(frame.assign(target=frame.x < 40)).schema.group == "x"


def test_dropping_the_identifier_still_groups_but_keeping_it_does_not(rng):
    frame = visits(rng, np.arange(80))
    assert prepare(frame, DataOptions(drop=["x"])).schema.group == "x"
    assert prepare(frame, DataOptions(keep=["x"])).rows.groups is None
    assert prepare(frame, DataOptions(audit=False)).rows.groups is None


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("x", [f"kind {c}" for c in "abcdefghijklmnop"]),
        ("zip", range(10_000, 10_060)),
        ("x", range(18, 80)),
    ],
)
def test_an_ordinary_predictive_column_groups_nothing(name, levels, rng):
    codes = rng.integers(0, len(levels), ROWS)
    frame = noise(rng).assign(**{name: np.array(levels)[codes]}, target=codes < len(levels) / 2)
    dataset = prepare(frame)
    assert dataset.rows.groups is None and name in used(dataset)


def test_copies_stay_together_even_under_different_identifiers(rng):
    frame = pd.concat([noise(rng, 200)] * 3).assign(id=np.arange(600))
    dataset = prepare(frame)
    assert together(dataset.rows.groups, frame.a) and len(set(dataset.rows.groups)) == 200


def test_copies_of_discrete_rows_stay_together(rng):
    frame = pd.DataFrame(rng.integers(0, 4, (300, 5))).assign(target=rng.integers(0, 2, 300))
    assert prepare(pd.concat([frame] * 3)).rows.groups is not None


def test_an_oversampled_class_stays_together(rng):
    rare = noise(rng, 10).assign(target=1)
    frame = pd.concat([noise(rng).assign(target=0), *[rare] * 40])
    assert together(prepare(frame).rows.groups, frame.a)


def test_few_discrete_columns_repeat_by_nature(rng):
    frame = pd.DataFrame(rng.integers(0, 3, (ROWS, 4)))
    dataset = prepare(frame.assign(target=frame[0] > frame[1]))
    assert dataset.rows.groups is None and "by nature" in dataset.notes[0]


def test_copies_join_the_groups_that_they_span(rng):
    frame = noise(rng, 40).assign(who=np.arange(40) // 2)
    frame.loc[2, list("abcd")] = frame.loc[0, list("abcd")]
    groups = prepare(frame, DataOptions(group="who")).rows.groups
    assert len(set(groups[:4])) == 1 and len(set(groups)) == 19


@pytest.mark.parametrize("share", [0.5, 0.03])
def test_a_column_that_gives_the_label_away_is_named_with_its_score(share, rng):
    y = rng.random(ROWS) < share
    leaks = {"refund": np.where(y, rng.random(ROWS), np.nan), "status": np.where(y, "gone", "here")}
    dataset = prepare(noise(rng).assign(**leaks, fair=y + rng.normal(0, 0.6, ROWS), target=y))
    assert sorted(finding.split("'")[1] for finding in dataset.findings) == ["refund", "status"]
    assert "accuracy is 1.000" in " ".join(dataset.findings)
    assert "refund" in used(dataset) and not dataset.notes


def test_weights_and_times_are_read_and_unusable_rows_counted(rng):
    frame = noise(rng, 6).assign(target=[0, 1] * 3, w=[2, 2, 0, 4, 4, 1])
    frame["when"] = ["2024-01-0" + day for day in "12345"] + [""]
    dataset = prepare(frame, DataOptions(weight="w", time="when"))
    np.testing.assert_allclose(dataset.rows.weight, np.array([2, 2, 4, 4]) / 3)
    assert np.diff(dataset.rows.times).tolist() == [86400, 2 * 86400, 86400]
    assert len(dataset.notes) == 2 and "w" not in used(dataset) and dataset.latest is None
    assert prepare(frame).latest[0] == "when"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "a"}, "A weight must be"),
        ({"time": "word"}, "--time needs dates or numbers"),
        ({"group": "target"}, "is the target"),
        ({"drop": ["a"], "keep": ["a"]}, "both"),
        ({"drop": ["wrd"]}, "Did you mean 'word'"),
        ({"drop": [*"abcd", "word"]}, "No column can be used"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message, rng):
    with pytest.raises(InputError, match=message):
        prepare(noise(rng, 20).assign(word=["u", "v"] * 10), DataOptions(**options))


def test_copies_under_new_identifiers_make_no_predictor_look_like_one(rng):
    frame = noise(rng, 200).assign(x=rng.integers(20_000, 90_000, 200))
    dataset = prepare(pd.concat([frame] * 3).assign(id=np.arange(600)))
    assert "x" in used(dataset) and dataset.schema.group is None


def test_the_identifier_groups_the_rows_and_not_a_trait_that_stays_with_it(rng):
    frame = visits(rng, np.arange(80))
    dataset = prepare(frame.assign(z=rng.integers(20_000, 21_000, 80)[frame.x]))
    assert dataset.schema.group == "x" and "z" in used(dataset)


def test_the_values_of_a_lone_column_are_no_identifiers(rng):
    codes = rng.integers(0, 50, ROWS)
    for x in (codes, np.char.add("kind ", codes.astype(str))):
        frame = pd.DataFrame({"x": x, "target": rng.random(ROWS) < codes / 50})
        assert used(prepare(frame)) == ["x"]
        assert "x" in used(prepare(frame.assign(half=codes // 2, odd=codes % 2)))
