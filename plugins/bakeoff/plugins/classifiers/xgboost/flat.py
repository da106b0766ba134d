"""An XGBoost booster as a `TreeSum`."""

import re
from typing import Any

import numpy as np

from bakeoff.plugins.classifiers._dumps import numbers
from bakeoff.plugins.classifiers._tree_sum import TreeSum, numbered_together
from bakeoff.plugins.classifiers._trees import add_up_in_arrays


def flattened(booster: Any, classes: int) -> TreeSum | None:
    """None for what only XGBoost can predict with: dropout, leaves of vectors, other losses."""
    text = booster.save_raw("json").decode()

    def field(name: str, kind: str = "int32") -> np.ndarray:
        return numbers(text, rf'"{name}":\[([^\]]*)', ",", kind)

    usual = re.search('"objective":{"name":"(binary:logistic|multi:softprob)"', text)
    vectors = numbers(text, r'"size_leaf_vector":"(\d+)', ",", "int32")
    if not usual or '"weight_drop"' in text or not len(vectors) or vectors.max() > 1:
        return None

    sizes = numbers(text, r'"num_nodes":"(\d+)', ",", "int32")
    children = np.column_stack([field("left_children"), field("right_children")])
    is_leaf, conditions = children[:, 0] < 0, field("split_conditions", "float32")
    outputs = 1 if "binary" in usual[1] else classes
    model = TreeSum(
        np.zeros(classes),
        **numbered_together(sizes, children),
        feature=np.where(is_leaf, 0, field("split_indices")),
        # XGBoost goes left below a threshold, and not at it.
        threshold=np.where(is_leaf, 0, np.nextafter(conditions, -np.inf)),
        blank_right=field("default_left") == 0,
        label=np.repeat(field("tree_info", "int16") + classes - outputs, sizes),
        value=np.where(is_leaf, conditions, 0),
    )
    # The scale on which the intercept is saved differs by loss and by version, so it is measured.
    row = np.zeros((1, booster.num_features()))
    margin = booster.inplace_predict(row, predict_type="margin").ravel()
    model.bias[-outputs:] = margin - add_up_in_arrays(model.trees, row, classes)[0, -outputs:]
    return model
