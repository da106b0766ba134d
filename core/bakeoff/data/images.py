"""A column whose cells are images."""

import numpy as np
import pandas as pd

from bakeoff.contract.task import Feature
from bakeoff.data.blocks import Block
from bakeoff.errors import InputError

Shape = tuple[int, int, int]


def image_shape(column: pd.Series) -> Shape | None:
    """Height, width and channels, if the column holds images."""
    first = column.iloc[0] if column.dtype == object and len(column) else None
    if first is None or not _is_image(first):
        return None
    height, width, channels = np.atleast_3d(first).shape
    return height, width, channels


def pixels(name: str, column: pd.Series, shape: Shape) -> Block:
    values = np.empty((len(column), int(np.prod(shape))), np.uint8)
    for row, cell in enumerate(column):
        if not _is_image(cell):
            raise InputError(f"Row {row + 1:,} of {name!r} holds no image.")
        values[row] = _fitted(np.atleast_3d(cell), shape).ravel()
    return Block(values, _features(name, shape))


def _features(name: str, shape: Shape) -> tuple[Feature, ...]:
    return tuple(Feature(f"{name}[{y},{x},{c}]", "image") for y, x, c in np.ndindex(shape))


def _is_image(cell: object) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype == np.uint8 and cell.ndim in (2, 3)


def _fitted(image: np.ndarray, shape: Shape) -> np.ndarray:
    """New images need not have the size or the colours of training's."""
    if image.shape == shape:
        return image
    from PIL import Image

    modes = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
    if image.shape[2] not in modes or shape[2] not in modes:
        raise InputError(f"An image has the shape {image.shape}, where training's had {shape}.")
    picture = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image)
    return np.asarray(picture.convert(modes[shape[2]]).resize((shape[1], shape[0])))
