"""Forecasts for rows that a rule was not fitted on: by folds of clusters, or from a rolling origin."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from complementarity.adaptive.schedule import Timeline
from complementarity.arrays import Booleans, Floats
from complementarity.errors import InputError
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import MINIMUM_CLUSTERS, main_role
from complementarity.models.ordering import sort_key

Refit: TypeAlias = Callable[[Forecasts, Forecasts], Mapping[str, Floats]]


@dataclass(frozen=True, eq=False)
class Split:
    train: Booleans
    test: Booleans


def splits(table: Forecasts, folds: int = 5, origins: int | None = 12, seed: int = 0) -> list[Split]:
    """Ways to divide a complete table, which test no row twice and do not depend on the order of the rows.

    Args:
        table: With a `time` label it gets a rolling origin, and otherwise folds of whole clusters.
        folds: How many folds.
        origins: The most times that a rolling origin refits; None for every period.
        seed: For dealing clusters into folds.

    >>> weeks = Forecasts.of(range(6), range(6), range(6), time=range(6), horizon=[2] * 6)
    >>> [(int(split.train.sum()), split.test.nonzero()[0].tolist()) for split in splits(weeks)]
    [(2, [3]), (3, [4]), (4, [5])]
    """
    found = _rolling_origin(table, origins) if "time" in table.labels else _folds(table, folds, seed)
    return [split for split in found if split.train.any() and split.test.any()]


def held_out(table: Forecasts, ways: Iterable[Split], forecaster: Refit) -> dict[str, Floats]:
    """Each row's forecasts from the split that tests it, or NaN if none does.

    Args:
        table: The rows.
        ways: As from `splits`.
        forecaster: Given training rows, and test rows with their outcomes hidden, gives forecasts by name.
            If it refuses a split with an `InputError`, those rows get none.

    >>> table = Forecasts.of([0, 2], [0, 0], [0, 0])
    >>> held_out(table, splits(table), lambda train, test: {"mean": np.full(len(test), train.truth.mean())})
    {'mean': array([2., 0.])}
    """
    results: dict[str, Floats] = {}
    for split in ways:
        test = table.take(split.test)
        hidden = replace(test, truth=np.full(len(test), np.nan))
        try:
            forecasts = forecaster(table.take(split.train), hidden)
        except InputError:  # a few training rows can look like another kind of table, as two values do yes/no
            continue
        for name, values in forecasts.items():
            if name not in results:
                results[name] = np.full((len(table), *values.shape[1:]), np.nan)
            results[name][split.test] = values
    return results


def sample(table: Forecasts, size: int) -> Forecasts:
    """About `size` rows, spread evenly over the clusters. Of many series, whole ones are taken."""
    step = -(-len(table) // size)
    if step <= 1:
        return table
    if len(series := table.labels.get("series", ())) >= MINIMUM_CLUSTERS * step:
        return table.take(series.codes % step == 0)  # type: ignore[union-attr]
    return table.take(np.argsort(sort_key(table, np.random.default_rng(0)))[step // 2 :: step])


def _folds(table: Forecasts, folds: int, seed: int) -> list[Split]:
    random = np.random.default_rng(seed)
    key = sort_key(table, random)
    if main_role(table.labels):
        ranks = key.round().astype(np.intp)
    else:
        ranks = np.empty(len(table), dtype=np.intp)
        ranks[np.argsort(key)] = random.permutation(len(table))
    fold = ranks % folds
    return [Split(fold != number, fold == number) for number in range(folds)]


def _rolling_origin(table: Forecasts, origins: int | None) -> list[Split]:
    """A row is forecast by a rule that saw only the outcomes known when its own forecasts were made."""
    if len(time := table.labels["time"]) < 2:
        return []
    timeline = Timeline.of(table)
    made, known = time.codes - timeline.leads(table), timeline.known_after(table, time.codes)
    periods = int(made.max()) + 1
    first = max(min(MINIMUM_CLUSTERS, periods // 2), periods // 3, 1) - 1  # the history before any test
    count = periods - first if origins is None else min(origins, periods - first)
    edges = np.linspace(first, periods, max(count, 0) + 1).round()
    return [Split(known <= start, (start <= made) & (made < end)) for start, end in pairwise(edges)]
