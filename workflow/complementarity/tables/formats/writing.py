"""A copy of a user's file with columns added. Every other cell and row stays as it was."""

import gzip
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from complementarity.errors import InputError, option
from complementarity.folder import write_file
from complementarity.tables.cells import as_text, is_gap
from complementarity.tables.formats import xlsx
from complementarity.tables.formats.delimited import as_utf8
from complementarity.tables.formats.delimited_copy import by_row, text_with
from complementarity.tables.formats.files import STANDARD_STREAM, format_of, is_packed, records_in, split_name
from complementarity.tables.formats.sheet import Sheet
from complementarity.tables.formats.sources import files_in


def write_copy(
    sources: Sequence[Path], out: Path | None, sheet: Sheet, added: pd.DataFrame, decimal: str
) -> tuple[Path, str]:
    """Write the copy, whole or not at all. Returns where it is and, if it had to be a CSV, why.

    Args:
        sources: What `sheet` was read from, which is never overwritten. Several files become one CSV.
        out: The copy's path, or "-" for standard output. Only a file that is named here is replaced.
        sheet: The cells.
        added: Indexed like them. A column that the sheet already has only fills its empty cells.
        decimal: The decimal mark, for a text file.
    """
    source = sources[0].resolve() if sources[0].is_dir() else sources[0]
    stem, ending = split_name(source) if sheet.format else (split_name(source)[0], ".csv")
    target = out or (
        source if str(source) == STANDARD_STREAM else source.with_name(f"{stem}-combined{ending}")
    )
    kind, reason = format_of(target), ""
    same = kind == sheet.format and (kind != "xlsx" or target.suffix.lower() == source.suffix.lower())
    if not same and kind != "text":
        raise InputError(f"Give {option('out')} a name that ends in .csv, or as the input's does.")
    writers = {
        "xlsx": _write_workbook,
        "parquet": _write_parquet,
        "jsonl": _write_json_lines,
        "json": _write_json,
    }
    pieces: Iterable[bytes] = ()
    if same and kind == "text":
        pieces = text_with(sheet, *_parted(sheet, added), decimal)
    elif same and kind in writers:
        try:
            pieces = [writers[kind](sheet, added)]
        except xlsx.NoRoomError as error:
            reason = str(error)
    elif same:
        reason = f"{ending} files cannot be written"
    if reason:
        target = target.with_name(f"{split_name(target)[0]}.csv")
    pieces = pieces or [_as_csv(sheet, added, "\t" if ".tsv" in target.suffixes else ",")]
    if str(target) == STANDARD_STREAM:
        sys.stdout.buffer.writelines(pieces)
        return target, reason
    place = target.resolve()
    inputs = (file for each in sources for file in files_in(each))
    if place.exists() and any(file.exists() and place.samefile(file) for file in inputs):
        raise InputError(f"{option('out')} is the input file, which is never overwritten. Give another name.")
    if place.exists() and target != out:
        raise InputError(f"{str(target)!r} exists. To replace it, name it with {option('out')}.")
    write_file(place, [gzip.compress(b"".join(pieces), compresslevel=1)] if is_packed(target) else pieces)
    return target, reason


def _parted(sheet: Sheet, added: pd.DataFrame) -> tuple[pd.DataFrame, dict[int, pd.Series]]:
    """The new columns and, by the position of each other one, the values for its empty cells."""
    names, fills = list(sheet.cells.columns), {}
    for name in added.columns.intersection(names):
        position = names.index(name)
        fills[position] = added[name][is_gap(as_text(sheet.cells.iloc[:, position]))].dropna()
    return added.drop(columns=[names[position] for position in fills]), fills


def _as_csv(sheet: Sheet, added: pd.DataFrame, separator: str) -> bytes:
    def kept_as_text(cell: object) -> object:
        is_formula = isinstance(cell, str) and re.match(r"[=+@]|-.*[^\d.,%]", cell, re.S)
        return f"'{cell}" if is_formula else cell

    added, fills = _parted(sheet, added)
    table = pd.concat([sheet.cells, added], axis="columns")
    for position, values in fills.items():
        column = table.iloc[:, position].astype(object)
        table.isetitem(position, column.mask(column.index.isin(values.index), values))
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind not in "biufM":
            table.isetitem(position, np.frompyfunc(kept_as_text, 1, 1)(column.astype(object)))
        elif column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**53:
            table.isetitem(position, column.astype("Int64"))  # a workbook's ids and counts come as floats
    # Without the mark, Excel would not take the file for UTF-8.
    return table.rename(columns=kept_as_text).to_csv(index=False, sep=separator).encode("utf-8-sig")


def _rows(added: pd.DataFrame) -> list[list[object]]:
    return added.astype(object).where(added.notna(), None).to_numpy().tolist()


def _write_workbook(sheet: Sheet, added: pd.DataFrame) -> bytes:
    (added, fills), content = _parted(sheet, added), sheet.content
    if cells := by_row({position + 1: values for position, values in fills.items()}):
        content = xlsx.with_cells(content, sheet.name, cells)
    if added.columns.empty:
        return content
    rows = dict(zip(added.index.tolist(), _rows(added), strict=True))
    return xlsx.with_columns(content, sheet.name, {sheet.header_row: list(added.columns), **rows})


def _write_parquet(sheet: Sheet, added: pd.DataFrame) -> bytes:
    import pyarrow.parquet  # slow to load, and seldom needed

    table, copy = pyarrow.parquet.read_table(pa.BufferReader(sheet.content)), pa.BufferOutputStream()
    for name, column in added.items():
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, pa.array(column))
        else:
            table = table.append_column(name, pa.array(column))
    pyarrow.parquet.write_table(table, copy)
    return copy.getvalue().to_pybytes()


def _write_json_lines(sheet: Sheet, added: pd.DataFrame) -> bytes:
    rows, is_filling = iter(_rows(added)), added.columns.isin(sheet.cells.columns).any()

    def extended(line: bytes) -> bytes:
        record, _, end = line.rpartition(b"}")
        if not record:
            return line
        fields = dict(zip(added.columns, next(rows), strict=True))
        if is_filling:
            return json.dumps(json.loads(line) | fields, ensure_ascii=False).encode() + end
        return record + (b"" if record.strip() == b"{" else b", ") + json.dumps(fields)[1:].encode() + end

    return b"".join(map(extended, as_utf8(sheet.content)[0].splitlines(keepends=True)))


def _write_json(sheet: Sheet, added: pd.DataFrame) -> bytes:
    document = json.loads(as_utf8(sheet.content)[0])
    for record, row in zip(records_in(document), _rows(added), strict=True):
        record.update(zip(added.columns, row, strict=True))
    return json.dumps(document, ensure_ascii=False, indent=1).encode(errors="backslashreplace") + b"\n"
