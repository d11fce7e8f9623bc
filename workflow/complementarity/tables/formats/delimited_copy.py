"""A copy of a CSV file with columns added, in which every other cell keeps its bytes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, repeat

import pandas as pd
import pyarrow as pa

from complementarity.tables.cells import TEXT, inert
from complementarity.tables.formats.sheet import Sheet

ROWS_IN_PIECE = 4096


def text_with(
    sheet: Sheet, added: pd.DataFrame, fills: Mapping[int, pd.Series], decimal: str
) -> Iterator[bytes]:
    """In pieces. `fills` has the values for the empty cells of the sheet's own columns, by position."""

    def as_written(column: pd.Series) -> pd.Series:
        text = pa.array(inert(column.to_frame("it"))["it"]).cast(pa.string()).fill_null("")
        cells = pd.Series(text, column.index, dtype=TEXT)
        return cells.str.replace(".", ",") if decimal == "comma" and column.dtype.kind == "f" else cells

    separator = sheet.separator
    header = "".join(separator + name for name in _quoted(as_written(added.columns.to_series()), r"\W"))
    ending = pd.Series("", added.index, dtype=TEXT)
    for _, column in added.items():
        ending += separator + _quoted(as_written(column), f'[{separator}"\r\n]')
    endings = chain(
        repeat(b"", sheet.header_row - 1), [header.encode()], pa.array(ending).cast(pa.binary()).to_pylist()
    )
    filled = by_row({position: as_written(values) for position, values in fills.items()})

    def extended(row: int, record: bytes, ending: bytes) -> bytes:
        line = record.rstrip(b"\r\n")
        cells = _fitted(line, sheet.widths[row], sheet) if row in sheet.widths else line
        cells = _with_cells(cells, filled[row], separator) if row in filled else cells
        return cells + ending + record[len(line) :] if cells.strip() else record

    pairs = zip(_records(sheet.content, separator, sheet.header_row + len(added)), endings, strict=True)
    records = (extended(row, record, ending) for row, (record, ending) in enumerate(pairs, start=1))
    yield sheet.mark
    while piece := b"".join(islice(records, ROWS_IN_PIECE)):
        yield piece if sheet.encoding == "utf-8" else piece.decode().encode(sheet.encoding, "replace")


def by_row(fills: Mapping[int, pd.Series]) -> dict[int, dict[int, object]]:
    rows: dict[int, dict[int, object]] = {}
    for position, values in fills.items():
        for row, value in zip(values.index.tolist(), values.tolist(), strict=True):
            rows.setdefault(row, {})[position] = value
    return rows


def _fitted(line: bytes, cells: int, sheet: Sheet) -> bytes:
    """A row that is too long loses its empty cells; one that goes on with prose is left alone."""
    if (extra := cells - sheet.cells.shape[1]) <= 0:
        return line + sheet.separator.encode() * -extra
    return re.sub(rf'({re.escape(sheet.separator)}(""|\s)*){{{extra}}}$'.encode(), b"", line)


def _with_cells(line: bytes, cells: dict[int, object], separator: str) -> bytes:
    own, text = next(csv.reader([line.decode()], delimiter=separator)), io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells.get(place, cell) for place, cell in enumerate(own))
    return text.getvalue().removesuffix("\r\n").encode()


def _quoted(text: pd.Series, special: str) -> pd.Series:
    needs = text.str.contains(special)
    return text.mask(needs, '"' + text.str.replace('"', '""') + '"') if needs.any() else text


def _records(content: bytes, separator: str, expected: int) -> Iterable[bytes]:
    """Each row's exact bytes, which may span lines."""
    if content.count(b"\n") + (not content.endswith(b"\n")) == expected:
        return io.BytesIO(content)
    lines = content.splitlines(keepends=True)
    reader = csv.reader(map(bytes.decode, lines), delimiter=separator)
    ends = [reader.line_num for _ in reader]
    return [b"".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
