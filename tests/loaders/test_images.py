from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bakeoff import InputError
from bakeoff.data import limits
from bakeoff.data.source import read_table


def save(name, image=None, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    (image or Image.new("RGB", (6, 4), "red")).save(name, **options)


def pixels(name, image, **options):
    save(name, image, **options)
    return read_table(name).frame["image"][0]


def test_subfolders_are_the_classes():
    for name in ("dog/2.png", "dog/old/1.PNG", "01/3.bmp", "dog/.thumb.png", "loose.png"):
        save(f"pets/{name}")
    table = read_table("pets")
    assert table.target == "label"
    assert list(table.frame["file"]) == ["01/3.bmp", "dog/2.png", "dog/old/1.PNG", "loose.png"]
    assert list(table.frame["label"].dropna()) == ["01", "dog", "dog"]
    assert table.frame["image"][0].shape == (4, 6, 3)


def test_one_grey_image_does_not_cost_the_others_their_colour():
    save("pets/cat/1.png", Image.new("L", (6, 4)))
    save("pets/dog/2.png")
    assert [image.shape for image in read_table("pets").frame["image"]] == [(4, 6, 3)] * 2


def test_a_flat_folder_has_no_labels():
    save("new/a.png")
    table = read_table("new")
    assert (list(table.frame), table.target) == (["file", "image"], None)


def test_a_photo_is_turned_upright_and_scaled_down():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert pixels("photo.jpg", Image.new("RGB", (2000, 1000)), exif=exif).shape == (64, 32, 3)


def test_deep_grey_and_transparent_images_become_bytes():
    scan = pixels("scan.png", Image.fromarray(np.array([[0, 32896, 65535]], dtype=np.uint16)))
    assert (scan.dtype, scan.tolist()) == (np.uint8, [[[0], [128], [255]]])
    assert pixels("clear.png", Image.new("RGBA", (1, 1))).tolist() == [[[255, 255, 255]]]


def test_a_damaged_image_is_left_out_and_named():
    save("pets/cat/good.png")
    Path("pets/cat/bad.jpg").write_text("not found")
    table = read_table("pets")
    assert len(table.frame) == 1
    assert "bad.jpg" in table.notes[0]


def test_splits_are_not_taken_for_classes():
    save("pets/train/cat/1.png")
    save("pets/test/cat/2.png")
    with pytest.raises(InputError, match="splits, not classes"):
        read_table("pets")


def test_an_image_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 10)
    with pytest.raises(InputError, match="limit"):
        pixels("large.png", None)
