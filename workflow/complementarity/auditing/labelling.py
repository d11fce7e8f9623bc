"""How often each forecast of classes names the wrong one, on held-out rows."""

from dataclasses import dataclass

import numpy as np

from complementarity.auditing.comparison import RULE, TAIL, Scored
from complementarity.inference.intervals import Interval, mean_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.losses import wrong_label


@dataclass(frozen=True)
class ClassErrors:
    """The share of wrong labels, by forecast, among the rows whose true class is `name`."""

    name: str
    rows: int
    errors: dict[str, float]


@dataclass(frozen=True)
class Labelling:
    """`errors` is the share of wrong labels by forecast, and `fall` is today's less the rule's."""

    errors: dict[str, Interval]
    fall: Interval
    by_class: list[ClassErrors]


def labelling(scored: Scored, changes_labels: bool) -> Labelling | None:
    """None unless the outcome is a class. Where the rule keeps today's labels, its refits do not count."""
    table = scored.table
    if (choice := scored.outcome.labels) is None or not len(scored):
        return None
    labels = {name: choice.act(each) for name, each in scored.only("human", "ai", RULE).forecasts.items()}
    labels[RULE] = labels[RULE if changes_labels else scored.baseline]
    wrong = {name: wrong_label(table.truth, each) for name, each in labels.items()}
    truth = table.truth.astype(int)
    sums = {name: np.bincount(truth, values) for name, values in wrong.items()}
    return Labelling(
        {
            name: proportion_interval(values, np.ones(len(table)), scored.dependence, TAIL)
            for name, values in wrong.items()
        },
        mean_interval(wrong[scored.baseline] - wrong[RULE], scored.dependence, TAIL),
        [
            ClassErrors(table.classes[k], rows, {name: float(each[k] / rows) for name, each in sums.items()})
            for k, rows in enumerate(np.bincount(truth).tolist())
            if rows
        ],
    )
