import numpy as np
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from signals import arrays, clustered, seeds

from complementarity import fit_rule
from complementarity.paper.linear import METHODS


@given(seeds, st.floats(-1, 1), st.sampled_from(METHODS))
def test_one_column_is_the_single_rule(seed, beta, method):
    table = clustered(seed, beta=beta)
    truth, human, ai = arrays(table)
    single = fit_rule(truth, human, ai, table["cluster"], method)
    joint = fit_rule(truth, human, ai[:, None], table["cluster"], method)
    assert joint.predict(human, ai[:, None]) == approx(single.predict(human, ai), abs=1e-6)
    assert joint.gain_bounds == approx(single.gain_bounds, abs=1e-6)


def test_independent_ais_add_up_and_a_copy_or_a_constant_does_no_damage():
    human, first, second, error = np.random.default_rng(0).normal(size=(4, 5000))
    truth = human + 0.5 * first + 0.3 * second + error
    ai = np.c_[human + first, second, human + first, np.ones(5000)]
    expected = sm.OLS(truth, sm.add_constant(np.c_[human, ai[:, :2]])).fit().fittedvalues
    for method in ("ols", "linear"):
        assert fit_rule(truth, human, ai, method=method).predict(human, ai) == approx(expected, abs=1e-4)


def test_alpha_holds_across_many_ais():
    random, harmed, fits = np.random.default_rng(0), 0, 400
    betas = np.r_[0.15, 0.1, np.zeros(6)]
    for _ in range(fits):
        human, error = random.normal(size=(2, 150))
        residuals = random.normal(size=(150, 8))
        weights = fit_rule(
            human + residuals @ betas + error, human, human[:, None] + residuals, method="linear"
        ).ai_weight
        harmed += 2 * weights @ betas - weights @ weights < 0
    assert harmed / fits <= 0.05
