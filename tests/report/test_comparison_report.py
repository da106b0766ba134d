from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bakeoff import InputError
from bakeoff.comparison.results import Failure, Scatter
from bakeoff.comparison.statistics import Statistics
from bakeoff.report.comparison import as_html, save_pictures, write_all
from bakeoff.report.drawing import Text
from bakeoff.report.pictures import pictures
from bakeoff.report.text import text_width
from comparisons import HOSTILE, results_of
from pages import Parsed


def with_everything(families, tables, classes):
    random = np.random.default_rng(0)
    scores = {name: random.uniform(0.5, 0.9, len(tables)) for name in families}
    scaling = pd.DataFrame(
        {"dataset": tables[0], "classifier": name, "rows": rows, "score": 0.8}
        | {"fit_seconds": rows / 1e3, "predict_seconds": 0.0}
        for name in families
        for rows in (100, 200, 400)
    )
    x, y = pd.Series([1, 2, None], name=classes[0]), pd.Series([3, 3, 3], name=classes[1])
    scatter = Scatter(tables[0], x, y, pd.Series(classes[:3]))
    failures = (Failure(tables[1], families[0], HOSTILE[0]),)
    more = {"scaling": scaling, "scatter": scatter, "failures": failures, "notes": (HOSTILE[0],)}
    return results_of(scores, tables, noise=0.02, splits=3, classes=classes, **more)


def test_every_file_is_written_and_users_text_stays_text(tmp_path):
    results = with_everything(HOSTILE, [HOSTILE[0], "../数据\x00"], HOSTILE)
    paths = write_all(results, HOSTILE[0], tmp_path)
    on_disk = {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("[!.]*.*")}
    assert set(paths) == on_disk
    for name in ("accuracy", "critical_difference", "heat_map", "score_against_time", "scatter"):
        assert (tmp_path / f"pictures/{name}.pdf").read_bytes().startswith(b"%PDF")
    for picture in tmp_path.glob("pictures/*.svg"):
        assert not any("script" in element.tag for element in ElementTree.parse(picture).iter())
    page = Parsed((tmp_path / "report.html").read_text(encoding="utf-8"))
    page.assert_inert_and_well_drawn()
    assert all(name in page.texts for name in HOSTILE)


@pytest.mark.parametrize(
    "scores",
    [
        {"a": [0.8]},
        {"a": [None]},
        {"a": [np.nan], "b": [np.nan]},
        {"a": [0.0, 0.0], "b": [0.0, 0.0]},
        {"a": [0.8, None], "b": [None, -0.2]},
        {"a": [[0.8, 0.9]], "b": [[0.7, 0.8]]},
    ],
)
@pytest.mark.parametrize("metric", ["accuracy", "log_loss", "my scorer/2"])
def test_the_smallest_comparisons_have_a_report(scores, metric):
    page = Parsed(as_html(results_of(scores, metric=metric), "small"))
    page.assert_inert_and_well_drawn()
    assert "Verdict" in page.texts


@pytest.mark.parametrize(("families", "tables"), [(3, 3), (10, 40), (26, 40)])
def test_no_label_overlaps_another_or_leaves_its_picture(families, tables):
    names = [f"genetic_programming{i}" for i in range(families)]
    classes = ["tested_negative", "tested_positive", "unsure"]
    results = with_everything(names, [f"wall-robot-navigation{i}" for i in range(tables)], classes)
    for topic in pictures(Statistics(results)).values():
        for name, picture in list(topic.items())[:3]:
            boxes = list(level_labels(picture.drawing))
            for left, top, right, bottom in boxes:
                assert -1 <= left < right <= picture.drawing.width + 1, name
                assert -1 <= top < bottom <= picture.drawing.height + 1, name
            for a, b in combinations(boxes, 2):
                assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], name


def level_labels(drawing):
    for x, y, shapes in drawing.placed():
        for text in (each for each in shapes if isinstance(each, Text) and not each.angle):
            width = text_width(text.text, text.size)
            left = x + text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
            yield left, y + text.y - 0.75 * text.size, left + width, y + text.y


def test_writing_again_removes_stale_files_but_not_the_users_own(tmp_path):
    write_all(
        results_of({"a": [0.8], "b": [None]}, failures=(Failure("table0", "b", "x"),)),
        "c",
        tmp_path,
    )
    (tmp_path / "tables/mine.tex").write_text("mine")
    assert (tmp_path / "tables/failures.csv").exists()
    write_all(results_of({"a": [0.8], "b": [0.7]}), "c", tmp_path)
    assert not (tmp_path / "tables/failures.csv").exists()
    assert (tmp_path / "tables/mine.tex").exists()


def test_tables_whose_names_make_the_same_file_name_stay_apart(tmp_path):
    paths = save_pictures(results_of({"a": [0.8] * 3}, ["A b", "a/b", "a-b_2"]), tmp_path, "svg")
    assert sum(path.name.startswith("confusion") for path in paths) == 3


def test_png_is_drawn_at_print_resolution_and_other_formats_are_refused(tmp_path):
    results = results_of({"a": [0.8], "b": [0.7]})
    save_pictures(results, tmp_path, "png")
    with Image.open(tmp_path / "critical_difference.png") as image:
        assert image.width == 1950 and image.convert("L").getextrema()[0] < 50
    with pytest.raises(InputError, match="svg, pdf, png"):
        save_pictures(results, tmp_path, "gif")


def test_a_notebooks_styles_reach_nothing_outside_the_report():
    html = as_html(results_of({"a": [0.8]}), "c")
    rules = html.split("<style>")[1].split("</style>")[0].split("}")[:-1]
    selectors = [each.strip() for rule in rules for each in rule.split("{")[0].split(",")]
    assert selectors and all(each.startswith(".bakeoff-report") for each in selectors)
    assert not Parsed(html).tags & {"html", "body"}


def test_a_family_far_behind_does_not_squash_the_others():
    scores = {f"family{i}": [0.9 + i / 200] for i in range(12)} | {"zeror": [0.35]}
    plot = pictures(Statistics(results_of(scores)))["time"]["score_against_time"].drawing
    assert plot.y.low > 0.85
    assert "zeror (0.35)" in [shape.text for shape in plot.shapes if isinstance(shape, Text)]
