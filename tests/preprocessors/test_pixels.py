import numpy as np

from bakeoff import Feature, Task
from bakeoff.plugins.preprocessors import pixels


def test_pixels_become_numbers_from_0_to_1_in_the_same_order():
    columns = tuple(Feature(name, "image") for name in "rgb")
    step = pixels.build({}, Task(1, 2, columns, image_shape=(1, 1, 3)))
    assert step.fit_transform(np.uint8([[255, 0, 51]])).tolist() == [[1, 0, 0.2]]
    assert step.describe(columns) == [Feature(name, "number") for name in "rgb"]
