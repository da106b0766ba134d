"""The conformance suite that the built-in plugins pass, for use in a plugin's own tests.

Each function takes a record, or the name of an installed plugin. It returns the checks that
passed, or raises a `ConformanceError` that says what to fix.
"""

from bakeoff.testing.classifiers import check_classifier
from bakeoff.testing.loaders import check_loader
from bakeoff.testing.preprocessors import check_preprocessor
from bakeoff.testing.verdict import ConformanceError

__all__ = ["ConformanceError", "check_classifier", "check_loader", "check_preprocessor"]
