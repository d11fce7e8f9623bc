import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit, softmax

from complementarity import Forecasts
from complementarity.auditing.holdout import splits
from complementarity.inference.dependence import Dependence
from replication.atlas import peers
from replication.atlas.leaderboard import leaderboard
from replication.atlas.methods import OURS, PEERS, WITH_GROUPS
from replication.atlas.standings import is_over_time, standings, with_groups
from replication.atlas.views import as_studied, forecasts_alone


def gaussian(rows, **labels):
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, rows))
    return Forecasts.of(truth, truth + slip, truth + 2 * noise, **labels)


def losses(table):
    return leaderboard(table).set_index("method")["loss"]


def test_the_losses_match_the_closed_forms_and_statsmodels():
    table = gaussian(4000, cluster=np.arange(4000) // 4)
    found = losses(table)
    best = 1 / (1 + 1 + 1 / 4)
    expected = {"human": 1, "ai": 4, "average": 1.25, "convex_weight": 0.8, "calibrated_human": 0.5}
    expected |= dict.fromkeys(["ols", "logistic", "boosting", *OURS.keys() - {"adaptive"}], best)
    assert dict(found) == approx(expected, rel=0.07)
    design = sm.add_constant(peers.signals(table))
    errors = [
        sm.OLS(table.truth[s.train], design[s.train]).fit().predict(design[s.test]) - table.truth[s.test]
        for s in splits(table)
    ]
    assert found["ols"] == approx(np.mean(np.concatenate(errors) ** 2))


def test_logistic_regression_recovers_independent_evidence():
    random = np.random.default_rng(0)
    human, ai = random.normal(size=(2, 20_000))
    table = Forecasts.of(random.random(20_000) < expit(human + ai), expit(human), expit(ai))
    assert peers.logistic(table, table) == approx(expit(human + ai), abs=0.03)


def test_only_one_method_sees_the_groups():
    person = np.arange(1500) % 10
    table = gaussian(1500, person=person)
    table = Forecasts.of(
        table.truth, table.human + person, table.only_ai, person=person, cluster=np.arange(1500)
    )
    seen, unseen = losses(table), losses(table.without("person"))
    assert dict(seen.drop(WITH_GROUPS)) == approx(dict(unseen.drop(WITH_GROUPS)), rel=0.03)
    assert seen[WITH_GROUPS] < 0.8 * seen["certified"]


def test_a_series_keeps_its_dependence_and_every_method_is_scored_on_the_same_later_rows():
    table = gaussian(240, time=np.arange(240) // 4, series=np.arange(240) % 2, horizon=np.arange(240) % 4 + 1)
    alone = forecasts_alone(table)
    assert "series" not in alone.labels and len(alone.labels["horizon"]) == 1
    assert Dependence.of(alone).overlap == 4
    board = leaderboard(table)
    assert {"adaptive", "best_guess", "ml_poly", "boa", "ewa", "moving_bias"} <= set(board["method"])
    (scored,) = board["n"].unique()
    assert 100 < scored < 200


@pytest.mark.parametrize(("rounds", "is_series"), [(3, False), (30, True)])
def test_a_few_rounds_are_no_series(rounds, is_series):
    table = gaussian(300, cluster=np.arange(300), time=np.arange(300) % rounds)
    assert ("time" in as_studied(table).labels) == is_series


def test_classes_are_scored_by_the_brier_score():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=900)
    human, ai = softmax(np.eye(3)[truth] + random.normal(size=(2, 900, 3)), axis=2)
    found = losses(Forecasts(truth * 1.0, human, {"ai": ai}, classes=("a", "b", "c")))
    assert found["human"] == approx(((human - np.eye(3)[truth]) ** 2).sum(axis=1).mean())
    best = ((softmax(np.log(human * ai), axis=1) - np.eye(3)[truth]) ** 2).sum(axis=1).mean()
    assert list(found[["logistic", "certified"]]) == approx([best, best], rel=0.04)


def test_the_standings_count_each_study_once():
    ours = {("one", "a"): 4.0, ("two", "a"): 1.0, ("two", "b"): 1.0, ("two", "c"): 1.0}
    rows = [
        (*key, method, {"certified": loss, "ols": 1.0}.get(method, 2.0))
        for key, loss in ours.items()
        for method in PEERS | OURS
    ]
    board = pd.DataFrame(rows, columns=["study", "forecaster", "method", "loss"]).eval(
        "loss_by_series = loss"
    )
    found = standings(board).set_index("method").loc["certified"]
    assert [found["excess"], found["excess_by_forecaster"]] == approx([1, 2**0.5 - 1])
    assert (found["worst_against_people"], found["worst_study"]) == (1, "one")
    board = board.query("study == 'one' or method != 'adaptive'")
    assert set(board[is_over_time(board)].study) == {"one"} and "adaptive" not in set(standings(board).method)
    assert set(with_groups(board)["best_peer"]) == {"ols"}
    assert standings(board[:0]).empty and with_groups(board[:0]).empty
