"""How often each forecast of classes names the wrong one, on held-out rows."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.auditing.comparison import RULE, TAIL, Scored, at_most_all
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval, ratio_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.losses import wrong_label


@dataclass(frozen=True)
class ClassErrors:
    """The share of wrong labels, by forecast, among the rows whose true class is `name`."""

    name: str
    rows: int
    errors: dict[str, float]


@dataclass(frozen=True)
class Agreement:
    """Of grades with the true ones: Cohen's (1968) weighted kappa, and the shares too low and too high."""

    quadratic_kappa: Interval
    linear_kappa: Interval
    under: Interval
    over: Interval


@dataclass(frozen=True)
class Labelling:
    """`errors` is the share of wrong labels by forecast, and `fall` is today's less the rule's."""

    errors: dict[str, Interval]
    fall: Interval
    by_class: list[ClassErrors]
    agreement: dict[str, Agreement]  # only for grades


def labelling(scored: Scored, changes_labels: bool) -> Labelling | None:
    """None unless the outcome is a class. Where the rule keeps today's labels, its refits do not count."""
    table = scored.table
    if (choice := scored.outcome.labels) is None or not len(scored):
        return None
    labels = {name: choice.act(each) for name, each in scored.only("human", "ai", RULE).forecasts.items()}
    labels[RULE] = labels[RULE if changes_labels else scored.baseline]
    wrong = {name: wrong_label(table.truth, each) for name, each in labels.items()}
    truth = table.truth.astype(int)
    weights, dependence = table.weights, scored.dependence
    rows, totals = np.bincount(truth).tolist(), np.bincount(truth, weights)
    sums = {name: np.bincount(truth, weights * values) for name, values in wrong.items()}
    return Labelling(
        {name: proportion_interval(values, weights, dependence, TAIL) for name, values in wrong.items()},
        mean_interval(wrong[scored.baseline] - wrong[RULE], dependence, TAIL, weights),
        [
            ClassErrors(
                table.classes[k], rows[k], {name: float(each[k] / totals[k]) for name, each in sums.items()}
            )
            for k in np.flatnonzero(rows)
        ],
        {
            name: _agreement(each, truth, weights, dependence)
            for name, each in labels.items()
            if table.is_ordinal
        },
    )


def _agreement(grades: Floats, truth: Integers, weights: Floats, dependence: Dependence) -> Agreement:
    """`grades` has a column for each, as a choice has."""
    places = np.arange(grades.shape[1])
    steps = places - places[:, None]  # from each true grade to each given one
    true_shares, given_shares = (
        np.bincount(truth, weights, len(places)) / weights.sum(),
        weights @ grades / weights.sum(),
    )

    def mean_of(values: Floats) -> Floats:
        return np.einsum("ik,ik->i", values[truth], grades)

    def kappa(distances: Floats) -> Interval:
        # The distance by chance, as the mean of a value for each row, so that the delta method applies.
        by_chance = (
            (distances @ given_shares)[truth]
            + grades @ (true_shares @ distances)
            - true_shares @ distances @ given_shares
        )
        return at_most_all(
            ratio_interval(weights * (by_chance - mean_of(distances)), weights * by_chance, dependence, TAIL)
        )

    under, over = (
        proportion_interval(mean_of(side.astype(float)), weights, dependence, TAIL)
        for side in (steps < 0, steps > 0)
    )
    return Agreement(kappa(np.square(steps)), kappa(np.abs(steps)), under, over)
