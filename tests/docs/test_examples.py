"""Runs the manual's `python` and `sh` blocks, page by page."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from samples import churn

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, monkeypatch):
    churn().to_csv("churn.csv", index=False)
    churn(20, seed=1).drop(columns="Churn").to_csv("new.csv", index=False)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # A page is one script, so that a block can use the names of those before it.
    lines = ["import subprocess"] + [
        code if language == "python" else f"subprocess.run(['bash', '-ec', {code!r}], check=True)"
        for language, code in blocks(page)
    ]
    Path("page.py").write_text("\n".join(lines))
    done = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
