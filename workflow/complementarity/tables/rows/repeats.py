"""Signs that rows repeat an item, and so would be taken for more evidence than they are."""

import re
from functools import cache

import numpy as np
import pandas as pd

from complementarity.errors import Question
from complementarity.forecasts import Forecasts
from complementarity.tables.cells import LETTER, central, clashes, first_known, fits, mostly, spellings
from complementarity.tables.layout import Layout
from complementarity.tables.names import key


def check_rows_are_items(layout: Layout, table: Forecasts, unused: pd.DataFrame) -> None:
    """Where nothing groups a table's rows, they must not look like repeats."""
    item = table.labels.get("item")
    if table.classes or not table.ai or (layout.series and item):
        return
    # The AI with the most distinct forecasts is the best fingerprint of an item.
    best = max(map(central, table.ai.values()), key=lambda values: len(np.unique(values[:5000])))
    rows = pd.DataFrame({"truth": table.truth, "human": central(table.human), "ai": best}, table.row_numbers)
    known = ~np.isnan(table.truth) & ~np.isnan(best) & (rows.index.is_unique or ~rows.index.duplicated())
    unit = table.labels.get("cluster") or item
    if not known.any() or (unit is not None and np.bincount(unit.codes[known] + 1)[1:].max(initial=0) > 1):
        return
    # Rows with ids of their own are taken at their word, unless another column plainly names the items.
    rows, has_ids = rows[known], bool(layout.item or layout.cluster)
    independent = {"Rows are independent": {"independent": True}}
    ranks = cache(lambda name: np.unique(rows[name], return_inverse=True)[1])
    for name, column in unused.loc[rows.index].items():
        codes, text = spellings(column)
        codes = np.where((text == "").to_numpy(bool)[codes], -1, codes)
        has_ids |= len(text) == len(column) and _is_id(text)
        if len(text) < 10 or clashes(codes, rows["truth"].to_numpy()).any() or len(text) == len(column):
            continue
        # A measure that goes with the outcome, as the days lived do with survival, names no item.
        measure = pd.to_numeric(text.astype(object), errors="coerce").to_numpy(float)
        in_order = first_known(codes, rows["truth"].to_numpy(), len(text))[np.argsort(measure)]
        restates = has_ids or _fixes(ranks("truth"), codes) or _one_way(np.diff(in_order))
        if _fixes(codes, ranks("truth")) and (_fixes(codes, ranks("ai")) or not restates):
            raise Question(
                f"Rows that share a value of {name!r} share their outcome, so they seem to repeat an item.",
                {"They do": {"cluster": name}, **independent},
            )
    if has_ids:
        return
    outcome, ai = ranks("truth"), ranks("ai")
    _, pair, counts = np.unique(ai * (outcome.max() + 1) + outcome, return_inverse=True, return_counts=True)
    # With k people an item, every count is a multiple of k. Luck does that about once in a thousand, though
    # a designed table of yes/no answers may well have four round counts.
    in_multiples = len(counts) > 4 and (len(counts) - 1) * np.log10(np.gcd.reduce(counts)) >= 3
    # Sorting by a forecast makes runs too.
    is_sorted = _is_sorted(rows["human"].to_numpy(), outcome) or _is_sorted(ai, outcome)
    in_runs = not is_sorted and _come_in_runs(outcome, pair, counts)
    if in_multiples or in_runs or _ties_agree(ai, outcome) or _ties_agree(outcome, ai):
        raise Question(
            f"Row {rows.duplicated(['truth', 'ai']).idxmax()} and others repeat an earlier row's outcome and "
            "AI forecast, so they seem to repeat an item.",
            {"A column identifies the item": {"cluster": ...}, **independent},
        )


def _is_id(text: pd.Series) -> bool:
    """Text, or numbers under such a name: not a mere count of the rows, as pandas and R write."""
    named = re.search(r"(\b|_)(id|no|nr|number|code|key)$", key(text.name))
    return bool(named or mostly(fits(text.head(100), f"{LETTER}.*|.*{LETTER}{{2}}.*")))


def _fixes(codes: np.ndarray, values: np.ndarray) -> bool:
    """Whether many codes repeat, always with one value, far beyond luck."""
    chance_of_differing = 1 - ((np.bincount(values + 1) / len(values)) ** 2).sum()
    distinct = codes.max() + 1
    repeats = (codes >= 0).sum() - distinct
    return (
        distinct >= 10
        and repeats * chance_of_differing >= 8
        and not clashes(codes, values.astype(float)).any()
    )


def _ties_agree(ranks: np.ndarray, other: np.ndarray) -> bool:
    """Whether rows of equal rank agree on `other` far more often than rows of adjacent ranks.

    Rounded values tie by chance, and then equal and adjacent ones agree about equally often.
    """
    kinds = other.max() + 1
    pairs, count = np.unique(ranks * kinds + other, return_counts=True)
    level = pairs // kinds
    neighbour = np.searchsorted(pairs, pairs + kinds).clip(max=len(pairs) - 1)
    above = count[neighbour] * (pairs[neighbour] == pairs + kinds)  # rows with this value, one level up
    size = np.bincount(level, count)
    tied = np.flatnonzero(size[:-1] > 1)
    differ_within = 1 - np.bincount(level, count * (count - 1.0))[tied] / (size[tied] * (size[tied] - 1))
    differ_across = 1 - np.bincount(level, count * above)[tied] / (size[tied] * size[tied + 1])
    excess = differ_across - differ_within
    return bool(
        differ_within.sum() < differ_across.sum() / 2 and excess.sum() > 2.5 * np.sqrt(excess @ excess)
    )


def _come_in_runs(outcome: np.ndarray, pair: np.ndarray, counts: np.ndarray) -> bool:
    """Whether a row that keeps the last one's outcome keeps its AI forecast too, far beyond chance."""
    chance = (counts[pair] - 1) / np.maximum(np.bincount(outcome)[outcome] - 1, 1)
    chance = chance[:-1][np.diff(outcome) == 0]
    excess = (np.diff(pair) == 0).sum() - chance.sum()
    return bool(excess > max(0.4 * (1 - chance).sum(), 5 * np.sqrt(chance.sum() + 1)))


def _is_sorted(forecast: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether the rows are in order of a forecast, or of the outcome and then a forecast."""
    steps, outcome_steps = np.diff(forecast), np.diff(outcome)
    return _one_way(steps[outcome_steps == 0] if _one_way(outcome_steps) else steps)


def _one_way(steps: np.ndarray) -> bool:
    return not ((steps > 0).any() and (steps < 0).any())
