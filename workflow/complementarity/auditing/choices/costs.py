"""A table of costs, with a row for each true class and a column for each choice."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from complementarity.auditing.settings import Settings
from complementarity.class_arrays import cost_matrix
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.tables.cells import NO, YES, as_text, matchable
from complementarity.tables.formats.files import read_file
from complementarity.tables.layout import Layout
from complementarity.tables.values.numbers import read_numbers


def with_costs(settings: Settings, costs: Any, table: Forecasts, layout: Layout) -> Settings:
    """For a yes/no outcome, the four costs come to one: the chance from which it pays to say yes."""
    if settings.cost is not None:
        raise InputError(f"Give {option('cost')} or {option('costs')}, not both.")
    if not table.classes and not table.outcomes:
        raise InputError(
            f"{option('costs')} is for classes or a yes/no outcome. If these are classes, add "
            f"{option('classes', True)} or {option('ordinal', True)}."
        )
    names = list(table.classes or layout.class_names or [f"{code:g}" for code in table.outcomes or ()])
    if isinstance(costs, str | Path):
        costs = _read(Path(costs))
    if isinstance(costs, pd.DataFrame) and not isinstance(costs.columns, pd.RangeIndex):
        costs = costs.set_index(costs.columns[0]) if costs.shape[1] > len(costs) else costs
        spelt = {} if table.classes else dict.fromkeys(NO, names[0]) | dict.fromkeys(YES, names[1])
        spelt |= dict(zip(_keys(names), names, strict=True))
        rows, columns = ([spelt.get(key, key) for key in _keys(list(each))] for each in costs.axes)
        costs = pd.DataFrame(costs.to_numpy(), rows, columns)
    matrix = cost_matrix(costs, names)
    if (beaten := np.diag(matrix) > np.min(matrix, axis=1)).any():
        raise InputError(
            f"In {option('costs')}, choosing {names[beaten.argmax()]!r} when it is true costs more than "
            "a wrong choice does. Give costs, not payoffs, with a row for each true class."
        )
    if table.classes:
        return replace(settings, costs=matrix)
    false_alarm, miss = matrix[0][1] - matrix[0][0], matrix[1][0] - matrix[1][1]
    if not (false_alarm and miss):
        raise InputError(f"In {option('costs')}, each wrong call must cost more than the right one.")
    return replace(settings, cost=false_alarm / (false_alarm + miss))


def _read(path: Path) -> pd.DataFrame:
    sheet = read_file(path, Layout())
    cells = sheet.cells[(sheet.cells.notna() & sheet.cells.ne("")).any(axis=1)]
    if cells.shape[1] != len(cells) + 1:
        raise InputError(
            f"{path.name!r} needs the true classes down its first column, and the chosen ones along its "
            f"first row. It has {len(cells)} rows under that, and {cells.shape[1] - 1} columns beside it."
        )
    read, _ = read_numbers(
        {str(name): each for name, each in cells.iloc[:, 1:].items()}, None, sheet.separator
    )
    return pd.DataFrame({name: each.values for name, each in read.items()}).set_index(cells.iloc[:, 0])


def _keys(labels: list[object] | list[str]) -> list[str]:
    return list(matchable(as_text(pd.Series(labels, dtype=object))))
