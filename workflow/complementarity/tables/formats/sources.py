"""A frame, a file, several files or a folder as one sheet."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from complementarity.errors import InputError, option
from complementarity.tables.cells import TEXT
from complementarity.tables.formats.files import FORMATS, Source, read_file, read_frame, split_name
from complementarity.tables.formats.sheet import Sheet, distinct_columns, naming_files, naming_source
from complementarity.tables.layout import Layout
from complementarity.tables.limits import check_size
from complementarity.tables.names import all_in, key, likely, listed, matching, obvious, quoted
from complementarity.tables.values.numbers import unambiguous

FORECASTER = "forecaster"  # the column that is made from the files' names
DATE_IN_NAME = r"(?<!\d)(19|20)\d\d([-_]?[wWqQ]?\d\d?){0,2}(?!\d)"
OUR_FILES = ("audit.json", "rule.json", "monitor.json", "changed_decisions.csv")


def paths_of(source: object) -> list[Path]:
    """Empty for a frame."""
    given: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    return [Path(each) for each in given] if all(isinstance(each, str | Path) for each in given) else []


def title_of(source: object, unnamed: str = "your forecasts") -> str:
    names = [Path(os.path.abspath(path)).name for path in paths_of(source) if str(path) != "-"]  # noqa: PTH100
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return names[0] + more if names else unnamed


def files_in(path: Path) -> list[Path]:
    """A folder's tables at any depth, without hidden files, notes, and what this program wrote."""

    def is_table(file: Path) -> bool:
        stem, ending = split_name(file)
        is_hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        is_ours = stem.endswith("-combined") or file.name in OUR_FILES
        is_note = key(stem).startswith(("readme", "metadata", "licen"))
        is_read = ending.lower().removesuffix(".gz") in FORMATS.keys() - {""}
        return is_read and file.is_file() and not (is_hidden or is_ours or is_note)

    return sorted(filter(is_table, path.rglob("*"))) if path.is_dir() else [path]


def read_sheet(source: Source, layout: Layout, outcomes: object = None) -> Sheet:
    """Several files follow one another. Those of the `outcomes` may lie among them, and are passed over."""
    if not (paths := paths_of(source)):
        return read_frame(source)  # type: ignore[arg-type]
    if len(paths) == 1 and not paths[0].is_dir():
        return read_file(paths[0], layout)
    apart = {file.resolve() for path in paths_of(outcomes) for file in files_in(path)}
    files = {file.resolve(): file for path in paths for file in files_in(path)}
    sheets, rows = {}, 0
    for place, file in files.items():
        if place not in apart:
            with naming_source(str(file)):
                sheets[place] = sheet = replace(read_file(file, layout), content=b"")
            check_size(rows := rows + len(sheet.cells), sheet.cells.shape[1])
    if not sheets:
        raise InputError(f"There is no table in {quoted(paths)}.")
    return _stacked(sheets, layout)


def _stacked(sheets: dict[Path, Sheet], layout: Layout) -> Sheet:
    """Columns are matched by name. Rows are numbered on from one file to the next."""
    root = os.path.commonpath([file.parent for file in sheets])
    files = [file.relative_to(root) for file in sheets]
    separators = {sheet.separator for sheet in sheets.values()}
    spelt: dict[str, str] = {}
    parts, starts, start = [], {}, 0
    for file, sheet in zip(files, sheets.values(), strict=True):
        names = [spelt.setdefault(key(name), name) for name in sheet.cells.columns]
        cells = sheet.cells.set_axis(names, axis="columns").set_axis(sheet.cells.index + start)
        with naming_source(str(file)):
            cells = distinct_columns(cells, layout)
        starts[str(file)], start = start, max(cells.index, default=start)
        if len(separators) > 1:  # then the files may differ in their decimal marks too
            signals = [
                name for role in ("truth", "human", "ai", "forecast") for name in _like(role, layout, cells)
            ]
            with naming_files(starts):
                cells = unambiguous(cells, signals, sheet.separator, layout.decimal)
        parts.append(cells)
    _check_alike(files, parts, layout)
    cells = pd.concat(parts)
    if any(len({str(part[name].dtype) for part in parts if name in part}) > 1 for name in cells):
        cells = pd.concat([part.astype(object) for part in parts])  # or else whole numbers become floats
    is_long = _like("forecast", layout, cells) and not _like("human", layout, cells)
    is_named = (layout.forecaster and all_in(layout.forecaster, list(cells))) or obvious(FORECASTER, cells)
    if is_long and not is_named and len(set(who := _forecasters(files))) > 1:
        cells[FORECASTER] = pd.array(np.repeat(who, list(map(len, parts))), TEXT)
    uncalculated = [spelt[key(name)] for sheet in sheets.values() for name in sheet.uncalculated]
    separator = separators.pop() if len(separators) == 1 else ""
    return Sheet(cells, separator=separator, starts=starts, uncalculated=uncalculated)


def _like(role: str, layout: Layout, cells: pd.DataFrame) -> list[str]:
    """The columns that are named for a role, or else look it."""
    named = [name for each in listed(getattr(layout, role)) for name in matching(each, list(cells))]
    return named or likely(role, list(cells))


def _check_alike(files: list[Path], parts: list[pd.DataFrame], layout: Layout) -> None:
    """A file that lacks the others' forecasts or dates would lose all its rows."""
    wanted = [{role for role in ("human", "forecast", "time") if _like(role, layout, part)} for part in parts]
    fullest = max(range(len(parts)), key=lambda position: (len(wanted[position]), parts[position].shape[1]))
    for file, own, part in zip(files, wanted, parts, strict=True):
        shared = part.columns.intersection(parts[fullest].columns)
        if wanted[fullest] - own or 2 * len(shared) <= parts[fullest].shape[1]:
            raise InputError(
                f"{str(file)!r} has the columns {quoted(part)}, but {str(files[fullest])!r} has "
                f"{quoted(parts[fullest])}. If one holds the outcomes, name it with {option('outcomes')}. "
                "If not, name the columns alike, or leave one out."
            )


def _forecasters(files: list[Path]) -> list[str]:
    """Each file's forecaster: its folder, as in a forecast hub, or else its name without any date."""
    folders = [file.parent.name for file in files]
    stems = [re.sub(DATE_IN_NAME, "", split_name(file)[0]).strip("-_ ") for file in files]
    are_names = all(re.search(r"[^\W\d_]", each) for each in folders)  # and not years
    return folders if are_names and len(set(folders)) > 1 else stems
