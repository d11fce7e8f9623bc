"""The evidence against closed forms, and its rate of false claims under each kind of null."""

import numpy as np
import pytest
from deployments import shocks
from scipy.integrate import quad
from scipy.stats import halfnorm, multivariate_t

from complementarity.monitoring import shared_shocks
from complementarity.monitoring.sequential import FIRST_START_WEIGHT, Steps, detect_harm, evidence_of_gain
from complementarity.monitoring.shared_shocks import EFFECT_SIZE, SCALE_FREEDOM, bayes_factor

LEVEL = np.log(1 / 0.05)


def by_period(gain, periods):
    return Steps.of(gain, np.arange(periods).repeat(len(gain) // periods))


def test_independent_gains_give_the_normal_mixture():
    gain = np.where(np.random.default_rng(0).random(60) < 0.8, 1.0, -1.0)  # so the variance is the count
    mixture = quad(
        lambda bet: np.exp(bet * gain.sum() - bet**2 * 30) * halfnorm.pdf(bet, 0, EFFECT_SIZE), 0, 5
    )
    found = evidence_of_gain(Steps.of(gain, np.arange(60), overlap=None))[-1]
    assert np.exp(found) == pytest.approx(FIRST_START_WEIGHT * mixture[0])


def test_the_kalman_filters_give_the_likelihood_ratio_of_a_multivariate_t():
    random = np.random.default_rng(1)
    clusters = random.integers(20, 60, 10).astype(float)
    loading, lags = np.sqrt(clusters), np.abs(np.subtract.outer(*[np.arange(10)] * 2))
    scores = 0.8 * loading + random.normal(size=10)

    def likelihood(mean_variance):
        return sum(
            np.exp(prior)
            * multivariate_t(
                shape=(1 - share) * np.eye(10)
                + np.outer(loading, loading) * (share * rho**lags + mean_variance),
                df=SCALE_FREEDOM,
            ).pdf(scores)
            for share, rho, prior in np.hstack(shared_shocks._dependence_prior(clusters[0], 1))
        )

    # The two sides' factors average to the two-sided one.
    both = [np.exp(bayes_factor(sign * scores, clusters, 1, np.zeros(1))[-1]) for sign in (1, -1)]
    assert np.mean(both) == pytest.approx(likelihood(EFFECT_SIZE**2) / likelihood(0))
    assert both[0] > 100 * both[1]


NULLS = {
    "one row a month": lambda random: random.standard_t(3, 24),
    "skewed": lambda random: random.lognormal(0, 1.5, 24 * 20) - np.exp(1.5**2 / 2),
    "shared shocks": lambda random: shocks(random, 24, 200, 0.2) * shocks(random, 24, 200, 0.2),
    "lasting shocks": lambda random: shocks(random, 24, 200, 0.3, 0.8) * shocks(random, 24, 200, 0.3, 0.8),
    "a good year, then no gain": lambda random: random.normal(np.repeat([0.4, 0.0], 1200), 1),
}


@pytest.mark.parametrize("null", NULLS)
def test_false_alarms_are_within_alpha_over_24_looks(null):
    random = np.random.default_rng(2)
    alarms = [detect_harm(by_period(NULLS[null](random), 24)).log_evidence.max() >= LEVEL for _ in range(120)]
    assert np.mean(alarms) <= 0.05


def test_the_detector_restarts_long_before_the_running_mean_turns():
    gain = np.random.default_rng(3).normal(np.repeat([0.5, -0.3], [3600, 1800]), 1)
    found = detect_harm(by_period(gain, 18))
    first = np.argmax(found.log_evidence >= LEVEL)
    assert gain.mean() > 0.2 and first in (13, 14) and found.onset[first] == 12


@pytest.mark.parametrize("overlap", [None, 1, 4])
def test_later_rows_and_units_never_change_earlier_evidence(overlap):
    random = np.random.default_rng(4)
    gain, period = random.standard_t(4, 2000) - 0.2, np.sort(random.integers(0, 320, 2000))
    whole = detect_harm(Steps.of(gain, period, overlap=overlap)).log_evidence
    part = detect_harm(
        Steps.of(1e-9 * gain[period < 251], period[period < 251], overlap=overlap)
    ).log_evidence
    assert 200 < len(part) < len(whole)
    np.testing.assert_allclose(part, whole[: len(part)], atol=1e-8)


def test_copies_of_a_row_in_one_cluster_add_no_evidence():
    gain, period = np.random.default_rng(5).normal(0.3, 1, 240), np.arange(240) // 20
    copied = Steps.of(gain.repeat(7), period.repeat(7), np.arange(240).repeat(7))
    np.testing.assert_allclose(evidence_of_gain(copied), evidence_of_gain(Steps.of(gain, period)))


def test_a_long_wait_for_a_rare_gain_is_no_alarm():
    gain, period = np.full(40, -0.02), np.arange(40)  # it would be 0.98 at an event, which has a chance of 2%
    steps = Steps.of(gain, period, null_variance=np.full(40, 0.02 * 0.98), overlap=None)
    assert detect_harm(steps).log_evidence.max() < 0
