"""Quantiles: the loss, the fit and the promises."""

import numpy as np
import pytest
import scoringrules
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import mean_pinball_loss

from complementarity import InputError, fit_rule
from complementarity.outcomes.quantiles import Quantiles

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
OUTCOME = Quantiles(levels=tuple(LEVELS))


def two_views(seed, rows, levels=LEVELS):
    """Each side sees one of two normal parts of the outcome, and states its true quantiles given that."""
    first, second, noise = np.random.default_rng(seed).normal(size=(3, rows))
    spread = np.sqrt(2) * stats.norm.ppf(levels)
    return first + second + noise, np.add.outer(first, spread), np.add.outer(second, spread), first + second


def test_the_loss_is_that_of_scikit_learn_and_half_the_weighted_interval_score():
    truth, human, *_ = two_views(0, 50)
    loss = OUTCOME.loss(truth, human)
    each = [mean_pinball_loss(truth, human[:, k], alpha=level) for k, level in enumerate(LEVELS)]
    assert loss.mean() == pytest.approx(np.mean(each))
    assert 2 * loss == pytest.approx(scoringrules.crps_quantile(truth, human, LEVELS))
    intervals = scoringrules.interval_score(truth, human[:, :2], human[:, :2:-1], 2 * LEVELS[:2])
    assert 2 * loss == pytest.approx((np.abs(truth - human[:, 2]) / 2 + intervals @ LEVELS[:2]) / 2.5)


def test_the_gradient_is_that_of_the_loss():
    truth, human, ai, _ = two_views(1, 50)
    slope = (OUTCOME.loss(truth, human + 1e-7 * ai) - OUTCOME.loss(truth, human)) / 1e-7
    assert (OUTCOME.gradient(truth, human) * ai).sum(axis=1) == pytest.approx(slope, abs=1e-5)


@pytest.mark.parametrize("allowance", [0, 0.1])
def test_the_worst_case_is_the_largest_excess_over_all_outcomes(allowance):
    _, before, after, _ = two_views(2, 30)
    after = after * np.linspace(0.2, 2, 30)[:, None]
    excess = [
        OUTCOME.loss(np.full(30, truth), after) - (1 + allowance) * OUTCOME.loss(np.full(30, truth), before)
        for truth in np.linspace(-20, 20, 4001)
    ]
    assert OUTCOME.worst_case(before, after, allowance) == pytest.approx(np.max(excess, axis=0), abs=0.01)


@pytest.mark.parametrize("level", [0.05, 0.5, 0.9, 0.99])
def test_one_level_is_fitted_as_well_as_by_quantile_regression(level):
    truth, human, ai, _ = two_views(3, 4000, 0.5)
    rule = fit_rule(truth, human, ai, quantile=level, method="best_guess")
    reference = sm.QuantReg(truth, sm.add_constant(np.column_stack([human, ai]))).fit(level).predict()
    ours = rule.predict(human, ai)
    assert ours.shape == truth.shape
    best = mean_pinball_loss(truth, reference, alpha=level)
    assert mean_pinball_loss(truth, ours, alpha=level) == pytest.approx(best, rel=0.02)
    assert np.mean(truth <= ours) == pytest.approx(level, abs=0.3 * min(level, 1 - level))


@pytest.mark.parametrize("points", ["neither", "human", "ai", "both"])
def test_many_levels_reach_the_true_quantiles(points):
    truth, human, ai, mean = two_views(4, 4000)
    human, ai = (
        each[:, 2] if points in (side, "both") else each for side, each in (("human", human), ("ai", ai))
    )
    rule = fit_rule(truth, human, ai, quantile=LEVELS)
    assert rule.recommendation == "combine"
    assert np.abs(rule.predict(human, ai) - np.add.outer(mean, stats.norm.ppf(LEVELS))).mean() < 0.08


def test_a_point_among_amounts_of_all_sizes_gets_a_skewed_range():
    random = np.random.default_rng(5)
    median = random.lognormal(5, 1.5, 5000)
    rule = fit_rule(median * random.lognormal(0, 0.5, 5000), median, quantile=LEVELS)
    expected = np.outer([10, 3000], stats.lognorm(0.5).ppf(LEVELS))
    assert rule.predict([10, 3000]) == pytest.approx(expected, rel=0.06)


def test_several_ais_and_a_segments_bias():
    truth, human, ai, _ = two_views(6, 4000)
    segment = np.arange(4000) % 2
    ais = {"useful": ai, "noise": two_views(7, 4000)[1]}
    rule = fit_rule(truth + 2 * segment, human, ais, quantile=LEVELS, segment=segment)
    assert list(rule.weights) == ["useful"]
    covered = (truth + 2 * segment)[:, None] <= rule.predict(human, ais, segment=segment)
    for each in (0, 1):
        assert covered[segment == each].mean(axis=0) == pytest.approx(LEVELS, abs=0.035)


@pytest.mark.parametrize("seed", range(4))
def test_quantiles_never_cross_nor_fall_below_zero(seed):
    random = np.random.default_rng(seed)
    rate = random.lognormal(1, 1, (600, 1))
    human, ai = (stats.poisson(rate * random.lognormal(0, 0.5, (600, 1))).ppf(LEVELS) for _ in range(2))
    method = ["certified", "best_guess"][seed % 2]
    rule = fit_rule(random.poisson(rate[:, 0]), human, ai, quantile=LEVELS, method=method)
    human, ai = random.uniform(0, 300, (2, 200, 5)) * (random.random((2, 200, 1)) < 0.9)
    human[:20], ai[20:40] = np.nan, np.nan
    found = rule.predict(human, ai)
    assert rule.recommendation == "combine"
    assert (np.diff(found) >= 0).all() and (found >= 0).all()


@pytest.mark.parametrize("levels", [0.99, 0.9, LEVELS])
def test_true_quantiles_are_left_alone_and_a_useless_ai_is_not_used(levels):
    changed = used = 0
    for seed in range(30):
        truth, human, *_ = two_views(seed, 150, levels)
        ai = (human.T + np.random.default_rng([seed, 1]).normal(size=150)).T
        changed += fit_rule(truth, human, ai, quantile=levels).recommendation != "no change"
        used += bool(fit_rule(truth, human - 2, ai, quantile=levels).ai_weight)
    assert max(changed, used) <= stats.binom(30, 0.05).ppf(0.99)


@pytest.mark.parametrize("levels", [90, [0.9, 0.1], [0, 0.5]])
def test_levels_must_rise_between_0_and_1(levels):
    with pytest.raises(InputError, match="rising levels"):
        fit_rule([1, 2, 3], [1, 2, 3], quantile=levels)
