"""Plans, against the power of a z test and the worlds that they state."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from complementarity import Forecasts, InputError, fit_rule, plan
from complementarity.cli import app
from complementarity.outcomes.settling import outcome_of
from complementarity.planning.plan import _size_for
from complementarity.planning.worlds import Pilot, Stated


def test_the_search_finds_the_size_of_a_z_test():
    random, steps = np.random.default_rng(0), []

    def power(size):
        return ndtr(0.1 * np.sqrt(size) - ndtri(0.95))

    for _ in range(20):
        size = _size_for(lambda size: random.random() < power(size), 0.8, 10, 10**5, "cases", steps.append)
        assert 0.75 < power(size) < 0.9
    assert steps[0] == "Trying 10 cases"
    assert _size_for(lambda size: random.random() < min(power(size), 0.6), 0.8, 10, 10**5, "", len) is None


@pytest.mark.parametrize(
    ("measure", "score"),
    [
        ("auc", roc_auc_score),
        ("correct", lambda truth, said: np.mean(truth == said)),
        ("r2", lambda truth, said: 1 - np.mean(np.square(truth - said))),
    ],
)
def test_a_stated_world_has_the_stated_accuracies(measure, score):
    table = Stated(measure, 0.7, 0.85, -0.3, 0.2).study(np.random.default_rng(0), 50000, 2)
    assert [score(table.truth, each) for each in table.inputs.values()] == pytest.approx(
        [0.7, 0.85], abs=0.01
    )
    if measure == "r2":
        noises = table.human - 0.7 * table.truth, table.only_ai - 0.85 * table.truth
        assert np.corrcoef(*noises)[0, 1] == pytest.approx(-0.3, abs=0.02)


def test_a_pilot_is_drawn_by_whole_cases_and_readers():
    case, person = np.indices((30, 3)).reshape(2, -1)
    table = Forecasts.of(case % 2, case / 40 + person / 100, item=case, cluster=case, person=person)
    study = Pilot(table, outcome_of(table)).study(np.random.default_rng(0), 200, 6)
    rows = pd.DataFrame({"truth": study.truth, "human": study.human, "ai": study.only_ai})
    assert (rows.groupby(study.labels["cluster"].codes).nunique() == [1, 3, 1]).all(axis=None)
    assert np.bincount(study.labels["person"].codes).tolist() == [200] * 6


def test_the_size_from_a_pilot_has_its_power_in_fresh_studies(tmp_path):
    def study(cases):
        known, slip, noise = random.normal(size=(3, cases))
        return {"truth": known + slip, "human": known, "ai": known + 0.5 * slip + noise}  # a gain of 20%

    random = np.random.default_rng(1)
    pd.DataFrame(study(300)).rename(columns={"human": "Ann"}).to_csv(tmp_path / "pilot.csv", index=False)
    typed = ["plan", str(tmp_path / "pilot.csv"), "--human", "Ann", "--gain", "0.2", "--json"]
    result = CliRunner().invoke(app, typed, catch_exceptions=False)
    found = json.loads(result.stdout)
    assert (found["unit"], found["pilot_size"]) == ("cases", 300) and "Simulated" in result.stderr
    assert 0.75 <= np.mean([fit_rule(**study(found["needed"])).ai_weight != 0 for _ in range(400)]) <= 0.9


STATED = {"human_accuracy": 0.8, "ai_accuracy": 0.8, "correlation": 0.3}
PEOPLE_ALONE = pd.DataFrame({"truth": np.arange(30.0), "human": np.arange(30) + np.sin(range(30))})


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"human_accuracy": 0.8}, "Give either"),
        (STATED | {"ai_accuracy": 85}, "between 0.5 and 1"),
        (STATED | {"cases": 100, "readers": 3}, "to find the readers"),
        (STATED | {"power": 80}, "is a share"),
        (STATED | {"person": "reader"}, "no pilot"),
        (STATED | {"ai_accuracy": 0.51}, "no study would show"),
        ({"pilot": PEOPLE_ALONE}, "no AI"),
        ({"pilot": PEOPLE_ALONE[:5], "gain": 0.1}, "too small"),
        ({"pilot": PEOPLE_ALONE, "gain": 0.1, "readers": 3}, "two at least"),
    ],
)
def test_what_cannot_be_planned_is_named(keywords, cause):
    with pytest.raises(InputError, match=cause):
        plan(**keywords)
