"""CSV and its kin: text with a separator between the cells."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from complementarity.errors import InputError
from complementarity.tables.cells import TEXT
from complementarity.tables.formats.sheet import HEADER_WITHIN, Sheet, likeliest_header, with_header
from complementarity.tables.layout import Layout
from complementarity.tables.limits import MAX_CELLS, at_most

LONGEST_ROW = 2**23  # bytes
UNCLOSED = "opens a quotation mark that is not closed. Close it or remove it."

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


def as_utf8(content: bytes) -> tuple[bytes, str]:
    """Text, and the encoding that it had: that of its byte order mark, or UTF-8, or Excel's plain CSV's."""
    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    encoding = found.original_encoding or "utf-8"
    is_as_it_was = encoding == "utf-8" and not found.contains_replacement_characters
    return found.markup if is_as_it_was else (found.unicode_markup or "").encode(), encoding


def read_delimited(content: bytes, layout: Layout) -> Sheet | None:
    """None if there is no header."""
    data, encoding = as_utf8(content)
    heads = {separator: _first_rows(data, separator) for separator in ",;\t| "}
    headers = {separator: likeliest_header(rows, layout) for separator, rows in heads.items()}
    separator = max(",;\t|", key=lambda separator: headers[separator][0])
    if headers[separator][0][1] < 2:  # spaces come last, since they also part the words of a title
        separator = max(separator + " ", key=lambda separator: headers[separator][0])
    (_, filled), top = headers[separator]
    if not filled:
        return None
    header, below = heads[separator][top], [row for row in heads[separator][top + 1 :] if row]
    # R writes row names with no header above them. Among commas, one cell more may be a decimal comma.
    if below and all(len(row) == len(header) + 1 for row in below) and any(row[-1] for row in below):
        is_r = separator != "," or re.search(rb'\n"1",', data[:10_000])
        header = ["", *header] if is_r and len({row[0] for row in below}) == len(below) else header
    at_most(MAX_CELLS, data.count(b"\n") * len(header), "cells")
    cells, widths = _cells(data, separator, len(header), top + 1)
    widths[top + 1] = len(header)
    mark = "\ufeff".encode(encoding, "ignore")
    sheet = Sheet(with_header(cells, header), top + 1, content=data, separator=separator, widths=widths)
    return replace(sheet, encoding=encoding, mark=mark if content.startswith(mark) else b"")


def _first_rows(data: bytes, separator: str) -> list[list[str]]:
    # No header needs more than a part of a large file, even where a quotation mark never closes.
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return list(islice(csv.reader(islice(lines, 100 * HEADER_WITHIN), delimiter=separator), HEADER_WITHIN))


def _cells(data: bytes, separator: str, width: int, header_row: int) -> tuple[pd.DataFrame, dict[int, int]]:
    """The rows below the header, and the widths of uneven ones. These are fitted as a spreadsheet would."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Only a reader on one thread knows its row numbers.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=LONGEST_ROW),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    rows = np.delete(np.arange(len(table) + len(uneven) + 1), [0, *uneven])
    cells = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(rows)
    is_last = len(cells) and rows[-1] > max(uneven, default=0)
    if is_last and "\n" in cells.iat[-1, -1] and not data[-100:].rstrip().endswith(b'"'):
        raise InputError(f"Row {rows[-1]} {UNCLOSED}")
    split = {row: _split(row, text, separator, width) for row, text in uneven.items() if row > header_row}
    if split:
        fitted = [(each + [""] * width)[:width] for each in split.values()]
        cells = pd.concat([cells, pd.DataFrame(fitted, list(split), names, dtype=TEXT)]).sort_index()
    return cells.loc[header_row + 1 :], {row: len(each) for row, each in split.items()}


def _split(row: int, text: str, separator: str, width: int) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=separator, strict=True))
    except csv.Error:
        raise InputError(f"Row {row} {UNCLOSED}") from None
    is_prose = not any(re.fullmatch(r"[\W\d]*\d[\W\d]*", cell) for cell in cells)  # as a footnote is
    if any(map(str.strip, cells[width:])) and not is_prose:
        raise InputError(
            f"Row {row} has {len(cells)} cells, but the header has {width}. "
            f"Put quotation marks around any cell that holds {separator!r}."
        )
    return cells
