"""What a rule gained over today's way in each row, and what it might have gained or lost."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.forecasts import Forecasts, is_missing
from complementarity.outcomes.discrete import Discrete
from complementarity.rules.rule import Rule


@dataclass(frozen=True, eq=False)
class Stakes:
    """A value for each row. `best` is NaN where there is nothing to compare, and `gain` also with no outcome.
    All are times the sampling weight.

    Attributes:
        gain: Today's loss less the rule's.
        loss: Today's loss.
        best: The gain if the rule is exactly right.
        null_variance: The variance of a gain that is 0 on average, from the outcomes on either side.
        is_bounded: Whether those are all the outcomes there are, or just typical ones.
    """

    gain: Floats
    loss: Floats
    best: Floats
    null_variance: Floats
    is_bounded: bool


def stakes_of(rule: Rule, table: Forecasts, forecast: Floats, scales: Floats, usual_error: float) -> Stakes:
    """In the rule's own loss. An amount is in units of `scales`, in which today's errs by `usual_error`."""
    outcome, truth = rule.outcome, table.truth
    today = rule.current_forecast(table)
    if isinstance(outcome, Discrete):
        adverse, favourable = outcome.extremes(today, forecast)
        right = favourable
    else:
        truth, today, forecast = ((each.T / scales).T for each in (truth, today, forecast))
        right, middle = outcome.point(forecast), outcome.point(today + forecast) / 2
        adverse, favourable = middle - usual_error, middle + usual_error

    def gain_if(happened: Floats) -> Floats:
        return outcome.gain(happened, today, forecast)

    known, truth = np.where(np.isnan(truth), np.nan, 1.0), np.nan_to_num(truth)
    best = np.where(is_missing(today - forecast), np.nan, gain_if(right))
    variance = np.maximum(-gain_if(favourable) * gain_if(adverse), 0)
    weights = table.weights
    gain, loss = (each * known * weights for each in (gain_if(truth), outcome.loss(truth, today)))
    return Stakes(gain, loss, best * weights, variance * weights**2, not outcome.power)
