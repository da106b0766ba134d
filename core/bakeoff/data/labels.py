"""Turns the target's cells into class codes, and keeps the labels as they went in."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data import numbers
from bakeoff.data.cells import BLANKS, cells_of, folded, loose
from bakeoff.data.column_names import plain_name
from bakeoff.data.limits import MAX_CLASSES
from bakeoff.data.wording import count, listed, quoted
from bakeoff.errors import InputError

_NO_LABEL = ("na", "n/a", "null", "<na>")


@dataclass(frozen=True)
class Labels:
    classes: np.ndarray
    y: np.ndarray
    """Each row's index into `classes`, or -1 where it has no label."""
    notes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Labels":
        """Of labelled rows only. A class that is left with none goes too."""
        present = np.bincount(self.y[rows], minlength=len(self.classes)) > 0
        return Labels(self.classes[present], (present.cumsum() - 1)[self.y[rows]], self.notes)


def read_labels(name: str, column: pd.Series, from_file: bool, as_written: bool) -> Labels:
    """`as_written` takes every value for a class, however many there are and however alike."""
    codes, values = _distinct(column)
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    blank = _blanks(values)
    if not as_written:
        _refuse_unless_classes(name, values[~blank], counts[~blank])
    if np.count_nonzero(~blank) > MAX_CLASSES:
        raise InputError(
            f"The target {name!r} has {len(values):,} classes; the limit is {MAX_CLASSES:,}."
        )
    notes: list[str] = []
    if values.dtype == object:
        values[~blank], notes = _respell(values[~blank], counts[~blank], from_file, as_written)
    kept = _typed(values[~blank]) if from_file and values.dtype == object else values[~blank]
    classes, inverse = np.unique(kept, return_inverse=True)
    recode = np.full(len(values) + 1, -1)
    recode[:-1][~blank] = inverse
    return Labels(classes, recode[codes], tuple(notes))


def labels_apart(labels: Any, frame: pd.DataFrame) -> pd.Series:
    """Labels that were given beside the table, matched to its rows by position."""
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if not isinstance(labels, pd.Series):
        array = np.asarray(labels, object if isinstance(labels, list | tuple) else None)
        if array.ndim == 0 or array.size != len(array):
            raise InputError(f"Each row needs one label, but the labels' shape is {array.shape}.")
        labels = pd.Series(array.ravel())
    if len(labels) != len(frame):
        raise InputError(f"There are {count(len(labels), 'label')} for {count(len(frame), 'row')}.")
    name = plain_name(labels.name) or "target"
    while name in frame.columns:
        name += "_"
    return labels.rename(name)


def match_labels(column: pd.Series, classes: np.ndarray) -> tuple[np.ndarray, dict[str, int]]:
    """Codes among known classes, and the rows of each label that is not one. Both get -1."""
    codes, values = _distinct(column)
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    found = find_classes(values, classes)
    unknown = (found < 0) & ~_blanks(values)
    unseen = {str(v).strip(): int(n) for v, n in zip(values[unknown], counts[unknown], strict=True)}
    return np.append(found, -1)[codes], unseen


def find_classes(labels: Any, classes: np.ndarray) -> np.ndarray:
    """Each label's class or -1: spelled the same, or else the only one that is spelled alike."""
    exact = {str(label).strip(): code for code, label in enumerate(classes)}
    alike: dict[str, int] = {}
    for text, code in exact.items():
        alike[loose(text)] = -1 if loose(text) in alike else code
    texts = [str(label).strip() for label in labels]
    return np.array([exact.get(text, alike.get(loose(text), -1)) for text in texts], np.int64)


