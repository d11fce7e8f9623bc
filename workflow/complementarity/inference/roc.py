"""The ROC curve and the area under it, with intervals that allow for both readers and cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.inference.dependence import Dependence, Widening
from complementarity.inference.intervals import Interval

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Estimate(Interval):
    standard_error: float
    degrees_of_freedom: float

    @property
    def p_value(self) -> float:
        """Two-sided, against 0."""
        if not self.standard_error:
            return float("nan")
        return float(2 * stdtr(self.degrees_of_freedom, -abs(self.estimate) / self.standard_error))


@dataclass(frozen=True, eq=False)
class Areas:
    """Each reader's area under the curve, and how far it falls if each row is left out (the jackknife)."""

    readers: Sequence[Integers]
    values: Floats
    falls: Floats

    def __sub__(self, other: "Areas") -> "Areas":
        return Areas(self.readers, self.values - other.values, self.falls - other.falls)

    def mean(self, dependence: Dependence, alpha: float) -> Estimate:
        """By Obuchowski and Rockette's (1995) method, with Hillis's (2007) degrees of freedom. Each bound
        fails with a chance of about `alpha`. Readers need not share their cases."""
        count, cases = len(self.readers), dependence.count
        total = float(np.square(dependence.sum(self.falls)).sum())
        if count == 1:
            widenings = [Widening(1.0, max(cases - 1, 1)), *dependence.widenings(self.falls)]
            widest = max(widenings, key=lambda each: each.critical(alpha))
            variance, freedom = widest.factor * total * (cases - 1) / cases, widest.degrees_of_freedom
        else:
            codes = np.arange(cases) if dependence.codes is None else dependence.codes
            own = sum(
                np.square(np.bincount(np.unique(codes[rows], return_inverse=True)[1], self.falls[rows])).sum()
                for rows in self.readers
            )
            shared = max(total - own, 0.0) * (cases - 1) / cases / (count * (count - 1))
            between = float(self.values.var(ddof=1)) / count
            variance = between + shared
            freedom = (count - 1) * (variance / between) ** 2 if between > 1e-20 else cases - 1
        estimate, error = float(self.values.mean()), float(np.sqrt(variance))
        reach = -float(stdtrit(freedom, alpha)) * error
        return Estimate(estimate, estimate - reach, estimate + reach, error, float(freedom))


def roc(
    scores: Floats, positive: Booleans, weights: Floats, readers: Sequence[Integers]
) -> tuple[Areas, Floats]:
    """The empirical areas, and the readers' mean sensitivity at each of `FALSE_POSITIVE_RATES`.

    `readers` holds each one's rows, among which are two of each outcome at least. A tie counts for half.

    >>> areas, _ = roc(np.array([1.0, 2, 2, 3]), np.arange(4) > 1, np.ones(4), [np.arange(4)])
    >>> areas.values.tolist()
    [0.875]
    """
    values, falls, curves = [], np.zeros(len(scores)), []
    for rows in readers:
        (_, ranks), is_yes, weight = (
            np.unique(-scores[rows], return_inverse=True),
            positive[rows],
            weights[rows],
        )
        shares = weight / np.where(is_yes, weight[is_yes].sum(), weight[~is_yes].sum())
        hits, alarms = (
            np.append(0, np.bincount(ranks, shares * side).cumsum()) for side in (is_yes, ~is_yes)
        )
        # A row's placement is the share of the other outcome's rows that it is rightly ordered with.
        placements = (
            np.where(is_yes, 2 - alarms[ranks] - alarms[ranks + 1], hits[ranks] + hits[ranks + 1]) / 2
        )
        values.append(float((shares * placements)[is_yes].sum()))
        falls[rows] = shares / (1 - shares) * (placements - values[-1])
        curves.append(np.interp(FALSE_POSITIVE_RATES, alarms, hits))
    return Areas(readers, np.array(values), falls), np.mean(curves, axis=0)
