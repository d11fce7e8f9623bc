import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import binomtest, norm

from complementarity import InputError, fit_decision
from complementarity.inference.dependence import Dependence
from complementarity.inference.proportions import proportion_interval


def readings(rows, seed=0, ai_signal=2.0):
    """Readers' calls and an AI's probabilities, with independent errors."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.2
    human = 1.5 * truth + random.normal(size=rows) > 1
    return truth * 1.0, human * 1.0, expit(ai_signal * truth + random.normal(size=rows) - 2)


def test_it_comes_near_the_bayes_policy_for_a_quantity():
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 23_000))
    human, ai = truth + slip, truth + noise
    policy = fit_decision(truth[:3000], human[:3000], ai[:3000], threshold=0.5, cost=0.3)
    bayes = norm.sf(0.5, (human + ai) / 3, 3**-0.5)
    assert policy.recommendation == "combine"
    assert np.mean(policy.decide(human, ai) == (bayes >= 0.3)) > 0.98
    assert (policy.decide_alone(human) == (human >= 0.5)).all()
    low, high = policy.success_bounds(human, ai)
    assert np.mean((low <= bayes) & (bayes <= high)) > 0.85
    assert np.mean(high - low) < 0.1


def test_a_sure_ai_overrules_a_call_either_way():
    policy = fit_decision(*readings(3000), cost=0.3)
    assert policy.decide([0, 0, 1, 1], [0.95, 0.05, 0.95, 0.01]).tolist() == [1, 0, 1, 0]
    assert policy.decide([0, 1, np.nan], [np.nan, np.nan, 0.95]).tolist() == [0, 1, 1]
    with pytest.raises(InputError, match="no forecast to decide on at position 1"):
        policy.decide([0, np.nan], [0.5, np.nan])
    with pytest.raises(InputError, match="fitted on probabilities"):
        policy.decide([1], [95])
    with pytest.raises(TypeError, match="segmnt"):
        policy.decide([1], [0.5], segmnt=["a"])


def test_with_no_evidence_the_peoples_own_decisions_stand():
    truth, _, ai = readings(9)
    stated = np.linspace(0.1, 0.9, 9)
    policy = fit_decision(truth, stated, ai, cost=0.5)
    assert (policy.recommendation, policy.ai_weight) == ("no change", 0)
    assert "10 independent clusters" in policy.reason
    assert policy.decide([0.49, 0.5], [1, 0]).tolist() == [0, 1]


def test_harm_and_the_use_of_a_useless_ai_are_rare():
    """The calls are already the best that can be made, so any change does harm."""
    policies = [fit_decision(*readings(150, seed, ai_signal=0), cost=0.3) for seed in range(200)]
    assert np.mean([policy.recommendation != "no change" for policy in policies]) <= 0.05


def test_the_floor_on_sensitivity_holds_with_confidence():
    truth, human, ai = readings(50_000, seed=1000)
    policies = [fit_decision(*readings(500, seed), cost=0.5, min_sensitivity=0.85) for seed in range(100)]
    caught = np.array([policy.decide(human, ai)[truth == 1].mean() for policy in policies])
    assert np.mean(caught < 0.85) <= 0.05
    assert np.median(caught) < 0.95
    assert fit_decision(*readings(500), cost=0.5).decide(human, ai)[truth == 1].mean() < 0.8


def test_a_floor_that_the_rows_cannot_show_acts_on_everything():
    policy = fit_decision(*readings(60), cost=0.5, min_sensitivity=0.95)
    assert policy.is_forced
    assert policy.decide([0], [0.001]).tolist() == [1]


def test_a_floor_that_todays_calls_meet_forces_nothing():
    policy = fit_decision(*readings(1000, ai_signal=0), cost=0.3, min_sensitivity=0.5)
    assert (policy.recommendation, policy.is_forced) == ("no change", False)


def test_order_units_codes_and_repeats_change_no_decision():
    truth, slip, noise = np.random.default_rng(1).normal(size=(3, 400))
    table = pd.DataFrame({"truth": truth, "human": truth + slip, "ai": truth + noise})
    expected = fit_decision(**table, threshold=0.2, cluster=table.index // 2).decide(table.human, table.ai)
    twice = 1000 * pd.concat([table] * 2).sample(frac=1, random_state=0)
    policy = fit_decision(**twice, threshold=200, cluster=pd.Series(twice.index // 2, twice.index))
    assert (policy.decide(1000 * table.human, 1000 * table.ai) == expected).all()

    truth, human, ai = readings(2000)
    coded = fit_decision(truth + 1, human + 1, ai + 1).decide(human + 1, ai + 1)
    assert np.mean(coded == fit_decision(truth, human, ai).decide(human, ai)) > 0.97


def test_of_several_ais_the_useless_one_is_ignored():
    truth, human, good = readings(3000)
    ais = pd.DataFrame({"noise": np.random.default_rng(1).random(3000), "good": good})
    policy = fit_decision(truth, human, ais)
    assert policy.decide([0, 0], pd.DataFrame({"good": [0.95, 0.05], "noise": [0, 1]})).tolist() == [1, 0]
    assert (policy.decide(human, ais) == policy.decide(human, ais.assign(noise=np.nan))).all()


def test_where_the_ai_decides_today_useless_people_do_not():
    truth, _, ai = readings(2000)
    guesses = np.random.default_rng(1).random(2000)
    policy = fit_decision(truth, guesses, ai, current="ai")
    assert (policy.decide(guesses, ai) == policy.decide(1 - guesses, ai)).all()
    assert "the people add" in policy.reason


def test_peoples_scores_are_recalibrated_to_say_where_they_act():
    truth, _, score = readings(2000)
    policy = fit_decision(truth, 1 + (5 * score).round(), np.zeros(2000), cost=0.5)
    assert policy.decide_alone([1, 6]).tolist() == [0, 1]


@pytest.mark.parametrize(
    "options", [{"min_sensitivity": 90}, {"min_sensitivity": 0.9, "method": "linear"}, {"current": "both"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        fit_decision(*readings(50), **options)


@pytest.mark.parametrize("hits", [0, 3, 20, 40])
def test_a_proportions_interval_is_near_scipys_exact_one_and_counts_clusters(hits):
    rows = np.arange(40) < hits
    exact = binomtest(hits, 40).proportion_ci(0.95)
    found = proportion_interval(rows, np.ones(40), Dependence(40), 0.025)
    assert found.low <= exact.low + 1e-9 and exact.high <= found.high + 1e-9
    assert (found.low, found.high) == approx(exact, abs=0.015)
    repeated = proportion_interval(rows.repeat(5), np.ones(200), Dependence(40, np.arange(200) // 5), 0.025)
    assert (repeated.low, repeated.high) == approx((found.low, found.high))
