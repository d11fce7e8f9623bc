import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx
from scipy.stats import norm
from signals import covariance_of, matrices

from complementarity import InputError, decision_from_beliefs, rule_from_beliefs


def exact_sample(matrix):
    """Rows whose covariance is exactly `matrix`, around a mean that is not zero."""
    normals = np.random.default_rng(0).normal(size=(500, 3))
    white = np.linalg.qr(normals - normals.mean(axis=0))[0] * np.sqrt(500)
    return (white @ np.linalg.cholesky(matrix).T + 5).T


@given(matrices)
def test_a_tight_belief_in_any_form_recovers_beta(matrix):
    sigma, (truth, human, ai) = covariance_of(matrix), exact_sample(matrix)
    assume(sigma.beta > 0)
    for belief in (
        {"delta": sigma.truth_ai},
        {"gamma": sigma.conditional_covariance},
        {"delta": sigma.truth_ai / np.sqrt(sigma.truth * sigma.ai), "scale": "correlation"},
    ):
        rule = rule_from_beliefs(truth, 3 * human, 3 * human, ai, **belief)
        assert rule.ai_weight == approx(sigma.beta, rel=1e-5)
        assert rule.gain_bounds[0] == approx(sigma.gain(sigma.beta), rel=1e-5)


@given(matrices)
def test_a_true_belief_never_harms(matrix):
    sigma, (truth, human, ai) = covariance_of(matrix), exact_sample(matrix)
    belief = {"gamma": min(sigma.conditional_correlation + 0.05, 1), "scale": "correlation"}
    rule = rule_from_beliefs(truth, human, human, ai, **belief)
    assert sigma.gain(rule.ai_weight) >= rule.gain_bounds[0] - 1e-9 >= -1e-9
    policy = decision_from_beliefs(truth, human, human, ai, threshold=5, cost=0.4, **belief)
    mean = human + sigma.beta * (ai - np.polyval(np.polyfit(human, ai, 1), human))
    chance = norm.sf(5, mean, np.sqrt(sigma.human_mse - sigma.gain(sigma.beta)))
    assert ((policy.decide(human, ai) - policy.decide_alone(human)) * (chance - 0.4) >= 0).all()


NOISY = np.array([[1, 1, 1], [1, 2, 1], [1, 1, 2.0]])


def test_uncorrelated_errors_mean_the_same_on_both_scales_and_a_weak_belief_gives_the_human():
    truth, human, ai = exact_sample(NOISY)
    for scale in ("covariance", "correlation"):
        assert rule_from_beliefs(truth, human, human, ai, gamma=0, scale=scale).ai_weight == approx(
            1 / 3, abs=1e-4
        )
    weak = rule_from_beliefs(truth, human, human, ai, delta=0.2)
    assert weak.ai_weight == 0 and "guarantee no gain" in weak.reason


@pytest.mark.parametrize(
    "belief",
    [
        {"delta": 1.4},
        {"gamma": -0.5},
        {"delta": 0.99, "scale": "correlation"},
        {"gamma": -2, "scale": "correlation"},
    ],
)
def test_impossible_beliefs_say_so(belief):
    truth, human, ai = exact_sample(NOISY)
    with pytest.raises(InputError, match="No covariance matrix"):
        rule_from_beliefs(truth, human, human, ai, **belief)
