"""Quantiles through the audit, its report, the saved rule, `apply` and `monitor`."""

import json

import numpy as np
import pandas as pd
import pytest
import scoringrules
from scipy import stats

from complementarity import Forecasts, audit, load_rule, monitor
from complementarity.auditing.checks.quantiles import QuantileScores

LEVELS = {"p10": 0.1, "p50": 0.5, "p90": 0.9}


def weeks(seed, start=0, count=60):
    """Ten products. The planner's quantiles are too narrow, and the model sees another part of demand."""
    index = pd.MultiIndex.from_product(
        [pd.date_range("2022-01-03", periods=start + count, freq="7D")[start:], list("ABCDEFGHIJ")]
    )
    table = index.to_frame(index=False, name=["date", "sku"])
    first, second, noise = 0.2 * np.random.default_rng(seed).normal(size=(3, len(table)))
    size = np.tile(np.geomspace(20, 2000, 10), count)
    table["actual"] = size * np.exp(first + second + noise)
    for name, level in LEVELS.items():
        table[f"planner_{name}"] = size * np.exp(first + 0.1 * stats.norm.ppf(level))
        table[f"model_{name}"] = size * np.exp(second + 0.28 * stats.norm.ppf(level))
    return table


@pytest.fixture(scope="module")
def result():
    return audit(weeks(0), method="certified")


def test_the_scores_are_those_of_scoringrules(result):
    table, found = weeks(0), result.overall.record.quantiles_on_all_rows.scores
    for side, stem in {"human": "planner", "ai": "model"}.items():
        values, truth = table.filter(like=stem).to_numpy(), table["actual"].to_numpy()
        expected = scoringrules.crps_quantile(truth, values, np.array([0.1, 0.5, 0.9])).mean()
        assert found[side].weighted_interval_score == pytest.approx(expected)
        assert found[side].coverage[0.9] == np.mean(truth <= values[:, 2])
        assert found[side].central[0.8] == pytest.approx(table["actual"].between(*values.T[::2]).mean())


def test_ties_and_weights_count():
    values = np.array([[0.0, 2.0]] * 3)
    table = Forecasts(np.array([0.0, 2, 3]), values, {}, levels=(0.25, 0.75), weight=np.array([1.0, 1, 2]))
    found = QuantileScores.of(table, {"human": values}).scores["human"]
    assert (found.coverage, found.central) == ({0.25: 0.25, 0.75: 0.5}, {0.5: 0.5})


def test_the_report_gives_each_sides_score_and_coverage(result):
    scores = result.backtest.quantiles.scores
    assert scores["human"].central[0.8] < 0.45
    assert scores["rule"].central[0.8] == pytest.approx(0.8, abs=0.08)
    pinball = result.backtest.comparison.scores["pinball"]["rule"].loss.estimate
    assert scores["rule"].weighted_interval_score == pytest.approx(2 * pinball)
    assert f"{scores['rule'].central[0.8]:.0%} for the rule" in str(result)
    assert "The 90% quantile covers" in result.to_html()
    assert json.loads(result.to_json())["forecasters"][0]["quantiles"]["levels"] == [0.1, 0.5, 0.9]


def test_the_saved_rule_writes_calibrated_quantiles_back(result, tmp_path):
    result.save(tmp_path)
    later = weeks(1, 60, 200)
    found = load_rule(tmp_path).apply(later)
    pd.testing.assert_frame_equal(found, result.rule.apply(later))
    for name, level in LEVELS.items():
        assert (found["actual"] <= found[f"combined_{name}"]).mean() == pytest.approx(level, abs=0.05)


def test_the_monitor_tells_help_from_harm(result):
    later = weeks(1, 60, 40)
    assert monitor(result.rule, later).status == "helping"
    assert monitor(result.rule, later.assign(**(2.5 * later.filter(like="model")))).status == "harming"


def test_one_level_keeps_its_coverage():
    table, later = (
        each[["date", "sku", "actual"]].assign(planner=1.4 * each["planner_p90"], model=each["model_p90"])
        for each in (weeks(2), weeks(3, 60, 200))
    )
    found = audit(table, quantile=0.9, method="certified")
    assert found.recommendation == "combine"
    assert "the 90% quantile covered" in str(found)
    assert (later["actual"] <= found.rule.apply(later)["combined"]).mean() == pytest.approx(0.9, abs=0.04)


def test_people_who_give_a_point_are_told_what_the_range_is_worth():
    table = weeks(4).drop(columns=["planner_p10", "planner_p90"]).rename(columns={"planner_p50": "planner"})
    found = audit(table)
    people = found.overall.record.quantiles_on_all_rows.scores["human"]
    assert people.weighted_interval_score == pytest.approx((table["actual"] - table["planner"]).abs().mean())
    assert "planner (a point)" in str(found) and "giving a range at all" in str(found)
    assert "gives no range" in str(audit(table[:60]))
