"""A study's rows of the atlas: what its audit finds, beside what the paper's theory says of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from complementarity import Forecasts
from complementarity.auditing.findings import USE_IT, Finding
from complementarity.inference.intervals import Interval
from complementarity.losses import squared_error
from complementarity.paper.accuracy import accuracy
from complementarity.paper.covariance import ratio
from complementarity.paper.moments import Moments, codes_of, group_sums
from replication.analysis.placebo import placebo
from replication.atlas.views import one_against_rest

CORRELATIONS = [
    f"{kind}_correlation{end}" for kind in ("error", "conditional") for end in ("", "_low", "_high")
]


def atlas_row(
    table: Forecasts, finding: Finding, losses: pd.Series, bootstrap: Mapping[str, Any]
) -> dict[str, Any]:
    """One forecaster's row, from its complete table and its leaderboard `losses` by method.

    The table's `cluster` is what the correlations' bootstrap draws.
    """
    assert finding.record and finding.record.complementarity, "a study has outcomes"
    flat, team, held_out = one_against_rest(table), finding.record.complementarity, finding.record.comparison
    rows = pd.DataFrame({"truth": flat.truth, "human": flat.human, "ai": flat.only_ai})
    rows["cluster"] = flat.labels["cluster"].codes
    errors = accuracy(rows, **bootstrap)
    sigma = Moments.of(group_sums(rows, codes_of(rows["cluster"])).sum(axis=0)).covariance
    return {
        "forecaster": finding.name,
        "n": len(table),
        "clusters": errors["clusters"],
        "human_mse": squared_error(table.truth, table.human).mean(),
        "ai_mse": squared_error(table.truth, table.only_ai).mean(),
        **{column: errors[column] for column in CORRELATIONS},
        **placebo(rows, **bootstrap),
        "recommendation": finding.recommendation,
        "verdict": finding.verdict,
        **bounded("gain", held_out.gain if held_out else Interval(np.nan, np.nan, np.nan)),
        **bounded("gain_over_people", team.over_people),
        **bounded("gain_over_ai", team.over_ai),
        "ai_adds": finding.verdict == USE_IT,
        "beats_both": team.is_shown,
        "kappa": float(sigma.kappa),
        "predicted_gain": float(ratio(sigma.gain(sigma.beta), sigma.human_mse)),
        "ols_gain": 1 - losses["ols"] / losses["calibrated_human"]
        if losses.get("calibrated_human")
        else np.nan,
    }


def bounded(name: str, share: Interval) -> dict[str, float]:
    return {name: share.estimate, f"{name}_low": share.low, f"{name}_high": share.high}
