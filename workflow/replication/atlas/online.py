"""Online methods that a user could run on series. Each learns an outcome when the adaptive rule does.

The three mixtures weigh the people's and one AI's forecasts, separately in each series.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from complementarity.adaptive.schedule import Timeline
from complementarity.arrays import Floats, Integers
from complementarity.forecasts import Forecasts
from complementarity.outcomes.outcome import Outcome

BIAS_RATE = 0.15
EWA_RATE = 0.5  # the default of river's EWARegressor
TINY = 1e-300


def ml_poly(table: Forecasts, outcome: Outcome) -> Floats:
    """Gaillard, Stoltz and van Erven (2014), on the loss's gradient. A weight is an expert's positive regret
    over B² plus its sum of squared regrets, where B is the largest regret so far."""
    mixture = _Mixture(table, outcome)
    total, squares, largest = np.zeros((3, mixture.count, 2))

    def weights() -> Floats:
        bound = largest.max(axis=1, keepdims=True)
        return np.maximum(total, 0) / (bound**2 + squares + TINY) + TINY

    def learn(rows: Integers, said: Floats) -> None:
        regret = mixture.regrets(rows, said)
        total[:], squares[:], largest[:] = (
            total + regret,
            squares + regret**2,
            np.maximum(largest, abs(regret)),
        )

    return mixture.run(weights, learn)


def boa(table: Forecasts, outcome: Outcome) -> Floats:
    """Bernstein online aggregation (Wintenberger 2017), on the loss's gradient."""
    mixture = _Mixture(table, outcome)
    total, squares, largest = np.zeros((3, mixture.count, 2))

    def rates() -> Floats:
        return 1 / np.maximum(np.maximum(2 * largest, np.sqrt(squares / np.log(2))), 1e-12)

    def learn(rows: Integers, said: Floats) -> None:
        regret = mixture.regrets(rows, said)
        squares[:], largest[:] = squares + regret**2, np.maximum(largest, abs(regret))
        total[:] += regret - rates() * regret**2

    return mixture.run(lambda: softmax(np.log(rates()) + rates() * total, axis=1), learn)


def ewa(table: Forecasts, outcome: Outcome) -> Floats:
    """Exponential weights, as in river's `EWARegressor`. Its rate suits errors of about 1, so each series is
    divided by the people's mean error in the first third of its rows."""
    mixture, time = _Mixture(table, outcome), table.labels["time"].codes
    early, misses = np.flatnonzero(time <= np.quantile(time, 1 / 3)), abs(table.truth - table.human)
    sums, counts = mixture.sums(early, np.column_stack([misses[early], np.ones(len(early))])).T
    scale = np.divide(sums, counts, out=np.ones(mixture.count), where=sums > 0)[mixture.series]
    losses = np.column_stack([outcome.loss(table.truth / scale, each / scale) for each in mixture.experts.T])
    total = np.zeros((mixture.count, 2))

    def learn(rows: Integers, _: Floats) -> None:
        total[:] += mixture.sums(rows, losses[rows])

    return mixture.run(lambda: softmax(-EWA_RATE * total, axis=1), learn)


def moving_bias(table: Forecasts, _: Outcome) -> Floats:
    """The people's forecast plus a moving average of its errors, by series and horizon."""
    cell = np.unique(_codes(table, "series") * len(table) + _codes(table, "horizon"), return_inverse=True)[1]
    bias, errors = np.zeros(cell.max() + 1), table.truth - table.human

    def learn(rows: Integers, _: Floats) -> None:
        sums, counts = (np.bincount(cell[rows], each, len(bias)) for each in (errors[rows], None))
        bias[:] += BIAS_RATE * (sums - counts * bias) / np.maximum(counts, 1)

    return _in_order(table, lambda rows: table.human[rows] + bias[cell[rows]], learn)


class _Mixture:
    def __init__(self, table: Forecasts, outcome: Outcome) -> None:
        self.table, self.outcome, self.experts = table, outcome, np.column_stack([table.human, table.only_ai])
        self.series = _codes(table, "series")
        self.count = self.series.max() + 1

    def sums(self, rows: Integers, values: Floats) -> Floats:
        return np.column_stack([np.bincount(self.series[rows], each, self.count) for each in values.T])

    def regrets(self, rows: Integers, said: Floats) -> Floats:
        slope = self.outcome.gradient(self.table.truth[rows], said)
        return self.sums(rows, slope[:, None] * (said[:, None] - self.experts[rows]))

    def run(self, weights: Callable[[], Floats], learn: Callable[[Integers, Floats], None]) -> Floats:
        def forecast(rows: Integers) -> Floats:
            return np.average(self.experts[rows], axis=1, weights=weights()[self.series[rows]])

        return _in_order(self.table, forecast, learn)


def _in_order(
    table: Forecasts, forecast: Callable[[Integers], Floats], learn: Callable[[Integers, Floats], None]
) -> Floats:
    schedule, said = Timeline.of(table).schedule(table), np.empty(len(table))
    for resolved, new in schedule.steps(np.ones(len(table), dtype=bool)):
        learn(resolved, said[resolved])
        said[new] = forecast(new)
    return said


def _codes(table: Forecasts, role: str) -> Integers:
    return table.labels[role].codes if role in table.labels else np.zeros(len(table), dtype=np.intp)


ONLINE: dict[str, Callable[[Forecasts, Outcome], Floats]] = {
    "ml_poly": ml_poly,
    "boa": boa,
    "ewa": ewa,
    "moving_bias": moving_bias,
}
