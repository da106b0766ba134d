"""The chains of preprocessors that several built-in families search among."""

from bakeoff.contract.records import FINITE_AND_SCALED

SCALED = FINITE_AND_SCALED
SQUASHED = "target_many+impute+squash+one_hot"
RANKED = "target_many+impute+quantile+one_hot"
SPLINES = "target_many+impute+squash+spline+one_hot"
RAMPS = "target_many+impute+ramps+one_hot"
WHITENED = "target_many+impute+standardize+whiten+one_hot"
