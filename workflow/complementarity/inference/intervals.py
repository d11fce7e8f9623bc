"""Cluster-robust confidence intervals for a mean and for a ratio of sums."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, dot
from complementarity.inference.dependence import Dependence, Widening


@dataclass(frozen=True)
class Interval:
    """An estimate and its bounds, which are infinite where the rows cannot give any."""

    estimate: float
    low: float
    high: float

    def times(self, factor: float) -> "Interval":
        """`factor` is positive."""
        return Interval(self.estimate * factor, self.low * factor, self.high * factor)


def ratio_interval(numerator: Floats, denominator: Floats, dependence: Dependence, alpha: float) -> Interval:
    """Σ numerator / Σ denominator, by the delta method. Each bound fails with a chance of about `alpha`.

    >>> ratio_interval(np.arange(10.0), np.ones(10), Dependence(10), 0.025).low  # doctest: +ELLIPSIS
    2.334...
    """
    total, count = float(denominator.sum()), dependence.count
    estimate = float(numerator.sum()) / total if total else 0.0
    if count < 2 or not total:
        return Interval(estimate, -np.inf, np.inf)
    deviations = numerator - estimate * denominator
    widenings = [Widening(count / (count - 1), count - 1), *dependence.widenings(deviations)]
    sums = dependence.sum(deviations)
    reach = max(each.critical(alpha) for each in widenings) * dot(sums, sums) ** 0.5 / abs(total)
    return Interval(estimate, estimate - reach, estimate + reach)


def mean_interval(
    values: Floats, dependence: Dependence, alpha: float, weights: Floats | None = None
) -> Interval:
    """The weighted mean of a value for each row. Each bound fails with a chance of about `alpha`."""
    weights = np.ones(len(values)) if weights is None else weights
    return ratio_interval(weights * values, weights, dependence, alpha)
