"""Both promises, by simulation. `./run benchmark harm over_time` measures them far more finely."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import binom

from complementarity import Forecasts, fit_decision, fit_rule
from complementarity.auditing.judge import Judge
from complementarity.auditing.scope import outcomes_of
from complementarity.auditing.settings import Settings
from complementarity.outcomes.quantity import Quantity
from complementarity.rules.procedure import Procedure

FITS = 400
MOST_FAILURES = binom.isf(0.01, FITS, 0.05)


def test_these_tests_can_fail():
    """They catch a true rate of 10% nine times in ten, and a method with no promise at once."""
    assert binom.sf(MOST_FAILURES, FITS, 0.10) > 0.9
    random = np.random.default_rng(0)
    rules = (fit_rule(*skewed(random)[:3], method="best_guess") for _ in range(60))
    assert sum(rule.recommendation != "no change" for rule in rules) > MOST_FAILURES


def persistent(random, periods, correlation):
    noise = random.normal(size=periods + 100)
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise)[100:]


def skewed(random):
    human, residual = random.normal(size=(2, 40))
    return human + random.lognormal(size=40) - np.sqrt(np.e), human, human + residual, {}


def rare_shocks_and_no_other_noise(random):
    """The AI is a little right, but for one row in twenty in which it is badly wrong."""
    human, side = random.uniform(0.45, 0.55, 30), random.choice([-1, 1], 30)
    return human + side * np.where(random.random(30) < 0.05, -0.38, 0.02), human, human + 0.02 * side, {}


def overconfident_ai(random):
    human = np.where(random.random(50) < 0.5, 0.03, 0.97)
    return random.random(50) < human, human, human.round(), {}


def daily(random):
    human, error, residual = (persistent(random, 200, 0.85) for _ in range(3))
    return human + error, human, human + residual, {"time": np.arange(200)}


def shared_shocks(random):
    human, error, residual = (random.normal(size=(3, 20, 26)) + random.normal(size=(3, 1, 26))).reshape(3, -1)
    return (
        human + error,
        human,
        human + residual,
        {"time": np.arange(520) % 26, "series": np.arange(520) // 26},
    )


def series_that_follow_their_own_past(random):
    human, error, residual = (
        np.concatenate([persistent(random, 26, 0.8) for _ in range(30)]) for _ in range(3)
    )
    return (
        human + error,
        human,
        human + residual,
        {"time": np.arange(780) % 26, "series": np.arange(780) // 26},
    )


def two_way(random):
    shared = random.normal(size=(3, 15, 1)) + random.normal(size=(3, 1, 40))
    human, error, residual = (random.normal(size=(3, 15, 40)) + shared).reshape(3, -1)
    return human + error, human, human + residual, {"cluster": [np.arange(600) % 40, np.arange(600) // 40]}


@pytest.mark.parametrize(
    "draw",
    [
        skewed,
        rare_shocks_and_no_other_noise,
        overconfident_ai,
        daily,
        shared_shocks,
        series_that_follow_their_own_past,
        two_way,
    ],
)
def test_a_forecast_that_cannot_be_bettered_is_seldom_changed(draw):
    random = np.random.default_rng(0)
    tables = (draw(random) for _ in range(FITS))
    changed = [fit_rule(*signals, **labels).recommendation != "no change" for *signals, labels in tables]
    assert sum(changed) <= MOST_FAILURES


@pytest.mark.parametrize("draw", [skewed, daily, shared_shocks, two_way])
def test_a_useless_ai_is_seldom_used_even_where_the_people_need_correcting(draw):
    random = np.random.default_rng(1)
    tables = (draw(random) for _ in range(FITS))
    used = [
        fit_rule(truth, 2 * human + 3, ai, **labels).ai_weight != 0 for truth, human, ai, labels in tables
    ]
    assert sum(used) <= MOST_FAILURES


def test_ten_useless_ais_seldom_pass_their_test():
    random, used = np.random.default_rng(0), 0
    for _ in range(FITS):
        human, error, shared = random.normal(size=(3, 150))
        ais = (human + shared + random.normal(size=(10, 150))).T
        table = Forecasts.of(human + error, 2 * human + 3, ais)
        used += bool(Procedure(table, Quantity()).adding)
    assert used <= MOST_FAILURES


def test_decisions_that_cannot_be_bettered_are_seldom_changed():
    """The people's chances are right, and most lie near the cost, where a needless change is likeliest."""
    random, changed = np.random.default_rng(0), 0
    for _ in range(FITS):
        chance = random.uniform(0.25, 0.35, 400)
        policy = fit_decision(random.random(400) < chance, chance, random.random(400), cost=0.3)
        changed += policy.recommendation != "no change"
    assert changed <= MOST_FAILURES


def test_decisions_on_a_true_belief_seldom_do_harm():
    """The noise is skewed, so the paper's Gaussian policy would move a threshold that is right already."""
    random, harmed = np.random.default_rng(0), 0
    settings = Settings(cost=0.5, threshold=0.0, delta=1.05)

    def draw(rows):
        human, seen = random.normal(size=(2, rows))
        return human + 0.3 * seen + random.exponential(size=rows) - np.log(2), human, human + seen

    new = Forecasts.of(*draw(50_000))
    for _ in range(FITS // 4):
        truth, human, ai = draw(2100)
        is_past = np.arange(2100) < 100
        table = Forecasts(np.where(is_past, truth, np.nan), human, {"ai": np.where(is_past, np.nan, ai)})
        policy = Judge(settings, *outcomes_of(table, settings, False)).all_of(table, ["ai"])[0].policy
        losses = [
            policy.outcome.loss(new.truth, acts).mean() for acts in (policy.forecast(new), new.human >= 0)
        ]
        harmed += losses[0] > losses[1]
    assert harmed <= binom.isf(0.01, FITS // 4, 0.05)


def test_a_useful_ai_is_found_in_a_persistent_series():
    random, used = np.random.default_rng(0), 0
    for _ in range(20):
        truth, slip, noise = (persistent(random, 365, 0.8) for _ in range(3))
        used += fit_rule(truth, truth + slip, truth + noise, time=np.arange(365)).ai_weight > 0
    assert used >= 17


def test_a_short_history_says_how_many_periods_there_are():
    truth, slip = np.random.default_rng(0).normal(size=(2, 800))
    rule = fit_rule(truth, truth + slip, truth, time=np.arange(800) % 8)
    assert rule.recommendation == "no change" and "10 periods; there are 8" in rule.reason


@pytest.mark.parametrize(("bias", "most_changed"), [(0, False), (3, True)])
def test_a_drift_in_each_of_many_series_is_told_from_a_lasting_bias(bias, most_changed):
    random = np.random.default_rng(0)
    time, series, changed = np.tile(np.arange(26), 200), np.repeat(np.arange(200), 26), []
    for _ in range(20):
        drift = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=(200, 126)))[:, 100:].ravel()
        human = random.normal(size=len(time))
        truth = human + drift + bias * random.normal(size=200)[series]
        changed.append(fit_rule(truth, human, time=time, series=series).recommendation != "no change")
    assert sum(changed) >= 15 if most_changed else sum(changed) <= 3
