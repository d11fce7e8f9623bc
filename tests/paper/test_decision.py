import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import lognorm, norm, t
from signals import arrays, clustered, seeds

from complementarity import InputError, fit_decision, fit_rule
from complementarity.paper.linear import METHODS

costs = st.floats(0.05, 0.95)


@given(seeds, st.floats(1, 3), costs)
def test_the_papers_policy_is_equations_4_to_6(seed, threshold, cost):
    truth, human, ai = arrays(clustered(seed))
    phi = np.polyval(np.polyfit(human, truth, 1), human)
    r = ai - np.polyval(np.polyfit(phi, ai, 1), phi)
    sd, b = (truth - phi).std(), 0.5 * max(np.polyfit(r, truth, 1)[0], 0)
    mean = phi + b * r
    low = np.where(
        (r >= 0) & (mean >= threshold), norm.sf(threshold, mean, np.sqrt(sd**2 - b**2 * r.var())), 0
    )
    high = np.where((r < 0) & (mean < threshold), norm.sf(threshold, mean, sd), 1)
    alone = phi >= threshold + sd * norm.ppf(cost)
    expected = np.where(low >= cost, 1, np.where(high <= cost, 0, alone))
    assert (
        fit_decision(truth, human, ai, threshold, cost, method="paper").decide(human, ai) == expected
    ).all()
    assert (fit_decision(truth, human, ai, threshold, cost, method="human").decide(human, ai) == alone).all()


@given(seeds, costs)
def test_a_yes_no_outcome_compares_the_probability_with_the_cost(seed, cost):
    random = np.random.default_rng(seed)
    human, ai = random.random((2, 400))
    truth = random.random(400) < (human + ai) / 2
    plug_in = fit_decision(truth, human, ai, cost=cost, method="ols").decide(human, ai)
    assert (plug_in == (fit_rule(truth, human, ai, method="ols").predict(human, ai) >= cost)).all()
    policy = fit_decision(truth, human, ai, cost=cost, method="linear")
    changed = policy.decide(human, ai) != policy.decide_alone(human)
    low, high = policy.success_bounds(human, ai)
    assert ((low >= cost) | (high < cost))[changed].all()
    assert (policy.decide(human, ai) == plug_in)[changed].all()


@given(seeds, st.sampled_from(METHODS))
def test_units_and_repeated_rows_change_no_decision(seed, method):
    table = clustered(seed)
    truth, human, ai = arrays(table)
    expected = fit_decision(truth, human, ai, 2, 0.3, table["cluster"], method).decide(human, ai)
    twice = pd.concat([table] * 2)
    policy = fit_decision(*(1000 * signal for signal in arrays(twice)), 2000, 0.3, twice["cluster"], method)
    assert (policy.decide(1000 * human, 1000 * ai) == expected).all()
    assert (policy.decide(1000 * human, ai * np.nan) == policy.decide_alone(1000 * human)).all()


@pytest.mark.parametrize("noise", [norm(), t(3, scale=3**-0.5), lognorm(1, loc=-0.763, scale=0.463)])
@pytest.mark.parametrize("beta", [0, 0.1])
def test_the_linear_policy_rarely_does_harm(noise, beta):
    random, harmed, fits = np.random.default_rng(0), 0, 300
    human, residual = random.normal(size=(2, 4000))
    human, residual = np.r_[human, human], np.r_[residual, -residual]
    payoff = noise.sf(-human - beta * residual) - 0.3
    for _ in range(fits):
        h, r = random.normal(size=(2, 100))
        policy = fit_decision(h + beta * r + noise.rvs(100, random_state=random), h, h + r, method="linear")
        harmed += payoff @ (policy.decide(human, human + residual) - policy.decide_alone(human)) < 0
    assert harmed / fits <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / fits)


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        ([1, 2, 3], {}, "one side of the threshold 0"),
        ([1, 2, 3], {"threshold": 9}, "one side of the threshold 9"),
        ([0, 1, 1], {"threshold": 0}, "needs no threshold"),
        ([1, 1, 1], {}, "Every outcome is 1"),
        ([0, 1, 1], {"cost": 30}, "`cost`"),
    ],
)
def test_a_decision_with_nothing_to_decide_is_an_error(truth, options, message):
    with pytest.raises(InputError, match=message):
        fit_decision(truth, [1, 2, 4], [3, 1, 2], **options)


def test_a_perfect_ai_decides_correctly():
    truth, human, _ = arrays(clustered(0, clusters=2000))
    assert np.mean(fit_decision(truth, human, truth, 2.0).decide(human, truth) == (truth >= 2)) == approx(
        1, abs=0.03
    )
