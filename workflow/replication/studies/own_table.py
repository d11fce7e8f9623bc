"""A user's table as a study of the workflow."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from complementarity.errors import InputError
from complementarity.forecasts import Forecasts
from complementarity.ledger import Ledger
from complementarity.tables.cells import inert
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sources import title_of
from complementarity.tables.layout import Layout
from complementarity.tables.reading import read_table
from complementarity.tables.rows.quantiles import MEDIAN
from replication.studies.forecasts import as_table, in_order


def layout_of(options: Mapping[str, Any]) -> Layout:
    """From a table's options in config.yaml."""
    return Layout(**{name: value for name, value in options.items() if name not in ("table", "outcomes")})


def read_own_table(
    source: Source, layout: Layout, ledger: Ledger, outcomes: Source | None = None
) -> pd.DataFrame:
    """The forecasts table. An AI's gaps cost only that AI a row, so they are counted under its name."""
    reading, title = read_table(source, layout, outcomes=outcomes), title_of(source)
    for reason, count in reading.ledger.by_reason().items():
        ledger.count(reason, count, title)
    everything = _as_points(reading.forecasts)
    if not everything.ai:
        raise InputError(f"A study compares people with an AI, but {title!r} has none. Name it under `ai`.")
    classes = inert(pd.DataFrame({"name": everything.classes}, dtype=str))["name"]  # they also name columns
    everything = replace(everything, classes=tuple(classes), row=None)
    parts = []
    for name in everything.ai:
        gaps = Ledger()
        rows = everything.using([name]).complete(gaps)
        for reason, count in gaps.by_reason().items():
            ledger.count(f"{name}: {reason}", count, title)
        part, numbers = as_table(rows), pd.Series(reading.forecasts.row_numbers[rows.row_numbers])
        part["item"] = part.get("item", numbers).astype(object).fillna(numbers)
        if "cluster" not in part and "time" not in part:
            part["cluster"] = numbers
        if reading.text is not None:
            part["text"] = np.asarray(reading.text)[rows.row_numbers]
        parts.append(part)
    table = pd.concat(parts, ignore_index=True)
    if table.empty:
        raise InputError(f"No row of {title!r} has an outcome, a human forecast and an AI forecast.")
    return inert(in_order(table))


def _as_points(table: Forecasts) -> Forecasts:
    """The paper's analyses are of point forecasts, so quantiles are taken at their median."""
    if not table.levels:
        return table
    if MEDIAN not in table.levels:
        raise InputError(f"A study needs points or medians, but the quantiles are at {list(table.levels)}.")
    at = table.levels.index(MEDIAN)
    assisted = None if table.assisted is None else table.assisted[:, at]
    ai = {name: values[:, at] for name, values in table.ai.items()}
    return replace(table, human=table.human[:, at], ai=ai, assisted=assisted, levels=())
