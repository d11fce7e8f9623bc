"""A file or a frame as a sheet of cells."""

import csv
import gzip
import io
import json
import struct
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from complementarity.errors import InputError
from complementarity.tables.delimited import as_utf8, read_delimited
from complementarity.tables.layout import Layout
from complementarity.tables.limits import MAX_BYTES, MAX_ROWS, at_most, check_size
from complementarity.tables.sheet import Sheet, with_header
from complementarity.tables.workbooks import read_workbook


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
    csv.Error,
    struct.error,
    zlib.error,
    gzip.BadGzipFile,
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
        sheet = _READERS[kind](content, layout) if content.strip() else None
    except InputError:
        raise
    except (*_DAMAGE, EOFError, ValueError, KeyError) as error:
        ending = split_name(path)[1] or "CSV"
        raise InputError(f"{path.name!r} cannot be read as {ending}: {error}. Save it again.") from error
    if sheet is None:
        raise InputError(f"{'Standard input' if str(path) == STANDARD_STREAM else repr(path.name)} is empty.")
    return replace(sheet, format=kind, content=content)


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


def _read_parquet(content: bytes, layout: Layout) -> Sheet:
    import pyarrow.parquet  # slow to load, and seldom needed

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    return Sheet(_numbered(_from_arrow(file.read()), first_row=1))


def _read_arrow(content: bytes, layout: Layout) -> Sheet:
    return Sheet(_numbered(_from_arrow(pa.ipc.open_file(content).read_all()), first_row=1))


def _read_json_lines(content: bytes, layout: Layout) -> Sheet:
    def record(number: int, line: bytes) -> object:
        try:
            return json.loads(line)
        except ValueError:
            raise ValueError(f"line {number} is not one whole JSON object") from None

    lines = enumerate(as_utf8(content)[0].splitlines(), start=1)
    return _from_records(record(number, line) for number, line in lines if line.strip())


def _read_json(content: bytes, layout: Layout) -> Sheet:
    return _from_records(iter(records_in(json.loads(as_utf8(content)[0]))))


def records_in(document: Any) -> list[Any]:
    """A list of objects, by itself or as the only such list in an object."""
    members = document.values() if isinstance(document, dict) else [document]
    lists = [each for each in members if isinstance(each, list) and each and isinstance(each[0], dict)]
    if len(lists) != 1:
        raise ValueError('it is not one list of records, as in [{"truth": 1, "human": 0.8}, ...]')
    return lists[0]


def _from_records(records: Iterator[Any]) -> Sheet:
    parts: list[pd.DataFrame] = []
    while part := list(islice(records, 100_000)):
        if not all(isinstance(record, dict) for record in part):
            raise ValueError("it holds a value that is not a JSON object")
        check_size(sum(map(len, parts)) + len(part), len(set().union(*part, *parts)))
        cells = pd.DataFrame(part, dtype=object)
        parts.append(pd.DataFrame({name: _typed(each) for name, each in cells.items()}))
    return Sheet(_numbered(pd.concat(parts), first_row=1))


def _typed(column: pd.Series) -> pd.Series:
    """Whole numbers beside gaps stay objects, since floats would round long ids."""
    is_whole = pd.api.types.infer_dtype(column) == "integer" and column.hasnans
    return column if is_whole else column.infer_objects()


def _read_stata(content: bytes, layout: Layout) -> Sheet:
    return Sheet(_numbered(pd.read_stata(io.BytesIO(content)), first_row=1))


_READERS: dict[str, Callable[[bytes, Layout], Sheet | None]] = {
    "text": read_delimited,
    "xlsx": read_workbook,
    "workbook": read_workbook,
    "jsonl": _read_json_lines,
    "json": _read_json,
    "arrow": _read_arrow,
    "parquet": _read_parquet,
    "stata": _read_stata,
}
