import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx
from scipy.stats import bootstrap
from signals import arrays, clustered, seeds

from replication.analysis.placebo import placebo


def every_pairing(truth, human, ai):
    """The error correlation with each row beside every row's AI, which pools all shuffles."""
    return np.corrcoef(np.repeat(human - truth, len(ai)), (ai - truth[:, None]).ravel())[0, 1]


def excess(truth, human, ai):
    return np.corrcoef(human - truth, ai - truth)[0, 1] - every_pairing(truth, human, ai)


@settings(max_examples=10, derandomize=True)
@given(seeds)
def test_the_placebo_pools_every_shuffle_and_ignores_the_order_of_rows(seed):
    table = clustered(seed)
    found = placebo(table, draws=20)
    assert found["shuffled_correlation"] == approx(every_pairing(*arrays(table)))
    assert found["excess_correlation"] == approx(excess(*arrays(table)))
    assert placebo(table.sample(frac=1, random_state=0), draws=20) == approx(found)


@pytest.mark.parametrize("knows", [0, 1])
def test_independent_noise_gives_the_closed_form(knows):
    """With H = θ/2 + noise, A = knows·θ + noise, and unit variances. An AI with skill falls below it."""
    truth, slip, noise = np.random.default_rng(0).normal(size=(3, 20_000))
    table = pd.DataFrame({"truth": truth, "human": truth / 2 + slip, "ai": knows * truth + noise})
    found = placebo(table.assign(cluster=table.index), draws=200)
    shuffled = 0.5 / np.sqrt(1.25 * (2 + knows))
    assert found["shuffled_correlation"] == approx(shuffled, abs=0.02)
    assert found["excess_correlation"] == approx(-knows * shuffled, abs=0.02)


def test_the_interval_matches_scipys_bootstrap_of_clusters():
    table = clustered(0, clusters=40)
    clusters = [np.array(arrays(rows)) for _, rows in table.groupby("cluster")]
    low, high = bootstrap(
        [np.arange(40)],
        lambda drawn: excess(*np.hstack([clusters[each] for each in drawn])),
        method="percentile",
        n_resamples=2000,
        rng=1,
    ).confidence_interval
    found = placebo(table)
    bounds = [found["excess_correlation_low"], found["excess_correlation_high"]]
    assert bounds == approx([low, high], abs=0.06 * (high - low))


def test_a_constant_ai_leaves_nothing_over_and_one_cluster_gives_no_interval():
    found = placebo(clustered(0).assign(ai=0.3, cluster=1))
    assert found["excess_correlation"] == approx(0, abs=1e-9)
    assert np.isnan([found["excess_correlation_low"], found["shuffled_correlation_high"]]).all()
