"""What a saved discriminant needs to predict."""

from typing import Any

import numpy as np

from bakeoff.model.plain import Plain
from bakeoff.plugins.classifiers._softmax import softmax


class FittedDiscriminant(Plain):
    classes_: np.ndarray
    means_: np.ndarray
    whiteners_: np.ndarray
    offsets_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        classes = zip(self.means_, self.whiteners_, strict=True)
        distances = [np.square((X - mean) @ whitener).sum(axis=1) for mean, whitener in classes]
        return softmax(self.offsets_ - np.transpose(distances) / 2)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
