"""The largest table that is read."""

from complementarity.errors import InputError

MAX_ROWS = 20_000_000
MAX_CELLS = 200_000_000
MAX_BYTES = 2_000_000_000  # for a workbook, unpacked
MAX_AIS = 500
MAX_CLASSES = 1000
MAX_GRADES = 101


def at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The table is past the size limit of {limit:,} {what}. Use a part of it.")


def check_size(rows: int, columns: int) -> None:
    at_most(MAX_ROWS, rows, "rows")
    at_most(MAX_CELLS, rows * columns, "cells")
