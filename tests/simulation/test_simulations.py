from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
import yaml
from mirror import ROOT
from pytest import approx
from scipy.stats import multivariate_normal, norm

from complementarity import fit_decision, fit_rule
from complementarity.paper.covariance import Covariance
from replication.simulation.harm import harm_rates, pilots
from replication.simulation.paper_curves import paper_scores
from replication.simulation.region import robust_region
from replication.simulation.rule_curves import rule_scores
from replication.simulation.sweeps import Draw, loadings_of, run_sweeps
from replication.simulation.worlds import WORLDS, World, gaussian, long_left_tail, long_right_tail

SETTINGS = yaml.safe_load((ROOT / "config.yaml").read_bytes())["synthetic"]


@pytest.fixture(scope="module")
def sweeps():
    return run_sweeps(SETTINGS, partial(rule_scores, alpha=0.05, shrinkage=0.5))


def test_the_sweeps_match_the_closed_forms(sweeps):
    human, paper = (sweeps[sweeps["method"] == method] for method in ("human", "paper"))
    sigma = Covariance.of_noisy_signals(
        *(human[name].to_numpy() for name in ("truth_sd", "human_sd", "ai_sd", "correlation"))
    )
    assert human["mse_mean"].to_numpy() == approx(sigma.human_mse, rel=0.015)
    expected = 0.75 * np.maximum(sigma.kappa, 0) ** 2 / sigma.ai
    # Three standard errors across seeds, plus the cost of estimating one weight from 500 rows.
    allowed = 3 * paper["mse_gain_std"] / np.sqrt(20) + 0.5**2 * sigma.human_mse / 500
    assert (abs(paper["mse_gain_mean"] - expected) <= allowed).all()


def test_the_humans_utility_is_a_bivariate_normal_probability(sweeps):
    cut = 1.125**0.5 * norm.ppf(0.3)  # at σθ = σh = 1.5, Var φ = σ_H² = 1.125
    both = multivariate_normal(cov=[[2.25, 1.125], [1.125, 1.125]]).cdf([0, -cut])
    found = sweeps.query("method == 'human' and sweep == 'correlation_sweep'")["utility_mean"]
    assert found.to_numpy() == approx(both - 0.3 * norm.sf(cut, scale=1.125**0.5), abs=0.003)


@pytest.mark.parametrize(
    ("sweep", "measure", "times"),
    [
        ("human_noise_sweep", "mse", 3.5),
        ("correlation_sweep", "mse", 1.5),
        ("correlation_sweep", "utility", 2),
    ],
)
def test_our_rules_gain_more_than_the_papers(sweeps, sweep, measure, times):
    means = sweeps[sweeps["sweep"] == sweep].groupby("method")[f"{measure}_gain_mean"].mean()
    assert (means[["linear", "certified"]] >= times * means["paper"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_curves_are_what_the_public_functions_give(seed):
    random = np.random.default_rng(seed)
    points = pd.DataFrame(random.uniform(0.2, 2, (6, 3)), columns=["truth_sd", "human_sd", "ai_sd"])
    loadings = loadings_of(points.assign(correlation=random.uniform(-0.9, 0.9, 6)))
    draw = Draw(loadings, *(random.standard_normal((3, size)) for size in (200, 7001)), 0.1 * seed, 0.4)
    scores = paper_scores(draw, shrinkage=0.5)
    for point, method in product(range(6), ["human", "paper"]):
        known, (truth, human, ai) = loadings[:, point] @ draw.train, loadings[:, point] @ draw.test
        forecast = fit_rule(*known, method=method).predict(human, ai)
        acts = fit_decision(*known, draw.threshold, draw.cost, method=method).decide(human, ai)
        assert scores[method, "mse"][point] == approx(np.mean((forecast - truth) ** 2))
        assert scores[method, "utility"][point] == approx(np.mean(acts * ((truth >= draw.threshold) - 0.4)))


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_a_world_knows_its_own_best_forecast(world):
    table, expected = world.draw(np.random.default_rng(0), clusters=50_000, beta=0.05)
    error = table.truth - expected
    for signal in (np.ones(len(table)), table.human, table.only_ai):
        assert np.mean(error * signal) == approx(0, abs=0.06 * np.std(error * signal))
    assert np.corrcoef(expected - table.human, table.only_ai - table.human)[0, 1] > 0.9


def test_only_the_default_rule_is_safe_against_the_raw_people():
    rates = harm_rates([40], fits=30, alpha=0.05, shrinkage=0.5)
    useless = rates[rates["strength"] == "useless"].groupby("method")[["harm_rate", "use_rate"]].mean()
    assert (useless.loc["certified"] <= 0.05).all() and useless.loc["linear", "use_rate"] <= 0.08
    assert (useless["harm_rate"].drop("certified") > 0.9).all() and useless.loc["ols", "use_rate"] > 0.9


def test_robust_gains_exist_exactly_where_the_human_is_noisier_than_rho_times_the_ai():
    region = robust_region(1.5, 1.5).query("abs(noise_ratio - correlation) > 1e-6")
    assert ((region["paper_gain"] > 0) == (region["noise_ratio"] > region["correlation"])).all()
    assert (region["residual_gain"] >= region["paper_gain"] - 1e-12).all()


@pytest.mark.parametrize(
    "world",
    [
        World(lambda *arguments: -long_left_tail(*arguments), long_left_tail, coupling="growing"),
        World(long_right_tail, gaussian, coupling="opposed"),
        World(long_right_tail, gaussian, uneven=True, coupling="opposed and growing"),
    ],
)
@pytest.mark.parametrize("clusters", [30, 100])
def test_the_linear_rule_rarely_uses_a_useless_ai_under_skew(world, clusters):
    fits = pilots(world, np.random.default_rng(0), clusters, 1000, 0.0, 0.05, methods=["linear"])
    assert fits["uses_ai"].mean() <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 1000)


def test_skewed_errors_do_not_veto_an_ai_that_is_plainly_good():
    world = World(long_right_tail, gaussian, coupling="opposed")
    means = pilots(world, np.random.default_rng(0), 30, 100, 5.0, 0.05).groupby("method").mean()
    assert (means.loc[["linear", "certified"], "uses_ai"] >= 0.9).all()
    assert means.loc["linear", "gain"] >= 0.9 * means.loc["ols", "gain"]
