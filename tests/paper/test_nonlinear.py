import numpy as np
import pytest
from pytest import approx

from complementarity import fit_nonlinear_rule, fit_rule
from replication.simulation.curvature import draw


def mse(forecast, truth):
    return np.mean((forecast - truth) ** 2)


def test_it_finds_known_curves_and_their_weight():
    random = np.random.default_rng(0)
    human, (residual, error) = random.uniform(-2, 2, 30_000), random.normal(size=(2, 30_000))
    rule = fit_nonlinear_rule(np.sin(2 * human) + 0.4 * residual + error, human, human**2 + residual)
    grid = np.linspace(-1.9, 1.9, 20)
    assert rule.calibrated(grid) == approx(np.sin(2 * grid), abs=0.12)
    assert rule.predict(grid, grid**2) == approx(rule.calibrated(grid), abs=0.4 * 0.12)
    assert rule.ai_weight == approx(0.4, abs=0.02)


@pytest.mark.parametrize("curvature", [0.0, 0.75, 1.5])
def test_propositions_3_10_and_3_11(curvature):
    random = np.random.default_rng(0)
    train, (truth, human, ai) = draw(random, 20_000, curvature), draw(random, 20_000, curvature)
    rule = fit_nonlinear_rule(*train, sensitivity=1.0)
    alone = mse(rule.calibrated(human), truth)
    assert np.cov((rule.predict(human, ai) - rule.calibrated(human)) / rule.ai_weight, truth)[0, 1] >= alone
    assert mse(rule.predict(human, ai), truth) < alone


def test_it_beats_the_linear_rule_on_a_bent_signal():
    random = np.random.default_rng(0)
    train, (truth, human, ai) = draw(random, 500, 1.5), draw(random, 20_000, 1.5)
    assert mse(fit_nonlinear_rule(*train).predict(human, ai), truth) < 0.7 * mse(
        fit_rule(*train, method="linear").predict(human, ai), truth
    )


def test_a_useless_ai_is_rarely_used():
    random, fits = np.random.default_rng(0), 500
    samples = (random.normal(size=(3, 60)) for _ in range(fits))
    used = [fit_nonlinear_rule(np.tanh(h) + e, h, np.tanh(h) + r).ai_weight != 0 for h, r, e in samples]
    assert np.mean(used) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / fits)
