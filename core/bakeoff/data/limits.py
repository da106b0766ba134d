"""The stated limits. Past one, Bakeoff refuses at once rather than run out of memory later."""

from bakeoff.errors import InputError

MAX_COLUMNS = 100_000
MAX_CLASSES = 2_000
LARGEST = 1e30
"""Larger numbers are cut to this, which float32 holds with room to spare."""
MAX_CELL_BYTES = 5_000_000
MAX_LINE_BYTES = 10_000_000
"""One line of a text file."""
MAX_CELLS = 1_000_000_000
"""Rows times columns, of a table that is held whole."""
MAX_SHEET_CELLS = 100_000_000
"""The rectangle around a spreadsheet's values, all of which its reader holds."""
MAX_UNPACKED_BYTES = 4_000_000_000
"""What a compressed file may unpack to, unless it is streamed."""
MAX_PACKING_RATIO = 400
"""Unpacked over packed size, for a text file that unpacks to more than `SMALL_UNPACKED_BYTES`."""
SMALL_UNPACKED_BYTES = 100_000_000
MAX_IMAGE_PIXELS = 150_000_000


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has at least {rows:,} rows of {columns:,} columns; the limit is "
            f"{MAX_CELLS:,} cells. Take a sample of the rows."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Take a sample of the rows."
        )
