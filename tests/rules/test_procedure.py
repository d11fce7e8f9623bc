"""Many AIs or none, every row of a large table, units and levels, totals, and the best guess."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm
from signals import seeds
from sklearn.linear_model import LinearRegression

from complementarity import audit, fit_classifier, fit_rule
from complementarity.inference.step_down import step_down


def mse(forecast, truth):
    return np.mean((forecast - truth) ** 2)


def labellers(seed, rows, accuracies):
    random = np.random.default_rng(seed)
    truth = random.integers(6, size=rows)
    said = [np.where(random.random(rows) < each, truth, random.integers(6, size=rows)) for each in accuracies]
    return truth, said[0], pd.DataFrame(said[1:]).T.add_prefix("ai_")


def test_classes_combine_several_ais_as_bayes_rule_does():
    accuracies = np.array([0.7, 0.8, 0.6, 0.6, 0.5])
    rule, (truth, human, ais) = (
        fit_classifier(*labellers(0, 1500, accuracies)),
        labellers(1, 8000, accuracies),
    )
    odds = np.log1p(6 * accuracies / (1 - accuracies))
    bayes = np.einsum("j,ijk->ik", odds, np.eye(6)[np.column_stack([human, ais])]).argmax(axis=1)
    assert np.mean(rule.predict(human, ais) != truth) == approx(np.mean(bayes != truth), abs=0.005)
    assert (rule.predict(human, dict(ais.items())) == rule.predict(human, ais.iloc[:, ::-1])).all()


@pytest.mark.parametrize("seed", range(3))
def test_naming_more_ais_keeps_a_clear_gain(seed):
    accuracies = [0.7, 0.95, *[0.3] * 4, *[0.0] * 8]
    (truth, human, ais), new = labellers(seed, 300, accuracies), labellers(9, 4000, accuracies)
    one = fit_classifier(truth, human, ais["ai_0"]).predict(new[1], new[2]["ai_0"])
    many = fit_classifier(truth, human, ais).predict(*new[1:])
    assert np.mean(many != new[0]) <= np.mean(one != new[0]) + 0.01 < 0.08


def test_the_step_down_level_is_sidaks_for_independent_tests_and_alpha_for_equal_ones():
    asked = []
    tests = [lambda level: asked.append(level) or False] * 5
    step_down(tests, np.eye(5), 0.05)
    step_down(tests, np.ones((5, 5)), 0.05)
    assert [asked[0], asked[-1]] == approx([1 - 0.95 ** (1 / 5), 0.05], rel=0.1)
    assert step_down([lambda level, z=z: norm.sf(z) < level for z in (5, 1.8, 0)], np.eye(3), 0.1) == [
        True,
        True,
        False,
    ]


def test_with_no_ai_the_people_are_recalibrated():
    human, error = np.random.default_rng(0).normal(size=(2, 400))
    rule = fit_rule(human + error, 2 * human + 3)
    assert (rule.recommendation, rule.ai_weight) == ("recalibrate", 0)
    assert rule.predict([3.0, 5.0]) == approx([0, 1], abs=0.2)


def test_a_useless_ai_serves_no_row_in_either_interface():
    human, error, noise = np.random.default_rng(0).normal(size=(3, 500))
    table = pd.DataFrame({"truth": human + error, "human": human, "ai": human + noise})
    for rule in (fit_rule(**table), audit(table).rule):
        np.testing.assert_array_equal(rule.predict([np.nan, 1.0], [2.0, 2.0]), [np.nan, 1.0])


def test_every_row_counts_in_a_large_table_of_many_segments():
    def draw(seed):
        truth, slip, noise = np.random.default_rng(seed).normal(size=(3, 150_000))
        return truth, truth + slip + bias[segment], truth + noise

    segment, bias = np.arange(150_000) % 500, np.random.default_rng(0).normal(size=500)
    past, (truth, human, ai) = draw(1), draw(2)
    means = pd.DataFrame(past).T.groupby(segment).transform("mean").to_numpy()
    line = LinearRegression().fit(np.transpose(past[1:]) - means[:, 1:], past[0] - means[:, 0])
    peer = line.predict(np.c_[human, ai] - means[:, 1:]) + means[:, 0]
    rule = fit_rule(*past, segment=segment)
    assert mse(rule.predict(human, ai, segment=segment), truth) < 1.005 * mse(peer, truth)


@settings(max_examples=15)
@given(
    seeds,
    st.sampled_from([1e-6, 30.0]),
    st.sampled_from([0, 1e9]),
    st.sampled_from(["squared", "absolute"]),
)
def test_unit_and_level_change_nothing_on_new_rows_beyond_the_old(seed, unit, level, loss):
    """The first table lies under 1 throughout."""
    random = np.random.default_rng(seed)
    truth = random.uniform(0.5, 0.7, 300)
    table, new = (
        truth + random.normal(size=(3, 300)) * [[0], [0.03], [0.03]],
        np.array([[1.4, 0.6], [2.0, 0.5]]),
    )
    # At a level of 10⁹, rounding can move a row to another fold.
    tolerance = 1e-2 if level == 1e9 else 1e-5
    expected, level = fit_rule(*table, loss=loss).predict(*new), level * unit
    moved = fit_rule(*table * unit + level, loss=loss).predict(*new * unit + level)
    assert (moved - level) / unit == approx(expected, abs=tolerance) and expected[0] > 1


@pytest.mark.parametrize("seed", range(3))
def test_intermittent_demand_adds_up(seed):
    random = np.random.default_rng(seed)
    series, time = np.divmod(np.arange(4000), 40)
    rate = random.lognormal(-1, 0.9, 100)[series]
    demand, planner = random.poisson(rate), random.poisson(1.2 * rate)
    rule = fit_rule(demand, planner, rate * random.lognormal(0, 0.3, 4000), time=time, series=series)
    forecast = rule.predict(random.poisson(1.2 * rate), rate * random.lognormal(0, 0.3, 4000), series=series)
    assert forecast.sum() == approx(rate.sum(), abs=3 * rate.sum() ** 0.5)


def test_one_more_series_does_not_lose_a_gain_that_differs_between_them():
    random = np.random.default_rng(0)
    series, time = np.divmod(np.arange(12 * 300), 300)
    truth, slip, noise = random.normal(size=(3, len(series)))
    human, ai = truth * 5 + slip, truth * 5 + noise * np.where(series % 4, 6, 0.3)
    gains = []
    for count in range(8, 13):
        rows = series < count
        gains.append(
            fit_rule(
                5 * truth[rows], human[rows], ai[rows], time=time[rows], series=series[rows]
            ).gain.share.estimate
        )
    assert min(gains) > 0.15


def test_the_best_guess_takes_a_gain_that_twelve_rows_cannot_show():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000)) * [[3], [1], [1]]
    human, ai = truth + slip, truth + noise
    errors = {"best_guess": [], "certified": [], "ols": []}
    for start in range(0, 1200, 12):
        for method, found in errors.items():
            rule = fit_rule(*(each[start : start + 12] for each in (truth, human, ai)), method=method)
            found.append(mse(rule.predict(human, ai), truth))
    assert np.mean(errors["best_guess"]) < min(np.mean(errors["ols"]), 0.7 * np.mean(errors["certified"]))
