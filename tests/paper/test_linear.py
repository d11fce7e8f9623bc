import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from signals import arrays, clustered, seeds

from complementarity import Forecasts, InputError, fit_rule
from complementarity.inference.evidence import REVERSE_SHARE
from complementarity.models.expressions import Inputs
from complementarity.paper.linear import METHODS, fit_linear

methods = st.sampled_from(METHODS)


def fit(table, method="linear"):
    return fit_rule(*arrays(table), table["cluster"], method)


@given(seeds)
def test_ols_and_the_calibration_match_statsmodels(seed):
    table = clustered(seed)
    truth, human, ai = arrays(table)
    both = sm.OLS(truth, sm.add_constant(np.c_[human, ai])).fit()
    assert fit(table, method="ols").predict(human, ai) == approx(both.fittedvalues)
    alone = sm.OLS(truth, sm.add_constant(human)).fit()
    assert fit(table, method="human").predict(human, ai) == approx(alone.fittedvalues)


@given(seeds, st.floats(-1, 1))
def test_the_papers_weight_is_half_the_positive_part_of_kappa_over_the_variance(seed, beta):
    table = clustered(seed, beta=beta)
    truth, human, ai = arrays(table)
    error = sm.OLS(truth, sm.add_constant(human)).fit().resid
    assert fit(table, method="paper").ai_weight == approx(
        0.5 * max(np.cov(error, ai)[0, 1], 0) / ai.var(ddof=1)
    )


def test_with_many_clusters_the_bounds_are_statsmodels_clustered_ones():
    table = clustered(1, clusters=20_000, beta=0.1)
    model = sm.OLS(table["truth"], sm.add_constant(table[["human", "ai"]]))
    result = model.fit(cov_type="cluster", cov_kwds={"groups": table["cluster"]})
    evidence = fit(table).evidence
    width = stats.norm.isf(0.05 * (1 - REVERSE_SHARE)) * result.bse["ai"]
    assert evidence.beta == approx(result.params["ai"])
    assert [evidence.beta - evidence.beta_low, evidence.beta_high - evidence.beta] == approx(
        [width] * 2, rel=0.03
    )


@given(seeds, st.floats(-1, 1))
def test_the_score_test_rejects_at_the_lower_bound_and_the_weight_cannot_harm_above_it(seed, beta):
    table = clustered(seed, beta=beta)
    truth, human, ai = arrays(table)
    rule = fit(table)
    rows = Forecasts.of(truth, human, ai, cluster=table["cluster"])
    residual = fit_linear(rows, "linear", 0.05).residual(Inputs(rows.inputs))
    scores = pd.Series(residual * (truth - rule.calibrated(human) - rule.evidence.beta_low * residual))
    sums = scores.groupby(table["cluster"]).sum()
    assert sums.sum() / np.sqrt((sums**2).sum()) >= stats.t.isf(0.05, 57)
    assert rule.gain_bounds[0] >= -1e-12
    assert rule.gain_bounds[0] <= rule.expected_gain <= rule.gain_bounds[1]
    assert abs(rule.ai_weight) <= abs(rule.evidence.beta)
    if rule.ai_weight:
        assert rule.evidence.gain(
            rule.ai_weight, (1 - rule.break_even_margin) * rule.evidence.beta
        ) == approx(0, abs=1e-12)


@given(seeds, methods, st.floats(0, 0.6), st.sampled_from([1e-9, 1e-3, 100, 1e9]))
def test_row_order_units_and_repeated_rows_change_nothing(seed, method, beta, unit):
    table = clustered(seed, beta=beta)
    _, human, ai = arrays(table)
    expected = fit(table, method=method).predict(human, ai)
    for same in (
        table.sample(frac=1, random_state=0),
        pd.concat([table] * 3),
        table.astype({"cluster": str}),
    ):
        assert fit(same, method=method).predict(human, ai) == approx(expected)
    moved = table.assign(truth=(table["truth"] + 50) * unit, human=human * 7 + 1000, ai=ai * unit - unit)
    assert fit(moved, method=method).predict(moved["human"], moved["ai"]) / unit - 50 == approx(
        expected, abs=1e-6
    )


