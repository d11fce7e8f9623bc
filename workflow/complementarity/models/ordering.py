"""An order for the rows of a fit that depends only on what they hold.

So the order of a table, its units and repeats of its rows within a cluster cannot change a fold or a fit.
"""

from dataclasses import replace

import numpy as np

from complementarity.arrays import Floats, Integers, as_one_number
from complementarity.forecasts import GROUPING_ROLES, Forecasts
from complementarity.inference.dependence import main_role
from complementarity.labels import Labels


def in_order(table: Forecasts) -> tuple[Forecasts, Floats]:
    """A complete table's distinct rows, cluster by cluster, and the weight of each, with a mean of 1."""
    random, role = np.random.default_rng(0), main_role(table.labels)
    key = sort_key(table, random)
    (rows, key), repeats = _sorted(key), np.ones(len(key))
    if role is None:
        rows = random.permutation(rows)
    elif not (is_new := np.diff(key, prepend=-np.inf) > 0).all():
        starts = np.flatnonzero(is_new)  # equal rows in one cluster are one piece of evidence
        rows, repeats = rows[starts], np.diff(starts, append=len(rows)).astype(float)
    taken = table.without("item", "topic", "forecaster", "by").take(rows)
    repeats = repeats if taken.weight is None else repeats * taken.weight
    return taken if role is None else _renumbered(taken, role), repeats / repeats.mean()


def sort_key(table: Forecasts, random: np.random.Generator) -> Floats:
    """A number for each row that depends only on what it holds, and rounds to the rank of its cluster."""
    role = main_role(table.labels)
    key = _contents(table, role)
    if role is not None:
        key = _cluster_ranks(table.labels[role], key, random, role == "time") + np.arctan(key) / 4
    return key


def _sorted(key: Floats) -> tuple[Integers, Floats]:
    """The rows in order, and their keys. A radix sort of the leading bits leaves only short runs to sort."""
    leading = (key - key.min()) * ((2**16 - 1) / (np.ptp(key) or 1.0))
    rows = np.argsort(leading.astype(np.uint16), kind="stable")
    within = np.argsort(key := key[rows], kind="stable")
    return rows[within], key[within]


def _contents(table: Forecasts, main: str | None) -> Floats:
    """A number for each row, the same only for equal rows, and in any units."""
    columns = [table.truth]
    for values in (*table.inputs.values(), *([] if table.weight is None else [table.weight])):
        columns.append(as_one_number(values))
    for role in ("cluster", "cluster_2", *GROUPING_ROLES):
        if role in table.labels and role != main:
            labels = table.labels[role]
            ranks = np.argsort(np.argsort(labels.names.astype(str)))
            columns.append(labels.by_row(ranks, -1.0))
    key = np.zeros(len(table))
    for place, column in enumerate(columns):
        if np.isnan(mean := column.mean()):  # an AI with gaps, which count as its usual forecast
            mean = np.nansum(column) / (np.count_nonzero(~np.isnan(column)) or 1)
            column = np.nan_to_num(column, nan=mean)
        centred = column - mean
        # Powers of a transcendental number, so that rounded values cannot cancel.
        centred *= (np.pi / 3) ** place / (np.sqrt(np.einsum("i,i->", centred, centred) / len(key)) or 1.0)
        key += centred
    return key


def _cluster_ranks(
    labels: Labels, contents: Floats, random: np.random.Generator, keep_order: bool
) -> Integers:
    """Each row's cluster, in an order that is random but for periods."""
    if keep_order:
        return labels.codes
    ranks = np.empty(len(labels), dtype=np.intp)
    fingerprints = np.bincount(labels.codes, np.sqrt(contents * contents + 1) + contents / np.e)
    ranks[np.argsort(fingerprints)] = random.permutation(len(labels))
    return ranks[labels.codes]


def _renumbered(table: Forecasts, role: str) -> Forecasts:
    """With the clusters numbered in the order in which they now stand."""
    labels = table.labels[role]
    is_first = np.diff(labels.codes, prepend=-1) != 0
    renumbered = Labels(np.cumsum(is_first) - 1, labels.names[labels.codes[is_first]])
    return replace(table, labels={**table.labels, role: renumbered})
