"""The base of the built-in transformers. A model that only predicts imports no scikit-learn."""

from typing import Any, Self

from bakeoff.model.plain import Plain


class Transformer(Plain):
    def fit(self, X: Any, y: Any) -> Self:
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)
