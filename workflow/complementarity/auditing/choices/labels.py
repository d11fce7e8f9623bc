"""How often each forecast of classes names the wrong one, on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.auditing.answer.answer import Fact
from complementarity.auditing.comparison import RULE, TAIL, Scored, at_most_all
from complementarity.display.rendering import percents, printable
from complementarity.errors import option
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval, ratio_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.losses import wrong_label

PLAINLY_WORSE = 0.1  # as a rise in the share of a class that is labelled wrongly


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

    def facts(self, today: str) -> Iterator[Fact]:
        """Fewer wrong labels in all can hide a class that is given up. Small classes need a larger rise."""
        rises = {each.name: each.errors[RULE] - each.errors[today] for each in self.by_class}
        worse = [each for each in self.by_class if rises[each.name] > max(PLAINLY_WORSE, 2 / each.rows**0.5)]
        if worse:
            worst = max(worse, key=lambda each: rises[each.name])
            yield Fact(
                "warning",
                f"Not every class gains. Of the {worst.rows:,} cases of '{printable(worst.name)}', "
                f"the share labelled wrongly rises from {percents(worst.errors[today], worst.errors[RULE])}. "
                f"If that matters, state what each mistake costs with {option('costs')}.",
            )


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
    by_class = [
        ClassErrors(table.classes[k], rows[k], {name: float(sums[name][k] / totals[k]) for name in sums})
        for k in np.flatnonzero(rows)
    ]
    grades = labels if table.is_ordinal else {}
    return Labelling(
        {name: proportion_interval(values, weights, dependence, TAIL) for name, values in wrong.items()},
        mean_interval(wrong[scored.baseline] - wrong[RULE], dependence, TAIL, weights),
        by_class,
        {name: _agreement(each, truth, weights, dependence) for name, each in grades.items()},
    )


def _agreement(grades: Floats, truth: Integers, weights: Floats, dependence: Dependence) -> Agreement:
    """`grades` has a column for each, as a choice has."""
    places = np.arange(grades.shape[1])
    steps = places - places[:, None]  # from each true grade to each given one
    true_shares = np.bincount(truth, weights, len(places)) / weights.sum()
    given_shares = weights @ grades / weights.sum()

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
