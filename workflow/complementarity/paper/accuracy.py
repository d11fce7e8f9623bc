"""How large the human's and the AI's errors are and how they correlate, with intervals by cluster."""

import numpy as np
import pandas as pd

from complementarity.paper.covariance import Real, ratio
from complementarity.paper.moments import Moments, Plane, codes_of, group_sums

MOST_GROUPS = 2000


def statistics(moments: Moments) -> dict[str, Real]:
    sigma = moments.covariance
    return {
        "human_mse": moments.mse(Plane(0, 1, 0)),
        "ai_mse": moments.mse(Plane(0, 0, 1)),
        "average_mse": moments.mse(Plane(0, 0.5, 0.5)),
        "calibrated_human_mse_in_sample": np.maximum(sigma.human_mse, 0),
        "calibrated_ai_mse_in_sample": np.maximum(sigma.truth - ratio(sigma.truth_ai**2, sigma.ai), 0),
        "error_correlation": sigma.error_correlation,
        "conditional_correlation": sigma.conditional_correlation,
        "kappa": sigma.kappa,
        "coupling": sigma.coupling,
    }


def accuracy(table: pd.DataFrame, draws: int = 2000, level: float = 0.95, seed: int = 0) -> dict[str, float]:
    """One forecaster's `n`, `clusters` and `statistics`, each with a percentile interval `_low` to `_high`.

    Past 2,000 clusters, they are dealt at random into 2,000 groups, which are as independent as the clusters.
    """
    random = np.random.default_rng(seed)
    groups = codes_of(table["cluster"])
    clusters = int(groups.max()) + 1
    if clusters > MOST_GROUPS:
        groups = (random.permutation(clusters) % MOST_GROUPS)[groups]
    sums = group_sums(table, groups)
    count = len(sums)
    times_drawn = np.empty((draws, count))
    for row, picks in zip(
        times_drawn, random.integers(count, size=(draws, count), dtype=np.uint16), strict=True
    ):
        row[:] = np.bincount(picks, minlength=count)
    resampled = statistics(Moments.of(times_drawn @ sums))
    result: dict[str, float] = {"n": len(table), "clusters": clusters}
    for name, value in statistics(Moments.of(sums.sum(axis=0))).items():
        defined = np.extract(np.isfinite(resampled[name]), resampled[name])
        usable = count > 1 and len(defined)
        low, high = np.quantile(defined, [0.5 - level / 2, 0.5 + level / 2]) if usable else (np.nan, np.nan)
        result |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
    return result
