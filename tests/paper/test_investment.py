"""Section 3.1, against SciPy's normal distribution and a search over β."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm
from signals import covariance_of, matrices, seeds

from complementarity.paper.guarantees import UncertaintySet
from complementarity.paper.investment import Posterior, overrule, utility


def posterior_of(sigma, seed=0):
    margin, residual = np.random.default_rng(seed).normal(size=(2, 400))
    spread = np.sqrt(sigma.human_mse)
    return Posterior(
        margin * spread, residual * sigma.residual_variance**0.5, sigma.human_mse, sigma.residual_variance
    )


@given(matrices)
def test_the_chance_of_success_is_the_conditional_gaussians(matrix):
    sigma, signals, threshold = covariance_of(matrix), np.array([0.7, -0.4]), 0.2
    weights = np.linalg.solve(matrix[1:, 1:], matrix[0, 1:])
    expected = norm.sf(threshold, weights @ signals, np.sqrt(matrix[0, 0] - weights @ matrix[0, 1:]))
    residual = signals[1] - sigma.ai_slope * signals[0]
    posterior = Posterior(signals[0] - threshold, residual, sigma.human_mse, sigma.residual_variance)
    assert norm.cdf(posterior.z(sigma.beta)) == approx(expected)


@given(matrices, st.floats(0.05, 0.95), st.floats(0, 1))
def test_the_joint_policy_never_loses_in_the_uncertainty_set(
    matrix, cost, caution
):  # Propositions 3.8 and 3.9
    sigma = covariance_of(matrix)
    beliefs = UncertaintySet(sigma, sigma.truth_ai, sigma.conditional_covariance + caution * abs(sigma.kappa))
    assume(beliefs.guarantees_a_gain)
    posterior, hurdle = posterior_of(sigma), norm.ppf(cost)
    low, high = posterior.paper_envelope(beliefs.residual_weight)
    alone = posterior.z(0.0) >= hurdle
    joint = overrule(alone, low, high, hurdle)
    for beta in np.linspace(
        beliefs.residual_weight, 0.999 * np.sqrt(sigma.human_mse / sigma.residual_variance), 9
    ):
        if beta >= beliefs.residual_weight:
            z = posterior.z(beta)
            assert (low <= z + 1e-9).all() and (z <= high + 1e-9).all()
            assert (utility(joint, norm.cdf(z), cost) >= utility(alone, norm.cdf(z), cost) - 1e-9).all()


@given(matrices, seeds)
def test_the_exact_envelope_is_what_a_search_finds(matrix, seed):
    sigma = covariance_of(matrix)
    ends = np.sort(np.random.default_rng(seed).uniform(-0.95, 0.95, 2)) * np.sqrt(
        sigma.human_mse / sigma.residual_variance
    )
    posterior = posterior_of(sigma, seed)
    searched = posterior.z(np.linspace(*ends, 1001)[:, None])
    low, high = posterior.exact_envelope(*ends)
    assert low == approx(searched.min(axis=0), abs=1e-3)
    assert high == approx(searched.max(axis=0), abs=1e-3)
