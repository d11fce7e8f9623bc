import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from pytest import approx
from scipy import stats
from scipy.signal import lfilter
from signals import seeds
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups, cov_hac

from complementarity import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.folds import WARM_UP, Folds
from complementarity.inference.intervals import mean_interval
from complementarity.inference.long_run import long_run_variance, product_factor
from complementarity.inference.unseen import Exposure


def dependence(rows, **labels):
    return Dependence.of(Forecasts.of(*np.zeros((3, rows)), **labels))


def autoregression(seed, correlation, shape):
    return lfilter([1], [1, -correlation], np.random.default_rng(seed).normal(size=shape))


@given(seeds)
def test_a_clustered_interval_is_that_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    values, cluster = random.normal(size=200), random.integers(25, size=200)
    fit = sm.OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)
    interval = mean_interval(values, dependence(200, cluster=cluster), 0.025)
    assert [interval.low, interval.high] == approx(fit.conf_int()[0].tolist())


def test_two_way_clustering_matches_statsmodels_in_either_order():
    random = np.random.default_rng(0)
    first, second = random.integers(150, size=6000), random.integers(200, size=6000)
    values = random.normal(size=150)[first] + random.normal(size=200)[second] + random.normal(size=6000)
    variance = cov_cluster_2groups(sm.OLS(values, np.ones(6000)).fit(), first, second)[0].item()
    for ways in ([first, second], np.c_[second, first]):
        interval = mean_interval(values, dependence(6000, cluster=ways), 0.025)
        assert interval.high - interval.estimate == approx(1.96 * variance**0.5, rel=0.02)


def test_bounds_that_allow_for_five_people_cover_other_people():
    random, missed = np.random.default_rng(0), 0
    person = np.arange(1000) % 5
    rows = dependence(1000, cluster=np.arange(1000) // 5, person=person)
    for _ in range(400):
        missed += (
            mean_interval(0.3 * random.normal(size=5)[person] + random.normal(size=1000), rows, 0.05).low > 0
        )
    assert missed <= stats.binom.isf(0.01, 400, 0.05)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_the_long_run_variance_matches_the_closed_form_and_statsmodels(correlation):
    series = autoregression(0, correlation, (40, 5000))
    ours = np.mean([long_run_variance(each)[0] for each in series])
    newey_west = [5000 * cov_hac(sm.OLS(each, np.ones(5000)).fit(), nlags=150).item() for each in series]
    assert ours == approx(1 / (1 - correlation) ** 2, rel=0.06)
    assert ours == approx(np.mean(newey_west), rel=0.1)


def test_the_products_factor_is_bartletts():
    factors = [product_factor(*autoregression(seed, 0.8, (2, 4000))) for seed in range(20)]
    assert np.mean(factors) == approx((1 + 0.64) / (1 - 0.64), rel=0.08)


def test_folds_in_time_leave_a_gap_as_long_as_the_horizon():
    periods = dependence(100, time=np.arange(100), horizon=np.arange(100) % 4 + 1)
    folds = Folds.of(periods, periods.gap(np.zeros(100)))
    assert (folds.held_out[5], folds.excluded[5]) == (slice(50, 60), slice(46, 64))
    assert folds.kept[5] @ np.diff(folds.edges) == 100 - 18
    assert {rows.stop for rows in Folds.of(periods, forward=True).excluded[WARM_UP:]} == {100}


def test_the_allowance_for_unseen_errors_is_the_exact_binomial_bound():
    """With no failure in n, a rate of 1 in 100 is ruled out at 5% from n = 299."""
    passes = [
        Exposure.of(np.ones(n), np.full(n, 99.0), Dependence(n)).is_outweighed(0.05) for n in (298, 299)
    ]
    assert passes == [False, True] == [stats.binom.pmf(0, n, 0.01) < 0.05 for n in (298, 299)]
