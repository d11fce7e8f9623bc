"""A table's cells as they stand in its source, and the row that names them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from complementarity.errors import InputError, Question
from complementarity.tables.layout import Layout

HEADER_WITHIN = 50  # rows


@dataclass(frozen=True)
class Sheet:
    """Cells, and what is needed to write a copy of their file.

    Attributes:
        cells: Indexed by the row numbers that the user sees.
        header_row: From 1, or 0 where the format has no such row.
        format: One of `files.FORMATS`' values, or "" for a frame.
        content: The file's bytes, unpacked. Delimited text is in UTF-8, with no byte order mark.
        name: Of a workbook's sheet.
        separator: Of a text file.
        encoding: Of a text file, which began with any `mark`.
        widths: The number of cells in each row of a text file that has more or fewer than `cells`.
        strays: The number of lone cells far from a workbook's table, which were not read.
        uncalculated: A workbook's columns with formulas that have no value yet.
        starts: Of several files, what was added to each one's row numbers.
    """

    cells: pd.DataFrame
    header_row: int = 0
    format: str = ""
    content: bytes = b""
    name: str = ""
    separator: str = ""
    encoding: str = ""
    mark: bytes = b""
    widths: Mapping[int, int] = field(default_factory=dict)
    strays: int = 0
    uncalculated: Sequence[str] = ()
    starts: Mapping[str, int] = field(default_factory=dict)


def place_of(row: int, starts: Mapping[str, int]) -> str:
    """A row's number in its own file.

    >>> place_of(7, {}), place_of(7, {"a.csv": 0, "b.csv": 5})
    ('7', "2 of 'b.csv'")
    """
    places = [f"{row - start} of {file!r}" for file, start in starts.items() if start < row]
    return places[-1] if places else str(row)


@contextmanager
def naming_files(starts: Mapping[str, int]) -> Iterator[None]:
    """Within this block, an error names the file of each row that it mentions."""

    def placed(text: str) -> str:
        def numbers(rows: re.Match[str]) -> str:
            return re.sub(r"\d+", lambda row: place_of(int(row[0]), starts), rows[0])

        return re.sub(r"\b[Rr]ows? \d+((, | and )\d+)*", numbers, text)

    try:
        yield
    except InputError as error:
        error.args = (placed(str(error)),)
        if isinstance(error, Question):
            error.problem = placed(error.problem)
        raise


@contextmanager
def naming_source(title: str) -> Iterator[None]:
    """Within this block, an error starts with the table that it is about."""
    try:
        yield
    except InputError as error:
        error.args = (f"In {title!r}: {error}",)
        raise


def with_header(cells: pd.DataFrame, header: Sequence[object]) -> pd.DataFrame:
    return cells.set_axis(["" if name is None else str(name).strip() for name in header], axis="columns")


def likeliest_header(rows: Sequence[Sequence[object]], layout: Layout) -> tuple[tuple[int, int], int]:
    """The score and position of the row with the most known names, and then the most filled cells."""
    filled = [[cell for cell in row if cell not in ("", None)] for row in rows[:HEADER_WITHIN]]
    # A header's first cell is often empty, above the rows' own names.
    widths = [len(cells) + (len(cells) > 1 and rows[k][0] in ("", None)) for k, cells in enumerate(filled)]
    scores = list(zip(layout.recognised(*filled), widths, strict=True))
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if scores else 0


def distinct_columns(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    repeated = cells.columns.duplicated()
    if twice := [name for name in cells.columns[repeated] if any(layout.recognised([name]))]:
        raise InputError(f"Several columns are called {twice[0]!r}. Rename all but one.")
    return cells.loc[:, ~repeated]
