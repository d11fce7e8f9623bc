"""How much each row should count: the size of its errors, its series' scale, and whether it is wild."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, dot, spaced
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.labels import Labels
from complementarity.models.features import quantiles
from complementarity.tuning import TAILLESS_FACTOR, TAILLESS_KURTOSIS

# Amounts are "of all sizes" when the largest quarter is this many times the smallest, and the errors grow at
# least as this power of the amount. Counts grow as the power 0.5, and percentage errors as 1.
SIZE_RATIO = 3.0
LEAST_POWER = 0.3
# An outcome is wild when every forecast missed it by this many times the other rows' root mean square error.
# Only a few can be: more than that are the errors that the forecasts really make.
WILD_MISS = 15.0
FEW_WILD = 5
WINSORISED_AT = 5.0  # times the 90th percentile: for a Gaussian, 8 σ


@dataclass(frozen=True)
class Growth:
    """Errors in proportion to (amount + offset) ** power."""

    power: float
    offset: float
    smallest: float  # a lower forecast may itself be the error, so it is not taken to be more precise

    def units(self, amounts: Floats) -> Floats:
        return (np.maximum(amounts, self.smallest) / self.offset + 1) ** self.power


def growth_of_errors(truth: Floats, forecast: Floats) -> Growth | None:
    """None unless these are amounts of very different sizes, whose errors grow with them."""
    if min(truth.min(), forecast.min()) < 0 or not forecast.any() or len(truth) < 8:
        return None
    offset = float(quantiles(forecast[forecast > 0], [0.02])[0]) / 2
    truth, forecast = truth[spaced(len(truth))], forecast[spaced(len(truth))]
    ranked = np.argsort(forecast, kind="stable")
    quarters = [ranked[: len(ranked) // 4], ranked[-(len(ranked) // 4) :]]
    small, large = (quantiles(forecast[rows], [0.5])[0] + offset for rows in quarters)
    least, most = (quantiles(np.abs(truth - forecast)[rows], [0.75])[0] for rows in quarters)
    if large < SIZE_RATIO * small or most <= least * (large / small) ** LEAST_POWER:
        return None
    power = min(float(np.log(most / least) / np.log(large / small)), 1.0) if least else 1.0
    return Growth(power, offset, float(quantiles(forecast, [0.1])[0]))


def series_scales(errors: Floats, counts: Floats, series: Labels) -> Floats:
    """For each row, its series' mean absolute error, shrunk towards the others' by empirical Bayes.

    A series with no error takes the smallest of the others'.
    """
    scales = np.bincount(series.codes, counts * errors) / np.bincount(series.codes, counts)
    logs = np.log(np.maximum(scales, scales[scales > 0].min() if scales.any() else 1.0))
    noise = (np.pi / 2 - 1) / np.bincount(series.codes)  # the variance of such a log, for Gaussian errors
    spread = max(logs.var() - noise.mean(), 0.0)
    return np.exp(logs.mean() + (logs - logs.mean()) * spread / (spread + noise))[series.codes]


def wild_limit(misses: Floats, errors: Floats, table: Forecasts) -> float:
    """The miss beyond which an outcome is wild. `misses` are the nearest forecast's, and `errors` today's."""
    clusters = table.labels.get("cluster")
    worst = misses if clusters is None else Dependence(len(clusters), clusters.codes).largest(misses)
    few = max(min(FEW_WILD, len(worst) // 20), len(worst) // 1000)
    ordinary = np.partition(worst, -few - 1)[-few - 1]
    if worst.max() <= 2 * ordinary:
        return np.inf
    limit = WILD_MISS * np.sqrt(np.mean(np.square(errors[misses <= ordinary])))
    return float(limit) if 0 < limit > 2 * ordinary else np.inf


def usual_size(errors: Floats) -> float:
    """The root mean square, with wild errors winsorised; and more, if the errors have shown no tails."""
    sizes = np.abs(errors)
    sizes = np.minimum(sizes, WINSORISED_AT * quantiles(sizes, [0.9])[0] or np.inf)
    factor = np.interp(kurtosis(sizes), [1, TAILLESS_KURTOSIS], [TAILLESS_FACTOR, 1])
    return float(factor * np.sqrt(dot(sizes, sizes) / len(sizes)))


def kurtosis(errors: Floats) -> float:
    """About 0. It is 3 for a Gaussian, and 1 for errors that are all of one size."""
    squares = np.square(errors)
    if not (total := squares.sum()):
        return 1.0
    squares /= total
    return dot(squares, squares) * len(squares)
