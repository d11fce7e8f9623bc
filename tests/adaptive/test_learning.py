"""What the adaptive rule gains, beside the best that could be done."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from panels import KINDS, panel, rule_for
from scipy.signal import lfilter

from complementarity import Forecasts
from complementarity.adaptive.memory import Averages
from complementarity.adaptive.schedule import Timeline


def relative_loss(kind, table, audited):
    is_past = table.labels["time"].codes < audited
    rule, future = rule_for(kind, table.take(is_past)), table.take(~is_past)
    after, before = rule.forecast(future), rule.current_forecast(future)
    return rule.outcome.loss(future.truth, after).sum() / rule.outcome.loss(future.truth, before).sum()


def with_errors(errors, **labels):
    """Periods × series of the people's errors, around levels that differ a hundredfold, and no AI."""
    day, series = np.indices(errors.shape).reshape(2, -1)
    size = 100 ** (series / errors.shape[1])
    human = 50 + 10 * np.random.default_rng(1).normal(size=len(day))
    time = np.datetime64("2024-01-01") + day
    return Forecasts.of(size * (human + errors.ravel()), size * human, time=time, series=series, **labels)


@pytest.mark.parametrize("kind", KINDS)
def test_it_takes_the_gain_of_a_better_ai_after_three_periods(kind):
    assert relative_loss(kind, panel(kind, 80, 10, 1), 3) < 0.55


def test_it_comes_near_the_best_forecast_of_errors_that_persist():
    errors = lfilter([0.6], [1, -0.8], np.random.default_rng(0).normal(size=(200, 20)), axis=0)
    left = with_errors(errors[30:] - 0.8 * errors[29:-1]), with_errors(errors[30:])
    best = np.divide(*(np.abs(table.truth - table.human).sum() for table in left))
    assert relative_loss("absolute", with_errors(errors), 30) == pytest.approx(best, abs=0.04)


def test_it_learns_the_days_of_the_week():
    weekend = 2 * (np.arange(200) % 7 >= 5)[:, None] * np.array([1, -1] * 5)
    errors = weekend + np.random.default_rng(0).normal(size=(200, 10))
    best = np.sqrt(2 / np.pi) / np.abs(errors).mean()
    assert 1 - relative_loss("absolute", with_errors(errors), 70) > 0.75 * (1 - best)


@pytest.mark.parametrize("kind", ["absolute", "squared"])
def test_it_loses_little_where_nothing_helps(kind):
    random = np.random.default_rng(0)
    table = with_errors(random.normal(size=(60, 20)))
    table = replace(table, ai={"ai": table.human * (1 + random.normal(size=len(table)) / 30)})
    assert relative_loss(kind, table, 20) < 1.01


def test_each_series_gets_its_own_weights():
    table = panel("absolute", 80, 10, 1)
    is_swapped = table.labels["series"].codes % 2 == 0
    human, ai = (
        np.where(is_swapped, *pair) for pair in [(table.only_ai, table.human), (table.human, table.only_ai)]
    )
    best = np.abs(table.only_ai - table.truth).sum() / np.abs(human - table.truth).sum()
    assert relative_loss("absolute", replace(table, human=human, ai={"ai": ai}), 20) < best + 0.05


def test_a_high_quantile_stays_one():
    table = panel("absolute", 150, 20, 1).as_quantile(0.9)
    is_past = table.labels["time"].codes < 50
    forecasts = rule_for("quantiles", table.take(is_past)).forecast(table.take(~is_past))
    assert np.mean(table.truth[~is_past] <= forecasts[:, 0]) == pytest.approx(0.9, abs=0.03)


def test_under_squared_loss_the_totals_of_intermittent_demand_are_kept():
    random = np.random.default_rng(0)
    week, series = np.indices((100, 1000)).reshape(2, -1)
    rate = np.exp(random.normal(-1, 1, 1000))[series]
    truth = random.poisson(rate / 3) * 3.0
    table = Forecasts.of(truth, rate * random.lognormal(-0.125, 0.5, len(week)), time=week, series=series)
    forecasts = rule_for("squared", table.take(week < 40)).forecast(table.take(week >= 40))
    assert forecasts.sum() == pytest.approx(truth[week >= 40].sum(), rel=0.04)


@pytest.mark.parametrize("kind", ["absolute", "squared"])
def test_the_unit_makes_no_difference(kind):
    table = panel(kind, 30, 4, 2)
    scaled = replace(
        table, truth=table.truth * 2**-30, human=table.human * 2**-30, ai={"ai": table.only_ai * 2**-30}
    )
    assert relative_loss(kind, scaled, 10) == pytest.approx(relative_loss(kind, table, 10))


def test_averages_are_plain_and_then_exponential():
    values, averages = np.random.default_rng(0).normal(size=12), Averages(np.zeros(2))
    for value in values:
        averages.add_rows(np.array([1, 1]), np.array([1.0, 3.0]), x=(value + np.array([3, -1]), 0.25))
    expected = pd.Series([values[:4].mean(), *values[4:]]).ewm(alpha=0.25, adjust=False).mean().iloc[-1]
    assert averages.get("x", np.arange(2)) == pytest.approx([0, expected])


@pytest.mark.parametrize(
    ("history", "later", "expected"),
    [
        (
            pd.date_range("2020-01-31", periods=12, freq="ME"),
            ["2021-01-31", "2021-02-28", "2021-12-31"],
            [1, 2, 12],
        ),
        (pd.bdate_range(end="2024-03-01", periods=30), ["2024-03-04", "2024-03-05"], [1, 2]),
        ([1, 2, 3, 4, 30, 31], [29, 32, 35], [-2, 1, 4]),
    ],
)
def test_later_periods_are_counted_from_the_end_of_the_audit(history, later, expected):
    first, second = (Forecasts.of(*np.ones((2, len(time))), time=time) for time in (history, later))
    assert Timeline.of(first).schedule(second).known.tolist() == expected
