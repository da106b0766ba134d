"""`openml:ID_OR_NAME`, through scikit-learn's fetcher and its cache."""

import warnings
from typing import Any

from bakeoff import InputError, Loader, RawTable, hookimpl
from bakeoff.data import limits

PREFIX = "openml:"


def accepts(source: Any) -> bool:
    return isinstance(source, str) and source.lower().startswith(PREFIX)


def load(source: str) -> RawTable:
    key = source[len(PREFIX) :].strip("/ ")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        bunch = _fetch(key)
    details = bunch.details
    notes = [f"Read version {details['version']} of {details['name']}, OpenML's {details['id']}."]
    notes += [str(one.message).splitlines()[0] for one in caught if one.category is UserWarning]
    target = bunch.target_names[0] if len(bunch.target_names) == 1 else None
    frame = _sparse_frame(details["id"]) if bunch.frame is None else bunch.frame
    return RawTable(frame, target, notes, decimal=".")


def _fetch(key: str, **options: Any) -> Any:
    from urllib.error import URLError
    from urllib.parse import quote

    from sklearn.datasets import fetch_openml

    if not key:
        raise InputError("Name a data set, as in openml:31 or openml:credit-g.")
    which = {"data_id": int(key)} if key.isdecimal() else {"name": quote(key, safe="()")}
    try:
        return fetch_openml(**which, **options, n_retries=2, delay=0.5)
    except URLError as error:
        raise InputError(f"Cannot fetch {key} from OpenML: {error.reason}") from None


def _sparse_frame(key: str) -> Any:
    import pandas as pd

    # Where it sets the target apart, the fetcher leaves the labels that rows omit uninitialised.
    bunch = _fetch(str(key), target_column=None)
    limits.check_size(*bunch.data.shape)
    frame = pd.DataFrame(bunch.data.toarray(), columns=bunch.feature_names)
    for name in frame.columns.intersection(list(bunch.categories or ())):
        codes = frame[name].fillna(-1).astype(int)
        frame[name] = pd.Categorical.from_codes(codes, bunch.categories[name])
    return frame


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [Loader("openml", accepts, load, description="OpenML data sets: openml:ID_OR_NAME")]
