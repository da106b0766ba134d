"""A folder of images with a subfolder for each class; to predict, a flat folder or one image."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff import InputError, Loader, RawTable, hookimpl
from bakeoff.data import limits

if TYPE_CHECKING:
    import numpy as np
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
MAX_SIDE = 64
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def accepts(source: Any) -> bool:
    if not isinstance(source, str):
        return False
    if os.path.isdir(source):
        return next(_image_files(Path(source), depth=3), None) is not None
    return source.lower().endswith(SUFFIXES) and "://" not in source


def load(path: str) -> RawTable:
    import pandas as pd

    root = Path(path)
    if not root.is_dir():
        return RawTable(pd.DataFrame({"file": [root.name], "image": [_pixels(root)]}))
    files = [file.relative_to(root) for file in _image_files(root, depth=10)]
    folders = {file.parts[0] for file in files if len(file.parts) > 1}
    if folders and {name.lower() for name in folders} <= SPLITS and "train" in str(folders).lower():
        raise InputError(
            f"The subfolders of {path} ({', '.join(sorted(folders))}) are splits, not classes. "
            "Name the one to train on, and give another to --test."
        )
    images, notes = _read_all(root, files)
    frame = pd.DataFrame({"file": [_name(file) for file in images], "image": list(images.values())})
    if not folders:
        return RawTable(frame, notes=notes)
    labels = [_name(Path(file.parts[0])) if len(file.parts) > 1 else None for file in images]
    return RawTable(frame.assign(label=pd.Categorical(labels)), "label", notes)


def _name(file: Path) -> str:
    return os.fsencode(file.as_posix()).decode(errors="replace")


def _image_files(folder: Path, depth: int) -> Iterator[Path]:
    """In order of name, apart from hidden files and the litter of macOS."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _image_files(Path(entry), depth - 1) if depth > 1 else ()
        elif entry.name.lower().endswith(SUFFIXES):
            yield Path(entry)


def _read_all(root: Path, files: list[Path]) -> tuple[dict[Path, "np.ndarray"], list[str]]:
    images, faults, size = {}, [], 0
    for file in files:
        try:
            images[file] = _pixels(root / file)
        except InputError as error:
            faults.append(str(error))
        else:
            size += images[file].nbytes
            limits.check_unpacked(size)
    if not images:
        raise InputError(faults[0])
    if any(image.shape[2] == 3 for image in images.values()):
        images = {file: image.repeat(3 // image.shape[2], axis=2) for file, image in images.items()}
    return images, [f"Images left out: {len(faults):,}. {faults[0]}"] if faults else []


def _pixels(file: Path) -> "np.ndarray":
    """The image upright and at most `MAX_SIDE` on a side, with one channel or three."""
    import numpy as np
    from PIL import Image, ImageOps

    with open(file, "rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(stream, formats=FORMATS) as stored:
                if stored.width * stored.height > limits.MAX_IMAGE_PIXELS:
                    raise Image.DecompressionBombError
                # A JPEG can be decoded at an eighth of its size, in a fraction of the time.
                stored.draft(None, (MAX_SIDE, MAX_SIDE))
                image = _grey_or_colour(ImageOps.exif_transpose(stored))
                image.thumbnail((MAX_SIDE, MAX_SIDE))
        except Image.DecompressionBombError:
            limit = limits.MAX_IMAGE_PIXELS
            raise InputError(f"{file} has more than the limit of {limit:,} pixels.") from None
        except (OSError, ValueError, SyntaxError):
            raise InputError(f"{file} is not an image, or is damaged.") from None
    return np.atleast_3d(np.asarray(image))


def _grey_or_colour(image: "Image") -> "Image":
    import numpy as np
    from PIL import Image

    if image.mode.startswith("I") or image.mode == "F":
        # Pillow would clip 16-bit scans to white.
        values = np.asarray(image, dtype=np.float32)
        top = 1 if image.mode == "F" and values.max() <= 1 else 255 if image.mode == "F" else 65535
        return Image.fromarray((values * (255 / top)).clip(0, 255).round().astype(np.uint8))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert(mode)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    description = "A folder of images, with a subfolder for each class"
    return [Loader("images", accepts, load, description=description, requires=("PIL",))]
