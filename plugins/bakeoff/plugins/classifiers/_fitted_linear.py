"""What a saved linear model, or one that ignores the columns, needs to predict."""

from typing import Any

import numpy as np

from bakeoff.model.archive import unpack
from bakeoff.plugins.classifiers._softmax import softmax


class FittedLinear:
    """With two classes, it has weights for the second alone. It may have none."""

    def __init__(self, data: bytes) -> None:
        arrays = unpack(data)[1]
        self.classes_, self.coef_ = arrays["classes"], arrays.get("coef")
        self.intercept_ = arrays["intercept"]

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = np.zeros((X.shape[0], len(self.classes_)))
        scored = scores[:, -len(self.intercept_) :]
        scored += self.intercept_
        if self.coef_ is not None:
            scored += X @ self.coef_.T.astype(float)
        return softmax(scores)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
