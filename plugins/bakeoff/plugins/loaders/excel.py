"""Excel and OpenDocument workbooks."""

from typing import Any

from bakeoff import Loader, RawTable, hookimpl
from bakeoff.plugins.loaders.files import suffix

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def load(path: str, **options: Any) -> RawTable:
    from bakeoff.plugins.loaders.excel_table import read

    return read(path, **options)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [
        Loader(
            "excel",
            lambda source: suffix(source) in SUFFIXES,
            load,
            description="Excel and OpenDocument workbooks",
            requires=("python_calamine",),
            install="pip install python-calamine",
            options=("sheet", "header", "columns"),
        )
    ]
