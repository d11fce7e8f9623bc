"""The online peers, against river, pandas and the weights that are best in hindsight."""

import numpy as np
import pandas as pd
import pytest
from river import base, ensemble

from complementarity import Forecasts
from complementarity.outcomes.quantity import Quantity
from replication.atlas.online import boa, ewa, ml_poly, moving_bias


def series(periods, horizon=1):
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, periods))
    return Forecasts.of(
        truth, truth + 2 * slip, truth + noise, time=range(periods), horizon=[horizon] * periods
    )


class Expert(base.Regressor):
    def __init__(self, name):
        self.name = name

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.name]


def test_exponential_weights_are_rivers():
    table = series(31)
    scale = np.abs(table.truth - table.human)[:11].mean()
    model, expected = ensemble.EWARegressor([Expert(0), Expert(1)]), []
    for *forecasts, truth in np.column_stack([table.human, table.only_ai, table.truth]) / scale:
        expected.append(scale * model.predict_one(forecasts))
        model.learn_one(forecasts, truth)
    assert ewa(table, Quantity())[1:] == pytest.approx(expected[1:])  # river's first weights add up to 2


def test_the_moving_bias_sees_only_the_errors_that_were_known():
    table = series(30, horizon=3)
    averages = pd.Series([0, *(table.truth - table.human)]).ewm(alpha=0.15, adjust=False).mean()
    assert moving_bias(table, Quantity()) == pytest.approx(table.human + np.append([0, 0], averages[:-3]))


@pytest.mark.parametrize("mixture", [ml_poly, boa])
def test_a_mixture_comes_near_the_best_fixed_weights(mixture):
    table = series(2000)
    best = 0.2 * table.human + 0.8 * table.only_ai  # by the inverse of each one's variance
    errors = (np.square(each - table.truth).mean() for each in (mixture(table, Quantity()), best))
    assert next(errors) == pytest.approx(next(errors), rel=0.03)
