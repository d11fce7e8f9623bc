"""Columns that are named like an AI's forecasts, but are computed from the outcome or describe a forecast."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans, Floats
from complementarity.errors import Question
from complementarity.tables.layout import Layout
from complementarity.tables.names import key, listed
from complementarity.tables.values.numbers import sampled_numbers

FEWEST_ROWS = 30  # among fewer, a column may pass for a function of others by chance
SMOOTH, CLEARER = 0.2, 4  # a function's roughness is below this, and this many times below its rivals'


def without_derived(ais: Sequence[str], layout: Layout, cells: pd.DataFrame) -> list[str]:
    """Those of `ais` that are forecasts in their own right."""
    people = listed(layout.human)[:1]
    names = [name for name in [*people, *ais] if name in cells]
    table = sampled_numbers(cells[[layout.truth, *names]], layout.decimal).dropna(subset=layout.truth)
    truth = table.pop(layout.truth)
    if len(truth) < FEWEST_ROWS or truth.nunique() < 2:
        return list(ais)
    sources = _sources(table, truth)
    size = table.abs().median()

    def describes(name: str, other: str) -> bool:
        """As `model_variance` does `model`: its name says so, and it is nowhere near that forecast."""
        if not (other in table and key(name).startswith(f"{key(other)}_")):
            return False
        is_far = table[other].min() >= 0 and size[other] > 1 and not 0.5 < size[name] / size[other] < 2
        return is_far or other in sources[name]

    def is_derived(name: str) -> bool:
        if any(describes(name, other) for other in ais):
            return True
        is_flag = table[name].max() == 1 and table[name].nunique() == 2 and truth.abs().median() > 10
        if len(ais) > 1 and (is_flag or _restates(table[name], truth)):
            return True
        # A forecast can be worked back from its error, and then the numbers do not say which is which.
        for other in sources[name]:
            if other in people or name not in sources[other]:
                return True
            if not describes(other, name):
                raise Question(
                    f"{name!r} and {other!r} can be computed from each other and the outcome, so one of them "
                    "is no forecast.",
                    {
                        f"The forecast is {kept!r}": {"ai": [each for each in ais if each != dropped]}
                        for kept, dropped in ((name, other), (other, name))
                    },
                )
        return False

    return [name for name in ais if name not in table or not is_derived(name)]


def _sources(table: pd.DataFrame, truth: pd.Series) -> dict[str, list[str]]:
    """For each column, the forecasts of whose error it is a function."""
    ranks = table.rank().to_numpy(np.float32)
    ranks = np.nan_to_num(ranks - np.nansum(ranks, axis=0) / np.maximum(table.count().to_numpy(), 1))
    shuffled = np.random.default_rng(0).permutation(len(table))

    def roughness(*order: Floats) -> Floats:
        """The mean step in rank along an order of the rows, as in Chatterjee's correlation."""
        rows = np.lexsort([shuffled, *order])
        return np.asarray(np.abs(np.diff(ranks[rows], axis=0)).sum(axis=0))

    by_chance, by_outcome = roughness(), roughness(truth)
    alone = pd.DataFrame({name: roughness(forecast) for name, forecast in table.items()}, table.columns)
    sources: dict[str, list[str]] = {name: [] for name in table}
    for name, forecast in table.items():
        if truth.nunique() == 2:
            by_error = roughness(forecast, truth)
        else:
            miss = forecast - truth
            errors = (miss, miss / truth, miss / forecast, miss.abs(), (miss / truth).abs())
            by_error = np.min([roughness(error) for error in errors], axis=0)
        is_function = (by_error < SMOOTH * by_chance) & (
            CLEARER * by_error < np.minimum(by_outcome, alone[name])
        )
        # A good forecast can nearly be worked back from its entropy and the outcome, yet it is the source.
        is_function &= by_error <= 2 * alone.loc[name]
        for column in table.columns[is_function | _turns(table, forecast, truth)]:
            sources[column].append(str(name))
    return sources


def _turns(table: pd.DataFrame, forecast: pd.Series, truth: pd.Series) -> Booleans:
    """The columns that follow a forecast exactly, but upwards under one outcome and downwards under the
    other, as its miss does. Where one outcome is rare, its rows add too little roughness to show that."""
    if truth.nunique() > 2 or truth.value_counts().min() < 3:
        return np.zeros(table.shape[1], bool)
    with np.errstate(all="ignore"):  # a constant has no correlation
        no, yes = (rows.rank().corrwith(forecast[rows.index].rank()) for _, rows in table.groupby(truth))
    return np.asarray(no * yes < -0.99)


def _restates(column: pd.Series, truth: pd.Series) -> bool:
    """Whether each outcome has one value in the column, and these rise or fall with it."""
    pairs = pd.DataFrame({"truth": truth, "value": column}).dropna().drop_duplicates().sort_values("truth")
    is_monotonic = pairs["value"].is_monotonic_increasing or pairs["value"].is_monotonic_decreasing
    return (
        column.count() >= FEWEST_ROWS and column.nunique() > 1 and pairs["truth"].is_unique and is_monotonic
    )
