"""Questions about columns that would otherwise be passed over in silence."""

import re
from typing import Any

import numpy as np
import pandas as pd

from complementarity.errors import Question
from complementarity.forecasts import Forecasts
from complementarity.tables.cells import central, mostly, sample, some_rows
from complementarity.tables.layout import Layout
from complementarity.tables.names import key, obvious, quoted
from complementarity.tables.values.numbers import sampled_numbers

LEVEL_WORDS = r".*(quantil|percentil).*|(.*_)?(level|tau|q)"


def check_unused(table: Forecasts, asked: Layout, layout: Layout, unused: pd.DataFrame) -> None:
    """An unused column must not look like quantiles' levels or, in a table with no AI, like a forecast."""
    rows = some_rows(pd.Series(table.row_numbers))
    unused = unused.loc[rows].set_axis(rows.index)
    numbers = sampled_numbers(unused, layout.decimal)
    truth = pd.Series(table.truth).loc[numbers.index]
    if asked.quantile is None and not (table.levels or table.classes or truth.nunique() <= 2):
        for name, values in numbers.items():
            if _are_levels(values, table):
                answers = {"It does": {"quantile": name}, "It does not": {"quantile": ""}}
                raise Question(f"Does {name!r} hold the levels of quantiles?", answers)
    if asked.ai is not None or table.ai or layout.forecast:
        return
    known = [each.lower() for each in layout.class_names]
    likely = [
        name
        for name, values in numbers.items()
        if not re.match("combined|decision|first_column", key(name))
        and (
            obvious("ai", [name])
            or mostly(sample(unused[name]).isin(known))
            or _may_be_forecast(values, truth)
        )
    ]
    if likely:
        choices: dict[str, Any] = {f"{name!r} is": {"ai": name} for name in likely[:5]}
        if len(likely) > 1:
            choices = {"They all are": {"ai": likely}, **choices, "They are steps": {"steps": [..., ...]}}
        problem = f"No column is known to hold an AI's forecasts. Could {quoted(likely)} be meant?"
        raise Question(problem, {**choices, "There is no AI": {"ai": ""}})


def _are_levels(values: pd.Series, table: Forecasts) -> bool:
    """Round shares under such a name or, under any name, shares that each outcome's rows run through."""
    known = values.dropna()
    is_named = bool(re.fullmatch(LEVEL_WORDS, key(values.name)))
    shares = known / 100 if is_named and known.max() > 10 and (known % 2.5 == 0).all() else known
    if known.empty or not shares.between(0, 1, "neither").all() or ((shares * 200).round(6) % 1).any():
        return False
    if is_named or known.nunique() < 2:
        return is_named
    repeats = len(table) / len(np.unique(table.truth))
    rises = pd.Series(central(table.human) - table.truth).loc[known.index].rank().corr(known.rank())
    return bool(known.nunique() <= 1.5 * repeats and rises > 0.2)


def _may_be_forecast(values: pd.Series, truth: pd.Series) -> bool:
    """It lies among the outcomes, or rises with them."""
    if values.nunique() < 2 or (values.is_unique and values.is_monotonic_increasing and len(values) > 9):
        return False
    if truth.nunique() < 2:
        return True
    return bool(truth.min() <= values.median() <= truth.max() or values.rank().corr(truth.rank()) > 0.2)
