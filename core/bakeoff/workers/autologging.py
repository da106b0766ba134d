"""Keeps fits that run in the caller's process out of the caller's MLflow runs."""

import sys
from contextlib import AbstractContextManager, nullcontext


def paused() -> AbstractContextManager[None]:
    """Autologging would make a run of every fold, or write each one's parameters into one run."""
    # It cannot be on unless this is imported, and importing it takes a second.
    autologging = sys.modules.get("mlflow.utils.autologging_utils")
    # MLflow's switch does not nest: on leaving, it would end a pause of the caller's.
    if autologging is None or getattr(autologging, "_AUTOLOGGING_GLOBALLY_DISABLED", False):
        return nullcontext()
    return autologging.disable_autologging()