@given(seeds, methods)
def test_probabilities_stay_in_range_in_any_units(seed, method):
    random = np.random.default_rng(seed)
    human, ai = random.random((2, 300))
    truth = random.random(300) < (human + ai) / 2
    grid = np.array([-0.09, 0, 0.5, 1, 1.09])
    forecast = fit_rule(truth, human, ai, method=method).predict(grid, grid)
    assert forecast.min() >= 0 and forecast.max() <= 1
    assert fit_rule(truth * 100, human * 100, ai * 100, method=method).predict(
        grid * 100, grid * 100
    ) == approx(forecast * 100)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"ai": 0.1}, "AI forecast is the same"),
        ({"ai": 0.0}, "AI forecast is the same"),
        ({"ai": lambda t: 3 - 0.7 * t["human"]}, "linear function"),
        ({"human": 0.1}, "human forecast is the same"),
        ({"truth": 0.1}, "outcome is the same"),
        ({"human": lambda t: t["truth"]}, "no error"),
    ],
)
def test_a_degenerate_signal_gives_the_human_with_a_reason(change, reason, method):
    table = clustered(0).assign(**change)
    with np.errstate(all="raise", under="ignore"):
        rule = fit(table, method=method)
    assert rule.ai_weight == 0 and reason in rule.reason
    assert np.isfinite(
        [*rule.predict(table["human"], table["ai"]), *rule.gain_bounds, rule.expected_gain]
    ).all()
    assert "NaN" not in json.dumps(asdict(rule))


@pytest.mark.parametrize("clusters", [1, 2, 9])
def test_too_few_clusters_give_the_human_however_many_rows(clusters):
    table = clustered(0, clusters=500)
    rule = fit(table.assign(cluster=table["cluster"] % clusters))
    assert rule.ai_weight == 0 and f"there are {clusters}" in rule.reason
    assert rule.evidence.clusters_to_settle() >= 10 - clusters


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, np.nan], [1, 2, 3], [3, 1, 2]), "`truth` is missing or infinite at position 2"),
        (([1, 2, 4], [1, 2, 3], [3, np.inf, 2]), "`ai` is missing or infinite at position 1"),
        (([1, 2, 4], [1, "two", 3], [3, 1, 2]), "`human` must hold only numbers"),
        (([1, 2, 4], [1, 2], [3, 1, 2]), r"`human` has shape \(2,\)"),
        (([], [], []), "no rows"),
        (([1e200, 2, 4], [1, 2, 3], [3, 1, 2]), "too large"),
        (([1, 2, 4], [1, 2, 3], [3, 1, 2], ["a", None, "b"]), "`cluster` is missing at position 1"),
        (([1, 2, 4], [1, 2, 3], [3, 1, 2], [1, 2]), "one label for each"),
        (([1, 2, 4], [1, 2, 3], [3, 1, 2], None, "best"), "`method` must be one of"),
        (([1, 2, 4], [1, 2, 3], [3, 1, 2], None, "certified", 5), "`alpha`"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_rule(*arguments)


def test_a_perfect_ai_is_used_and_an_inverted_one_is_used_in_reverse():
    truth, human, _ = arrays(clustered(0, clusters=200))
    for ai in (truth, -truth):
        assert np.mean((fit_rule(truth, human, ai, method="linear").predict(human, ai) - truth) ** 2) < 1e-6


def test_a_wild_or_missing_ai_forecast_cannot_run_away():
    table = clustered(0, clusters=300)
    rule = fit(table)
    alone = float(rule.calibrated(0.0))
    _, human, ai = arrays(table)
    largest = (ai - np.polyval(np.polyfit(human, ai, 1), human)).max()
    assert 0 < rule.predict(0.0, 1e9) - alone <= rule.ai_weight * largest + 1e-9
    assert rule.predict([0.0], [np.nan]) == approx([alone])


def test_the_clusters_that_an_open_case_asks_for_settle_it_about_four_times_in_five():
    random = np.random.default_rng(0)

    def draw(rows, beta):
        human, residual, error = random.normal(size=(3, rows))
        return fit_rule(human + beta * residual + error, human, human + residual, method="linear").evidence

    evidence = next(
        e for e in (draw(60, 0.15) for _ in range(50)) if 0.12 < e.beta < 0.2 and not e.surest_beta
    )
    total = 60 + evidence.clusters_to_settle()
    settled = [draw(total, evidence.beta).clusters_to_settle() == 0 for _ in range(400)]
    assert 0.7 < np.mean(settled) < 0.92
