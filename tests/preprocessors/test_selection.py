import numpy as np
import pytest

from bakeoff import Feature, Task
from bakeoff.plugins.preprocessors import selection
from bakeoff.plugins.preprocessors.selection.screen import Screen


def columns(count):
    return tuple(Feature(f"x{index}") for index in range(count))


def test_narrow_tables_and_images_are_left_alone():
    assert selection.build({}, Task(100, 2, columns(500))) is None
    assert selection.build({}, Task(100, 2, columns(784), image_shape=(28, 28, 1))) is None
    assert selection.build({}, Task(100, 2, columns(784))) is not None


@pytest.mark.filterwarnings("error")
def test_every_shape_of_effect_is_found_among_noise():
    rng = np.random.default_rng(0)
    y, X = rng.integers(2, size=400), rng.normal(size=(400, 3000))
    X[:, 10] += 0.6 * y
    X[:, 20] *= 1 + y
    X[:, 30] = 2 * rng.integers(4, size=400) + y
    X[rng.random(400) < 0.4 * y, 40] = np.nan
    X[:, 50] = rng.random(400) > 0.15 * y
    X[:, 60], X[:, 70] = 1, np.nan
    screen = Screen().fit(X, y)
    names = {feature.name for feature in screen.describe(columns(3000))}
    assert {"x10", "x20", "x30", "x40", "x50"} <= names and not {"x60", "x70"} & names
    assert len(names) == 40
    np.testing.assert_array_equal(screen.transform(X), X[:, screen.kept_])


def test_many_useful_columns_are_all_kept_up_to_the_limit():
    rng = np.random.default_rng(0)
    y, X = rng.integers(3, size=300), rng.normal(size=(300, 900))
    X[:, :600] += 0.5 * y[:, None]
    assert set(range(600)) <= set(Screen().fit(X, y).kept_)
    assert len(Screen(most=100).fit(X, y).kept_) == 100
