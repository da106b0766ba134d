"""A format for fitted models that are a few arrays: a NumPy zip file, with no pickle."""

import json
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np


def pack(settings: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    """The bytes of some settings that JSON can hold, and some named arrays."""
    text = json.dumps(settings, default=lambda value: value.tolist())
    file = BytesIO()
    np.savez(file, allow_pickle=False, settings=np.frombuffer(text.encode(), np.uint8), **arrays)
    return file.getvalue()


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK")


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The settings and arrays that `pack` was given."""
    with np.load(BytesIO(data), allow_pickle=False) as file:
        arrays = dict(file)
    return json.loads(arrays.pop("settings").tobytes()), arrays
