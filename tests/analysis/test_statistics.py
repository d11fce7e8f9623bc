import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from pytest import approx
from scipy.stats import bootstrap
from signals import clustered, seeds

from complementarity.paper.accuracy import accuracy
from replication.analysis.cross_validation import cross_validate
from replication.analysis.table_1 import table_1


@settings(max_examples=10)
@given(seeds)
def test_the_statistics_match_pandas_and_statsmodels(seed):
    table = clustered(seed)
    found = accuracy(table, draws=10)
    human, ai = table["human"] - table["truth"], table["ai"] - table["truth"]
    given_truth = [smf.ols(f"{name} ~ truth", table).fit().resid for name in ("human", "ai")]
    expected = {
        "human_mse": (human**2).mean(),
        "ai_mse": (ai**2).mean(),
        "average_mse": (((human + ai) / 2) ** 2).mean(),
        "calibrated_human_mse_in_sample": (smf.ols("truth ~ human", table).fit().resid ** 2).mean(),
        "error_correlation": human.corr(ai),
        "conditional_correlation": given_truth[0].corr(given_truth[1]),
        "coupling": table["human"].cov(table["ai"]) / table["ai"].var(),
    }
    assert {name: found[name] for name in expected} == approx(expected)
    assert accuracy(table.sample(frac=1, random_state=0), draws=10) == approx(found)


@pytest.mark.parametrize("clusters", [80, 5000])
def test_the_interval_matches_scipys_bootstrap_of_clusters(clusters):
    table = clustered(0, clusters)
    sums = (
        ((table["human"] - table["truth"]) ** 2).groupby(table["cluster"]).agg(["sum", "size"]).to_numpy().T
    )
    expected = bootstrap(
        sums,
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=1,
    ).confidence_interval
    found = accuracy(table)
    assert [found["human_mse_low"], found["human_mse_high"]] == approx(
        expected, abs=0.06 * (expected.high - expected.low)
    )


def test_a_constant_forecast_has_no_conditional_correlation():
    found = accuracy(clustered(0).assign(ai=0.3))
    assert np.isnan([found["conditional_correlation"], found["coupling"]]).all()


def test_leave_one_cluster_out_matches_statsmodels():
    table, formulas = clustered(0, clusters=12), {"human": "truth ~ human", "ols": "truth ~ human + ai"}
    found = cross_validate(table, folds=12, repeats=2)
    for method, formula in formulas.items():
        errors = [
            smf.ols(formula, table.drop(rows.index)).fit().predict(rows) - rows["truth"]
            for _, rows in table.groupby("cluster")
        ]
        assert found[method] == approx(np.mean(np.concatenate(errors) ** 2))


def test_table_1_counts_a_series_by_its_periods_and_skips_classes():
    table = (
        clustered(0, clusters=20)
        .rename(columns={"cluster": "time"})
        .assign(forecaster="a", strategy="baseline")
    )
    settings = {"rules": {}, "cross_validation": {"repeats": 1}, "bootstrap": {"draws": 10}}
    assert list(table_1("mine", table, **settings)["clusters"]) == [20]
    skipped = table_1("mine", table.rename(columns={"human": "human_cat"}), **settings)
    assert skipped.empty and set(accuracy(clustered(0), draws=10)) < set(skipped)
