"""Each verdict must follow the results: change them, and it changes."""

from functools import partial

import pandas as pd
import pytest
import yaml
from mirror import ROOT

from replication.claims.claim import DIFFERS, NOT_TESTABLE, REPRODUCED
from replication.claims.empirical import PAPERS_MODELS, prompting_claims
from replication.claims.shift import CONCLUSIONS, shift_claims, topic_seeds
from replication.claims.synthetic import synthetic_claims
from replication.simulation.paper_curves import paper_scores
from replication.simulation.sweeps import run_sweeps


@pytest.mark.parametrize(("correlation", "verdict"), [(0.8, DIFFERS), (0.99, REPRODUCED)])
def test_figure_2s_threshold_is_rho_times_the_ai_noise(correlation, verdict):
    settings = yaml.safe_load((ROOT / "config.yaml").read_bytes())["synthetic"]
    settings["human_noise_sweep"]["correlation"] = correlation
    claims = synthetic_claims(run_sweeps(settings, partial(paper_scores, shrinkage=0.5)))
    assert [claim.verdict for claim in claims if claim.where == "Figure 2"] == [verdict]


@pytest.mark.parametrize(
    ("topic", "delta", "verdict"),
    [("close/price/x", -0.1, REPRODUCED), ("close/price/x", 0.1, DIFFERS), ("weather", -0.1, NOT_TESTABLE)],
)
def test_the_sign_of_a_named_topic(topic, delta, verdict):
    row = {
        "study": "forecastbench",
        "forecaster": "a",
        "topic": topic,
        "delta_mean": delta,
        "coupling_shift": 0.0,
    }
    assert next(shift_claims(pd.DataFrame([row]))).verdict == verdict


@pytest.mark.parametrize(
    ("models", "negative", "verdict"),
    [
        (PAPERS_MODELS, 1, REPRODUCED),
        (PAPERS_MODELS, 3, DIFFERS),
        (dict.fromkeys(PAPERS_MODELS, "stand-in"), 1, NOT_TESTABLE),
    ],
)
def test_only_the_papers_models_count_for_its_strategies(models, negative, verdict):
    table = pd.DataFrame({"study": ["forecastbench"] * 9 + ["tess"] * 3, "strategy": list("abcdefghijkl")})
    table["forecaster"] = table["study"].map(models)
    scored = table.assign(
        error_correlation=[-0.1] * negative + [0.5] * (12 - negative),
        robust_mse=1.0,
        calibrated_human_mse=1.0,
        calibrated_ai_mse_in_sample=1.0,
    )
    assert next(prompting_claims(scored, table)).verdict == verdict


@pytest.mark.parametrize(
    ("deltas", "conclusions"),
    [
        ([-1, 3, 2], [True, True, True]),
        ([1, 2, 3], [False, False, False]),
        ([None, -2, -1], [False, False, None]),
        ([None, None, None], [None, None, None]),
    ],
)
def test_a_seeds_conclusions_follow_its_deltas(deltas, conclusions):
    rows = pd.DataFrame({"topic": ["price/close", "b", "c"], "coupling_shift": [0.1, -0.2, 0.3]})
    rows = rows.assign(study="s", forecaster="a", seed=0, delta_mean=pd.Series(deltas, dtype=float))
    assert topic_seeds(rows).loc[0, CONCLUSIONS].tolist() == conclusions