def _distinct(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Codes, and the values as numbers, truth values, or else Python strings."""
    try:
        codes, found = pd.factorize(column)
    except TypeError:
        raise InputError("Unknown label type: each row needs one label, not a list.") from None
    values = np.asarray(found)
    if values.dtype == object:
        values = pd.Series(values, dtype=object).infer_objects().to_numpy()
    if values.dtype.kind in "biuf":
        return codes, values
    if not all(isinstance(value, str) for value in values):
        values = cells_of(pd.Series(found)).texts().to_pylist()
    return codes, np.array(values, object)


def _blanks(values: np.ndarray) -> np.ndarray:
    if values.dtype != object:
        return np.zeros(len(values), bool)
    texts = [text.strip() for text in values]
    blank = np.array([text in BLANKS for text in texts], bool)
    absent = np.array([text.lower() in _NO_LABEL for text in texts], bool)
    rest = [text for text, out in zip(texts, blank | absent, strict=True) if not out]
    # NA is a class among words, and a blank among numbers.
    numeric = len(rest) > 1 and all(re.fullmatch(r"-?[0-9.]+", loose(text)) for text in rest)
    return blank | absent if numeric else blank


def _respell(
    values: np.ndarray, counts: np.ndarray, from_file: bool, as_written: bool
) -> tuple[list[str], list[str]]:
    """Give the spellings of one class its commonest."""
    keys = [_key(text) for text in values]
    letters = [key for key in keys if len(key) == 1]
    if as_written or len(set(keys)) == 1 or len(letters) - len(set(letters)) >= 5:
        keys = [text.strip() for text in values]  # Case is all that tells these classes apart.
    spellings: dict[str, list[str]] = {}
    for index in sorted(range(len(values)), key=lambda i: (-counts[i], values[i].strip())):
        spellings.setdefault(keys[index], []).append(values[index])
    usual = {key: texts[0].strip() if from_file else texts[0] for key, texts in spellings.items()}
    notes = [
        f"The labels {listed(texts)} are taken as one class, {quoted(usual[key])}."
        for key, texts in spellings.items()
        if len(texts) > 1
    ]
    notes += [
        f"The label {quoted(text)} is taken as a class. If it means no label, leave it blank."
        for text in usual.values()
        if text.strip().lower() in _NO_LABEL
    ]
    return [usual[key] for key in keys], notes


def _key(text: str) -> str:
    return re.sub(r"^(-?(?:0|[1-9][0-9]*))\.0+$", r"\1", folded(text))


def _typed(texts: np.ndarray) -> np.ndarray:
    """A file's labels become numbers or truth values if they print again as they were written."""
    if len(texts) and set(texts) <= {"True", "False"}:
        return texts == "True"
    for kind in (np.int64, np.float64):
        try:
            values = texts.astype(kind)
        except (ValueError, OverflowError):
            continue
        if np.isfinite(values).all() and list(map(str, values)) == list(texts):
            return values
    return texts


def _refuse_unless_classes(name: str, values: np.ndarray, counts: np.ndarray) -> None:
    distinct, rows = len(values), int(counts.sum())
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise InputError(f"The target {name!r} holds infinity, which is no class.")
    if distinct <= 2:
        return
    way_out = f"If these really are classes, use --type {name}=category."
    amounts = _amounts(values)
    if amounts is not None and _continuous(amounts, rows):
        raise InputError(
            f"The target {name!r} is continuous: it has {distinct:,} different numbers in "
            f"{count(rows, 'row')}.\nBakeoff predicts classes, not amounts. Choose another target, "
            f"or cut this one into ranges.\n{way_out}"
        )
    if distinct > 20 and distinct > 0.7 * rows:
        raise InputError(
            f"The target {name!r} has {distinct:,} different values in {count(rows, 'row')}, so it "
            f"looks like an identifier or free text.\nChoose another target. {way_out}"
        )


def _amounts(values: np.ndarray) -> np.ndarray | None:
    if values.dtype != object:
        return values.astype(np.float64)
    if any(re.fullmatch(r"\s*0[0-9]+\s*", text) for text in values[:1000]):
        return None
    cells = cells_of(pd.Series(values, dtype=object))
    amounts = numbers.read_numbers(cells, numbers.decimal_mark(cells).shown or ".").values
    return amounts[~np.isnan(amounts)] if np.isnan(amounts).mean() < 0.1 else None


def _continuous(amounts: np.ndarray, rows: int) -> bool:
    distinct = len(amounts)
    if (amounts != np.floor(amounts)).any():
        return distinct > 20 or distinct > rows / 3
    scattered = np.ptp(amounts) > 3 * distinct
    return distinct > 20 and (distinct > rows / 3 or (scattered and distinct > max(50, rows / 50)))
