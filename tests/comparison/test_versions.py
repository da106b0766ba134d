import subprocess
import sys
from pathlib import Path

from bakeoff.contract import registry

SCRIPT = """
from sklearn.naive_bayes import GaussianNB
from bakeoff import Classifier
from bakeoff.comparison.versions import code_digest
from bakeoff.search.lineup import resolve

FLOOR = 0.1

class Mine(GaussianNB):
    def fit(self, X, y):
        return super().fit(X + FLOOR, y) if X.dtype.kind in {"f", "i", "u"} else None

def build(params, task):
    from neighbour import Model
    return Model()

print(*(code_digest(resolve(each)) for each in (Mine(), Classifier("built", build))))
"""


def digests(name, script, neighbour):
    Path(name).write_text(script)
    Path("neighbour.py").write_text(neighbour)
    return subprocess.check_output([sys.executable, name], text=True).split()


def test_a_scripts_classifier_changes_with_its_code_and_with_nothing_else():
    first = digests("first.py", SCRIPT, "Model = 1")
    assert digests("moved.py", f"# Further down.\n{SCRIPT}", "Model = 1") == first
    edited = digests("first.py", SCRIPT.replace("0.1", "0.2"), "Model = 2")
    assert len(first) == 2 and not set(edited) & set(first)


def test_a_built_in_covers_the_code_that_it_shares_and_no_other_familys(monkeypatch):
    origin = registry.installed().origins["classifier", "c45"]
    monkeypatch.setattr(registry, "digest_of", lambda files: {file.parent.name for file in files})
    assert origin.code_hash() == {"c45", "quinlan", "classifiers"}
