"""Features from tallies of how forecasts of classes have erred.

A tally turns many counts into one feature, so the number of coefficients does not grow with the classes.
Each takes a weight for each row.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from complementarity.arrays import Floats, Integers, row_max
from complementarity.labels import Labels
from complementarity.models.column_expressions import ByColumn, Confusion
from complementarity.models.expressions import ByLabel, Expression, label_texts
from complementarity.models.regression import Term
from complementarity.models.sample import Sample

# Rows that are added to a tally: to each class, to each wrong cell of a confusion matrix, and to each label.
CLASS_PRIOR, CELL_PRIOR, LABEL_PRIOR = 10.0, 1.0, 20.0


def out_of_fold(
    sums: Callable[[slice, Floats], ArrayLike],
    feature: Callable[[Floats], Expression],
    sample: Sample,
    penalty: float,
) -> Term:
    """`sums` adds up some rows with their weights, and `feature` turns such totals into an expression."""
    stretches = [slice(start, stop) for start, stop in pairwise(sample.folds.edges)]
    totals = np.array([sums(rows, sample.counts[rows]) for rows in stretches])
    by_fold = [feature(each) for each in np.tensordot(sample.folds.kept, totals, 1)]
    return Term(feature(totals.sum(axis=0)), penalty, by_fold=by_fold)


def base_rates(truth: Integers, count: int, sample: Sample, penalty: float) -> Term:
    return out_of_fold(
        lambda rows, weights: np.bincount(truth[rows], weights, count),
        lambda happened: ByColumn(tuple(np.log(happened + CLASS_PRIOR).tolist())),
        sample,
        penalty,
    )


def bias(truth: Integers, chances: Floats, sample: Sample, penalty: float) -> Term:
    """How much more often each class happens than it is forecast."""

    def sums(rows: slice, weights: Floats) -> Floats:
        return np.array([np.bincount(truth[rows], weights, chances.shape[1]), weights @ chances[rows]])

    def feature(totals: Floats) -> Expression:
        return ByColumn(tuple(np.log((totals[0] + CLASS_PRIOR) / (totals[1] + CLASS_PRIOR)).tolist()))

    return out_of_fold(sums, feature, sample, penalty)


def confusion(signal: Expression, truth: Integers, chances: Floats, sample: Sample, penalty: float) -> Term:
    """ln P(said | true), less what it would be if all classes were alike, towards which it is shrunk."""
    count = chances.shape[1]
    places, cells = pd.factorize(chances.argmax(axis=1) * count + truth, sort=True)
    said, true = np.divmod(cells, count)

    def feature(seen: Floats) -> Expression:
        accuracy = (seen @ (said == true) + 1) / (seen.sum() + 2)
        # The expected count in a wrong cell falls with the classes, and its prior falls in step beyond ten.
        wrong = CELL_PRIOR * min(9 / (count - 1), 1)
        right = wrong * (count - 1) * accuracy / (1 - accuracy)
        values = np.log1p(seen / np.where(said == true, right, wrong))
        common = -np.log1p(np.bincount(true, seen, count) * accuracy / right)
        listed = zip(said.tolist(), true.tolist(), values.tolist(), strict=True)
        return Confusion(signal, tuple(listed), tuple(common.tolist()))

    return out_of_fold(
        lambda rows, weights: np.bincount(places[rows], weights, len(cells)), feature, sample, penalty
    )


def skill(
    signal: Expression, truth: Integers, chances: Floats, role: str, sample: Sample, penalty: float
) -> Term:
    """For each label, the shrunken excess of right answers over what the stated confidence leads to."""
    labels: Labels = sample.table.labels[role]
    surplus, names = (chances.argmax(axis=1) == truth) - row_max(chances), label_texts(labels)

    def sums(rows: slice, weights: Floats) -> Floats:
        groups = labels.codes[rows] + 1
        return np.array(
            [np.bincount(groups, each, len(labels) + 1) for each in (weights * surplus[rows], weights)]
        )

    def feature(totals: Floats) -> Expression:
        excess, rows = totals
        excess = excess - rows * excess.sum() / (rows.sum() or 1.0)
        on_logit_scale = 4 * excess / (rows + LABEL_PRIOR)
        return ByLabel(role, dict(zip(names, on_logit_scale[1:].tolist(), strict=True)), signal)

    return out_of_fold(sums, feature, sample, penalty)
