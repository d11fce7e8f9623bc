"""Section 3's results for the mean squared error, against closed forms and plain linear algebra."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from signals import covariance_of, matrices

from complementarity.paper.covariance import Covariance
from complementarity.paper.guarantees import UncertaintySet


def loss(matrix, human, ai):
    weights = np.array([-1, human, ai])
    return weights @ matrix @ weights


def given_truth(matrix):
    return matrix[1:, 1:] - np.outer(matrix[0, 1:], matrix[0, 1:]) / matrix[0, 0]


def members(matrix):
    """Valid matrices that differ from this one only by a larger Cov(θ, A)."""
    for extra in np.linspace(0, np.sqrt(matrix[0, 0] * matrix[2, 2]), 30):
        member = matrix.copy()
        member[0, 2] = member[2, 0] = matrix[0, 2] + extra
        if np.linalg.eigvalsh(member)[0] > 0:
            yield member


@given(*[st.floats(0.2, 3)] * 3, st.floats(-0.9, 0.9))
def test_closed_forms_of_the_synthetic_model(truth_sd, human_sd, ai_sd, rho):
    sigma = Covariance.of_noisy_signals(truth_sd, human_sd, ai_sd, rho)
    total = truth_sd**2 + human_sd**2
    assert sigma.human_mse == approx(truth_sd**2 * human_sd**2 / total)
    assert sigma.kappa == approx(truth_sd**2 * (human_sd**2 - rho * human_sd * ai_sd) / total, abs=1e-12)
    assert sigma.error_correlation == approx(rho, abs=1e-9)
    assert sigma.conditional_correlation == approx(rho, abs=1e-9)


def test_kappa_turns_positive_at_rho_times_the_ai_noise():
    kappa = Covariance.of_noisy_signals(1.0, np.array([1.19, 1.2, 1.21]), 1.5, 0.8).kappa
    assert kappa[0] < 0 < kappa[2]
    assert kappa[1] == approx(0, abs=1e-12)


@given(matrices)
def test_beta_is_the_regression_coefficient_and_gains_unless_zero(matrix):  # Proposition 3.7
    sigma = covariance_of(matrix)
    best = np.linalg.solve(matrix[1:, 1:], matrix[0, 1:])
    assert sigma.beta == approx(best[1])
    assert sigma.gain(sigma.beta) == approx(loss(matrix, 1, 0) - loss(matrix, *best), abs=1e-9)
    assert sigma.gain(sigma.beta) > 0
    assert sigma.gain(2 * sigma.beta) == approx(0, abs=1e-9)


@given(matrices, st.floats(0, 1))
def test_the_papers_rule_gains_its_closed_form(matrix, s):
    sigma = covariance_of(matrix)
    weight = s * sigma.kappa / sigma.ai
    assert sigma.raw_gain(weight) == approx(loss(matrix, 1, 0) - loss(matrix, 1, weight), abs=1e-9)
    assert sigma.raw_gain(weight) == approx((2 * s - s**2) * sigma.kappa**2 / sigma.ai, abs=1e-9)


@given(matrices)
def test_lemma_a2_is_an_identity(matrix):
    sigma, conditional = covariance_of(matrix), given_truth(matrix)
    assert sigma.conditional_covariance == approx(conditional[0, 1], abs=1e-9)
    assert sigma.human_noise_share == approx(conditional[0, 0] / matrix[1, 1])
    assert sigma.kappa == approx(
        matrix[0, 2] * conditional[0, 0] / matrix[1, 1] - conditional[0, 1], abs=1e-9
    )


@given(matrices)
def test_negatively_correlated_errors_guarantee_a_gain(matrix):  # Proposition 3.4 and Lemma 3.5
    assume(matrix[0, 2] > 0 and given_truth(matrix)[0, 1] <= 0)
    beliefs = UncertaintySet(covariance_of(matrix), delta=matrix[0, 2])
    assert beliefs.guarantees_a_gain
    for member in members(matrix):
        assert covariance_of(member).beta >= beliefs.residual_weight > 0
        assert loss(member, 1, beliefs.raw_weight) < loss(member, 1, 0)


@given(matrices)
def test_proposition_3_6_is_exact(matrix):
    beliefs = UncertaintySet(covariance_of(matrix), matrix[0, 2], given_truth(matrix)[0, 1])
    if beliefs.guarantees_a_gain:
        gains = [loss(member, 1, 0) - loss(member, 1, beliefs.raw_weight) for member in members(matrix)]
        assert min(gains) == approx(beliefs.guaranteed_gain, abs=1e-9)
    else:
        assert beliefs.guaranteed_gain == 0
        assert all(loss(matrix, 1, weight) > loss(matrix, 1, 0) for weight in np.geomspace(1e-4, 10, 20))


@pytest.mark.parametrize(("human_sd", "holds"), [(1.201, True), (1.199, False)])
def test_proposition_3_6_fails_just_past_its_threshold(human_sd, holds):
    sigma = Covariance.of_noisy_signals(1.0, human_sd, 1.5, 0.8)
    assert UncertaintySet(sigma, sigma.truth_ai, sigma.conditional_covariance).guarantees_a_gain == holds
    assert (sigma.raw_gain(1e-6) > 0) == holds
