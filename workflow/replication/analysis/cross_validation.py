"""Table 1's held-out errors: repeated folds by cluster, with every method on the same folds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from complementarity import Forecasts
from complementarity.losses import squared_error
from complementarity.methods import fit_table
from complementarity.paper.linear import PAPER_SHRINKAGE
from complementarity.paper.moments import SIGNALS, codes_of

METHODS = ("certified", "human", "paper", "ols", "linear")


def cross_validate(
    table: pd.DataFrame,
    folds: int = 5,
    repeats: int = 10,
    seed: int = 0,
    alpha: float = 0.05,
    shrinkage: float = PAPER_SHRINKAGE,
    methods: Sequence[str] = METHODS,
) -> dict[str, float]:
    """One forecaster's mean squared error under each method; NaN with a single cluster."""
    cluster = codes_of(table["cluster"])
    count = cluster.max() + 1
    if count < 2:
        return dict.fromkeys(methods, np.nan)
    rows = Forecasts.of(*(table[name].to_numpy(float) for name in SIGNALS), cluster=cluster)
    random = np.random.default_rng(seed)
    totals = dict.fromkeys(methods, 0.0)
    for _ in range(repeats):
        fold = (random.permutation(count) % folds)[cluster]
        for held_out in range(min(folds, count)):
            train, test = rows.take(fold != held_out), rows.take(fold == held_out)
            for method in methods:
                forecast = fit_table(train, method, alpha, shrinkage).forecast(test)
                totals[method] += float(squared_error(test.truth, forecast).sum())
    return {method: total / (repeats * len(table)) for method, total in totals.items()}
