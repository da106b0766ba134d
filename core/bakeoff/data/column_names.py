"""Gives every column a name of its own, the same one each time that the table is read."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def plain_name(label: object) -> str:
    """A column's label as stripped text; empty if it has none."""
    if isinstance(label, tuple):
        return " ".join(filter(None, map(plain_name, label)))
    if label is None or (isinstance(label, float) and label != label):
        return ""
    return unicodedata.normalize("NFC", str(label)).replace("\ufeff", "").strip()


def unique_names(labels: Iterable[object]) -> list[str]:
    """The second `a` becomes `a (2)`, and a blank in third place `column 3`."""
    given = [plain_name(label) for label in labels]
    taken = set(given)
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(given, 1):
        base = name or f"column {position}"
        seen[name] += 1
        if not name or seen[name] > 1:
            number = seen[name] if name else 1
            while (name := base if number == 1 else f"{base} ({number})") in taken:
                number += 1
            taken.add(name)
        names.append(name)
    return names


def named(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A new frame with the same cells and index, whose column names are unique, stripped text."""
    return frame.set_axis(unique_names(frame.columns), axis="columns")
