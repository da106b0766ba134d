"""scikit-learn's tree, able to print itself."""

from collections.abc import Sequence
from typing import Any

from sklearn.tree import DecisionTreeClassifier, export_text


class Cart(DecisionTreeClassifier):
    column_names: Any = None

    def describe(self, class_names: Sequence[str] | None = None) -> str:
        """The fitted tree as text. `class_names` stand in for `classes_`, in the same order."""
        names = {"feature_names": self.column_names, "class_names": class_names}
        return export_text(self, **names, max_depth=self.get_depth(), decimals=4).rstrip()

    def __str__(self) -> str:
        return self.describe() if hasattr(self, "tree_") else repr(self)
