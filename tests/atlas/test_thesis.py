import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import CompareMeans

from complementarity.paper.covariance import Covariance
from replication.atlas.study import survey
from replication.atlas.thesis import MEANS, by_study, rank_correlation, thesis


def atlas_of(studies, seed=0):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(studies, len(MEANS))), columns=MEANS)
    return table.assign(
        study=table.index.astype(str),
        conditional_correlation_low=table["conditional_correlation"] - 0.5,
        ai_adds=table["gain_over_people"] > 0,
        beats_both=table["gain_over_people"] > 1,
        is_language_model=table.index % 2 == 0,
    )


def answers(atlas):
    return thesis(by_study(atlas)).set_index("key")


def test_the_answers_match_pandas_and_statsmodels():
    atlas = atlas_of(14)
    found = answers(atlas)
    ranks = atlas[MEANS].corr("spearman")
    assert found.loc["error_correlation:gain", "estimate"] == approx(ranks.loc["error_correlation", "gain"])
    failing = atlas[atlas["conditional_correlation_low"] > 0]
    counts = failing["ai_adds"].sum(), len(failing)
    assert tuple(found.loc["adds_though_it_fails", ["count", "studies"]]) == counts
    assert list(found.loc["adds_though_it_fails", ["low", "high"]]) == approx(
        proportion_confint(*counts, method="beta")
    )
    welch = CompareMeans.from_data(atlas["error_correlation"][::2], atlas["error_correlation"][1::2])
    interval = found.loc["language_models:error_correlation", ["low", "high"]]
    assert list(interval) == approx(welch.tconfint_diff(usevar="unequal"))


def test_more_forecasters_of_one_study_are_no_more_evidence():
    atlas = atlas_of(8)
    pd.testing.assert_frame_equal(answers(pd.concat([atlas, *[atlas[:1]] * 7])), answers(atlas))


def test_the_rank_correlation_rarely_finds_a_pattern_in_noise():
    found = [rank_correlation(atlas_of(14, seed), "error_correlation", "gain") for seed in range(300)]
    assert 0.01 < np.mean([answer.low > 0 or answer.high < 0 for answer in found]) < 0.08


def test_one_study_gives_counts_and_no_correlation():
    found = answers(atlas_of(1))
    assert found.loc[found["kind"] != "share", "low"].isna().all()
    assert found.loc["ai_adds", "studies"] == 1


@pytest.mark.parametrize("correlation", [-0.5, 0.5])
def test_a_gaussian_study_gives_the_closed_forms(correlation):
    truth, slip, other = np.random.default_rng(0).normal(size=(3, 6000))
    noise = 2 * (correlation * slip + (1 - correlation**2) ** 0.5 * other)
    signals = {"item": np.arange(6000), "truth": truth, "human": truth + slip, "ai": truth + noise}
    frame = pd.DataFrame(signals).assign(cluster=np.arange(6000), forecaster="model", strategy="baseline")
    found = survey("simulated", frame, {"is_language_model": ["mod*"]}, 0.05, 5, 0, {"draws": 200})
    (row,) = found.findings.itertuples()
    sigma = Covariance.of_noisy_signals(1, 1, 2, correlation)
    best = sigma.gain(sigma.beta) / sigma.human_mse  # 0 where the human's noise is ρ times the AI's
    assert [row.error_correlation, row.conditional_correlation] == approx([correlation] * 2, abs=0.03)
    assert [row.predicted_gain, row.ols_gain, row.gain_over_people] == approx([best] * 3, abs=0.025)
    assert row.gain == approx(1 - sigma.human_mse * (1 - best), abs=0.03)
    assert row.recommendation == ("combine" if best else "recalibrate")
    assert row.ai_adds == row.beats_both == bool(best)
    assert row.is_language_model and row.is_live is None and "simulated" in found.page
