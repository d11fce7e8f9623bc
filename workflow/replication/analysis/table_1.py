"""Table 1: errors, their correlations, and what each rule makes of them, by forecaster and strategy."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from complementarity.paper.accuracy import accuracy
from replication.analysis import placebo
from replication.analysis.clusters import with_clusters
from replication.analysis.cross_validation import cross_validate

FITTED = {
    "human": "calibrated_human_mse",
    "paper": "robust_mse",
    "ols": "ols_mse",
    "linear": "linear_mse",
    "certified": "certified_mse",
}
FIRST = [
    *("study", "forecaster", "strategy", "n", "clusters", "human_mse", "ai_mse", "calibrated_human_mse"),
    *("error_correlation", "conditional_correlation", "robust_mse", "certified_mse", "linear_mse"),
    "calibrated_human_mse_in_sample",
]
BOOTSTRAPPED = [
    *("human_mse", "ai_mse", "average_mse", "calibrated_human_mse_in_sample", "calibrated_ai_mse_in_sample"),
    *("error_correlation", "conditional_correlation", "kappa", "coupling"),
]
FLAGS = ["stand_in", "may_leak"]  # only prompted tables have them
WITH_BOUNDS = [name + end for name in BOOTSTRAPPED for end in ("", "_low", "_high")]
COLUMNS = list(dict.fromkeys([*FIRST, *WITH_BOUNDS, *placebo.COLUMNS, *FITTED.values(), *FLAGS]))


def table_1(
    study: str,
    table: pd.DataFrame,
    rules: Mapping[str, Any],
    cross_validation: Mapping[str, Any],
    bootstrap: Mapping[str, Any],
) -> pd.DataFrame:
    """One study's rows. A study of classes has none: the paper's rule is for numbers."""
    if "human" not in table or table.empty:
        return pd.DataFrame(columns=COLUMNS)
    rows = []
    for (forecaster, strategy), group in with_clusters(table).groupby(["forecaster", "strategy"], sort=False):
        fitted = cross_validate(group, **cross_validation, **rules)
        rows.append(
            {"study": study, "forecaster": forecaster, "strategy": strategy}
            | accuracy(group, **bootstrap)
            | placebo.placebo(group, **bootstrap)
            | {column: fitted[method] for method, column in FITTED.items()}
            | {flag: flag in group and bool(group[flag].any()) for flag in FLAGS}
        )
    return pd.DataFrame(rows)[COLUMNS]
