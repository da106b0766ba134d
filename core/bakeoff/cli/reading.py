"""The options for reading a table, which every command that takes one shares."""

from typing import Annotated, Any

import typer


def _option(flag: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(
        flag, help=description, metavar=metavar, show_default=False, rich_help_panel="Reading"
    )


SheetOption = Annotated[
    str | None, _option("--sheet", "A workbook's sheet, by name or number.", "NAME")
]
QueryOption = Annotated[
    str | None, _option("--query", "For a database: a SELECT statement or a table's name.", "SQL")
]
SeparatorOption = Annotated[
    str | None, _option("--separator", "What separates cells, such as ';', tab or space.", "TEXT")
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "A text file's encoding, such as cp1251.", "NAME")
]
HeaderOption = Annotated[
    bool | None, _option("--header/--no-header", "Whether the table starts with column names.")
]
DecimalOption = Annotated[str | None, _option("--decimal", "The decimal mark: '.' or ','.", "MARK")]
DateFormatOption = Annotated[
    str | None, _option("--date-format", "How dates are written, such as %d/%m/%Y.", "FORMAT")
]

NAMES = ("sheet", "query", "separator", "encoding", "header", "decimal", "date_format")


def reading_options(**given: Any) -> dict[str, Any]:
    """The options that the user has set."""
    return {name: value for name, value in given.items() if value is not None}


def among(arguments: dict[str, Any]) -> dict[str, Any]:
    """The same, picked from all of a command's arguments."""
    return reading_options(**{name: arguments[name] for name in NAMES})
