"""A file or a frame as a sheet of cells."""

import csv
import gzip
import io
import json
import struct
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from complementarity.errors import InputError
from complementarity.tables.formats.delimited import as_utf8, read_delimited
from complementarity.tables.formats.sheet import Sheet, with_header
from complementarity.tables.formats.workbooks import read_workbook
from complementarity.tables.layout import Layout
from complementarity.tables.limits import MAX_BYTES, MAX_ROWS, at_most, check_size


class ArrowTable(Protocol):
    """A table of any library that speaks Arrow, such as polars."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Source: TypeAlias = str | Path | Sequence[str | Path] | pd.DataFrame | ArrowTable

STANDARD_STREAM = "-"
FORMATS = {
    **dict.fromkeys(["", ".csv", ".tsv", ".txt", ".tab", ".psv"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".xls", ".xlsb", ".ods"], "workbook"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".feather", ".arrow"], "arrow"),
    ".json": "json",
    ".parquet": "parquet",
    ".dta": "stata",
}
BLOCK = 2**24  # bytes
# What the libraries raise at a damaged file.
_DAMAGE = (
    pa.ArrowException,
    CalamineError,
    BadZipFile,
    gzip.BadGzipFile,
    csv.Error,
    struct.error,
    zlib.error,
)


def split_name(path: Path) -> tuple[str, str]:
    """A file's stem and its whole ending.

    >>> split_name(Path("sales.2024.csv.gz"))
    ('sales.2024', '.csv.gz')
    """
    inner = Path(path.stem) if is_packed(path) else path
    return inner.stem, path.name[len(inner.stem) :]


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str:
    ending = split_name(path)[1].lower().removesuffix(".gz")
    if ending not in FORMATS:
        raise InputError(
            f"{path.name!r} is not in a format that is read. These are {', '.join(filter(None, FORMATS))}."
        )
    return FORMATS[ending]


def read_frame(table: pd.DataFrame | ArrowTable) -> Sheet:
    return Sheet(_numbered(as_frame(table), first_row=0))


def read_file(path: Path, layout: Layout) -> Sheet:
    """The layout's names help to find the header and the sheet."""
    if str(path) != STANDARD_STREAM and not path.exists():
        raise InputError(f"There is no file {str(path)!r}.")
    kind = format_of(path)
    try:
        content = _content(path, has_lines=kind in ("text", "jsonl"))
        sheet = _sheet(kind, content, layout) if content and not content.isspace() else None
    except InputError:
        raise
    except (*_DAMAGE, EOFError, ValueError, KeyError) as error:
        ending = split_name(path)[1] or "CSV"
        raise InputError(f"{path.name!r} cannot be read as {ending}: {error}. Save it again.") from error
    if sheet is None:
        raise InputError(f"{'Standard input' if str(path) == STANDARD_STREAM else repr(path.name)} is empty.")
    return replace(sheet, format=kind, content=sheet.content or content)


def _content(path: Path, has_lines: bool) -> bytes:
    if str(path) == STANDARD_STREAM:
        return _within_limits(sys.stdin.buffer, has_lines)
    at_most(MAX_BYTES, path.stat().st_size, "bytes")
    with gzip.open(path) if is_packed(path) else path.open("rb") as file:
        return _within_limits(file, has_lines)


def _within_limits(file: IO[bytes] | gzip.GzipFile, has_lines: bool) -> bytes:
    """A file's bytes. Reading stops as soon as there are too many of them, or too many lines."""
    content, feeds, returns = io.BytesIO(), 0, 0
    while block := file.read(BLOCK):
        content.write(block)
        at_most(MAX_BYTES, content.tell(), "bytes")
        if has_lines:
            feeds += block.count(b"\n")
            returns += 0 if feeds else block.count(b"\r")
            at_most(MAX_ROWS, max(feeds, returns) - 1, "rows")
    return content.getvalue()


def as_frame(table: pd.DataFrame | ArrowTable) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    try:
        return _from_arrow(pa.table(table)) if hasattr(table, "__arrow_c_stream__") else pd.DataFrame(table)
    except (ValueError, TypeError):
        raise InputError(
            f"A table is a file's path or a pandas, polars or Arrow table, not a {type(table).__name__}."
        ) from None


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    """Whole numbers with gaps stay whole: as floats, long ids would be rounded."""
    gapped = {each.type for each in table.columns if each.null_count and pa.types.is_integer(each.type)}
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if kind in gapped else None)


def _numbered(frame: pd.DataFrame, first_row: int) -> pd.DataFrame:
    check_size(*frame.shape)
    if frame.index.name is None and isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        frame = frame.rename_axis("index")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    return with_header(frame, list(frame.columns)).set_axis(pd.RangeIndex(first_row, first_row + len(frame)))


def _sheet(kind: str, content: bytes, layout: Layout) -> Sheet | None:
    if kind == "text":
        return read_delimited(content, layout)
    if kind in ("xlsx", "workbook"):
        return read_workbook(content, layout)
    if kind == "parquet":
        import pyarrow.parquet  # slow to load, and seldom needed

        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        frame = _from_arrow(file.read())
    elif kind == "arrow":
        frame = _from_arrow(pa.ipc.open_file(content).read_all())
    elif kind == "stata":
        frame = pd.read_stata(io.BytesIO(content))
    else:
        text = as_utf8(content)[0]
        frame = _from_records(_json_lines(text) if kind == "jsonl" else iter(records_in(json.loads(text))))
    return Sheet(_numbered(frame, first_row=1))


def _json_lines(text: bytes) -> Iterator[Any]:
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            if line.strip():
                yield json.loads(line)
        except ValueError:
            raise ValueError(f"line {number} is not one whole JSON object") from None


def records_in(document: Any) -> list[Any]:
    """A list of objects, by itself or as the only such list in an object."""
    members = document.values() if isinstance(document, dict) else [document]
    lists = [each for each in members if isinstance(each, list) and each and isinstance(each[0], dict)]
    if len(lists) != 1:
        raise ValueError('it is not one list of records, as in [{"truth": 1, "human": 0.8}, ...]')
    return lists[0]


def _from_records(records: Iterator[Any]) -> pd.DataFrame:
    parts: list[pd.DataFrame] = []
    while part := list(islice(records, 100_000)):
        if not all(isinstance(record, dict) for record in part):
            raise ValueError("it holds a value that is not a JSON object")
        check_size(sum(map(len, parts)) + len(part), len(set().union(*part, *parts)))
        cells = pd.DataFrame(part, dtype=object)
        parts.append(pd.DataFrame({name: _typed(each) for name, each in cells.items()}))
    return pd.concat(parts)


def _typed(column: pd.Series) -> pd.Series:
    """Whole numbers beside gaps stay objects, since floats would round long ids."""
    is_whole = pd.api.types.infer_dtype(column) == "integer" and column.hasnans
    return column if is_whole else column.infer_objects()
