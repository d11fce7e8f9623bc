"""Conformal intervals: their coverage, their scale, and what they may learn from."""

from dataclasses import replace

import numpy as np
import pytest
from mapie.regression import SplitConformalRegressor
from sklearn.dummy import DummyRegressor

from complementarity import Forecasts, InputError
from complementarity.conformal.spread import Spread


def coverage(spread, table, level=0.8):
    low, high = spread.bounds(table, table.human, level)
    return (low <= table.truth) & (table.truth <= high)


def panel(seed, periods, noise=lambda time: 1.0):
    """Twelve series of very different sizes. Errors grow with size, horizon, and every second series."""
    time, series, horizon = (each.ravel() for each in np.meshgrid(periods, range(12), [1, 3]))
    random = np.random.default_rng(seed)
    forecast = 2.0**series * random.lognormal(0, 0.5, len(time))
    error = 0.03 * horizon * (1 + series % 2) * noise(time) * random.normal(size=len(time))
    return Forecasts.of(forecast * (1 + error), forecast, time=time, series=series, horizon=horizon)


HISTORY = panel(0, range(100))
SPREAD = Spread.of(HISTORY, HISTORY.human)


def test_with_nothing_to_scale_by_it_is_mapies_split_conformal():
    truth, rows = np.random.default_rng(0).gumbel(size=149) - 0.5, np.zeros((149, 1))
    model = DummyRegressor(strategy="constant", constant=0.0).fit(rows, truth)
    mapie = SplitConformalRegressor(model, 0.8, "absolute")
    mapie._conformity_score.sym = False
    expected = mapie.conformalize(rows, truth).predict_interval(rows[:1])[1].ravel()
    table = Forecasts.of(truth, rows[:, 0])
    found = Spread.of(table, table.human).bounds(table, table.human, 0.8)
    assert np.array(found)[:, 0] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("rows", [9, 30, 400])
def test_small_samples_and_small_groups_keep_their_coverage(rows):
    random, held = np.random.default_rng(rows), []
    for _ in range(200):
        forecast, segment = random.lognormal(0, 1, rows + 100), random.integers(rows // 3, size=rows + 100)
        truth = forecast * (1 + (1 + segment % 3) * random.standard_t(3, rows + 100))
        table = Forecasts.of(truth, forecast, segment=segment)
        seen, new = table.take(np.arange(rows)), table.take(np.arange(rows, rows + 100))
        held.append(coverage(Spread.of(seen, seen.human), new).mean())
    assert 0.775 < np.mean(held) < 0.84


def test_each_series_horizon_and_size_is_covered():
    later = panel(1, range(100, 500))
    held = coverage(replace(SPREAD, timeline=None), later)
    is_large = later.human > 2.0 ** later.labels["series"].codes
    for groups in (later.labels["series"].codes, later.labels["horizon"].codes, is_large.astype(int)):
        assert np.bincount(groups, held) / np.bincount(groups) == pytest.approx(0.8, abs=0.08)


def test_sampling_weights_count():
    errors = np.random.default_rng(2).normal(size=4000) * np.repeat([1, 5], 2000)
    table = Forecasts.of(errors, np.zeros(4000), weight=np.repeat([9, 1], 2000))
    held = coverage(Spread.of(table, table.human), table)
    assert np.average(held, weights=table.weight) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("times", [4, 0.25])
def test_it_follows_a_change_in_the_errors(times):
    later = panel(3, range(100, 300), lambda time: times)
    assert abs(coverage(replace(SPREAD, timeline=None), later).mean() - 0.8) > 0.15
    assert coverage(SPREAD, later)[later.labels["time"].codes >= 100].mean() == pytest.approx(0.8, abs=0.03)


def test_no_outcome_from_after_a_forecast_was_made_is_used():
    later = panel(4, range(100, 130))
    time, lead = later.labels["time"].codes, 1 + 2 * later.labels["horizon"].codes
    changed = replace(later, truth=np.where(time >= 15, 9 * later.truth, later.truth))
    before, after = (np.array(SPREAD.bounds(each, each.human, 0.8)) for each in (later, changed))
    np.testing.assert_array_equal((before != after).any(axis=0), time - lead >= 15)


def test_neither_order_nor_later_rows_nor_the_audits_own_change_an_interval():
    whole = panel(5, range(90, 130))
    time = whole.labels["time"].codes
    rows = np.random.default_rng(0).permutation(np.flatnonzero((time >= 10) & (time < 30)))
    part = whole.take(rows)
    expected = np.array(SPREAD.bounds(whole, whole.human, 0.9))[:, rows]
    np.testing.assert_allclose(SPREAD.bounds(part, part.human, 0.9), expected)


def test_forecasts_with_no_error_get_no_width():
    table = Forecasts.of(np.arange(40), np.arange(40), time=range(40), series=np.arange(40) % 2)
    seen, new = table.take(np.arange(20)), table.take(np.arange(20, 40))
    np.testing.assert_array_equal(Spread.of(seen, seen.human).bounds(new, new.human, 0.8), [new.human] * 2)


@pytest.mark.parametrize(("level", "message"), [(80, "between 0 and 1"), (0.999, "at most 0.99,")])
def test_a_level_that_cannot_be_given_is_refused(level, message):
    with pytest.raises(InputError, match=message):
        SPREAD.bounds(HISTORY, HISTORY.human, level)
