"""The model as MLflow loads and serves it. Stored models name this module, so it must stay."""

import warnings
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bakeoff.data.predictions import prediction_table
from bakeoff.model.file import load
from bakeoff.model.model import Model


@dataclass(frozen=True)
class ServedModel:
    model: Model

    def predict(self, rows: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """A `prediction` column, and `p_<label>` for each class if `probabilities` is set."""
        table, notes = prediction_table(self.model, rows)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        labels = self.model.classes_ if (params or {}).get("probabilities") else ()
        return table[["prediction", *(f"p_{label}" for label in labels)]]

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str, model_config: dict[str, Any] | None = None) -> ServedModel:
    return ServedModel(load(path, trust=(model_config or {}).get("trust", ())))
