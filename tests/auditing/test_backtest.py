"""Held-out rows, by folds and from a rolling origin, and what planners read from them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import t as student

from complementarity import Forecasts, audit
from complementarity.auditing.comparison import compare
from complementarity.auditing.holdout import held_out, sample, splits


def table_of(rows, **labels):
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, rows))
    return Forecasts.of(truth, truth + slip, truth + noise, **labels)


def test_folds_hold_out_whole_clusters_once_whatever_the_order():
    table = table_of(600, cluster=np.arange(600) // 3)
    ways, codes = splits(table), table.labels["cluster"].codes
    assert (np.sum([split.test for split in ways], axis=0) == 1).all()
    assert all(not set(codes[split.train]) & set(codes[split.test]) for split in ways)
    order = np.random.default_rng(1).permutation(600)
    for first, shuffled in zip(ways, splits(table.take(order)), strict=True):
        assert (first.test[order] == shuffled.test).all()


@pytest.mark.parametrize("horizons", [[1], [1, 2, 6], [0, 1, 2], [1.5, 2.5]])
@pytest.mark.parametrize("origins", [4, None])
def test_a_rolling_origin_sees_no_outcome_before_it_was_known(horizons, origins):
    time, horizon = (each.ravel() for each in np.meshgrid(np.arange(50), horizons))
    ways = splits(table_of(len(time), time=time, horizon=horizon), origins=origins)
    made = time - horizon - (0 in horizons)  # a forecast of this very period cannot have its outcome
    for split in ways:
        assert time[split.train].max() <= made[split.test].min()
    times_tested = np.sum([split.test for split in ways], axis=0)
    assert times_tested.max() == 1 and times_tested[time >= 30].all()


def test_a_question_that_is_still_being_asked_has_no_outcome_yet():
    question, time = np.repeat(np.arange(40), 5), (np.arange(40)[:, None] + np.arange(5)).ravel()
    table = Forecasts.of(np.sin(question), time, time, cluster=question, time=time)
    ways = splits(table)
    assert ways and all(not set(question[split.train]) & set(question[split.test]) for split in ways)


def test_a_forecaster_is_not_shown_the_outcomes_that_it_is_tested_on():
    table = table_of(50)
    assert np.isnan(held_out(table, splits(table), lambda _, test: {"peek": test.truth})["peek"]).all()


def test_a_sample_keeps_series_whole():
    table = sample(table_of(5000, series=np.arange(5000) % 100, time=np.arange(5000) // 100), 1000)
    assert np.bincount(table.labels["series"].codes).tolist() == [50] * 20


def test_the_interval_of_a_gain_is_the_cluster_robust_one():
    clusters = np.arange(900) // 9
    table = table_of(900, cluster=clusters)
    mean = (table.human + table.only_ai) / 2
    gain = compare(table, {"human": table.human, "mean": mean}, "human")["mean"].gain
    before, after = ((each - table.truth) ** 2 for each in (table.human, mean))
    # A ratio of sums is the slope through the origin, with these weights.
    fit = sm.WLS(before - after, before, weights=1 / before).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}
    )
    reach = student.ppf(0.975, 99) * fit.bse[0]
    assert [gain.low, gain.high] == pytest.approx([fit.params[0] - reach, fit.params[0] + reach])


def test_each_series_counts_on_its_own_scale():
    """Halving a small series' error and leaving a huge one's removes a quarter of the absolute error."""
    size = np.tile([1.0, 1e6], 20)
    table = Forecasts.of(np.arange(40), np.arange(40) + size, size, series=size, time=np.arange(40) // 2)
    better = table.truth + np.where(size == 1, 0.5, size)
    score = compare(table, {"human": table.human, "better": better}, "human", "absolute")["better"]
    assert (score.gain.estimate, score.loss.estimate) == pytest.approx((0.25, (1e6 + 0.5) / 2), rel=0.01)


def test_a_panel_gets_planners_figures_and_results_by_series_and_horizon(demand):
    result = audit(demand, loss="absolute")
    tested = result.backtest
    assert result.recommendation == "combine" and tested.comparison.by_series
    assert tested.comparison.gain.estimate > 0.25  # the mean of the two would gain 1 − √½
    assert {each.role: each.helped for each in tested.breakdowns} == {"series": 12, "horizon": 2}
    assert tested.timeline.cumulative_gain["rule"][-1] == pytest.approx(tested.comparison.gain.estimate)

    made = demand["week"] - pd.to_timedelta(7 * demand["horizon"], "D")
    rows = demand[made >= pd.Timestamp(tested.timeline.periods[0]) - pd.Timedelta(7, "D")]
    assert len(rows) == tested.comparison.rows
    wape = {side: (rows[side] - rows["truth"]).abs().sum() / rows["truth"].sum() for side in ("human", "ai")}
    bias = rows["ai"].sum() / rows["truth"].sum() - 1
    assert vars(tested.pooled["ai"]) == pytest.approx(
        {"wape": wape["ai"], "bias": bias, "value_added": wape["human"] - wape["ai"]}
    )
    assert "Time: week" in str(result) and "Series: product" in str(result)


def test_later_outcomes_do_not_reach_earlier_results(demand):
    late = demand["week"] > demand["week"].quantile(0.9)
    one = demand["product"] == "p3"
    curves = [
        np.array(audit(table[one], item="").backtest.timeline.cumulative_gain["rule"][:30])
        for table in (demand, demand.assign(truth=demand["truth"] + late))
    ]
    assert curves[0][-1] != 0
    np.testing.assert_allclose(curves[0] / curves[0][-1], curves[1] / curves[1][-1])


def test_a_short_history_says_how_many_periods_there_are(demand):
    result = audit(demand[demand["week"] < "2024-02-10"])
    assert (result.recommendation, result.best.verdict) == ("no change", "not enough evidence")
    assert "periods; there are 6" in str(result)
    assert [each.of for each in result.backtest.breakdowns] == ["ai", "ai"]
