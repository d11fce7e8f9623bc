"""The placebo for the correlation of errors, which both contain the outcome even if the AI knows nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from complementarity.paper.moments import Moments, codes_of, group_sums

MOST_GROUPS = 2000  # more clusters are dealt into this many groups, as for Table 1's other intervals
COLUMNS = [f"{kind}_correlation{end}" for kind in ("shuffled", "excess") for end in ("", "_low", "_high")]


def placebo(table: pd.DataFrame, draws: int = 2000, level: float = 0.95, seed: int = 0) -> dict[str, float]:
    """Corr(H − θ, A − θ) with the AI's forecasts shuffled among the rows, and the real one's excess over it.

    Each has a percentile interval, from a bootstrap by cluster.
    """
    random = np.random.default_rng(seed)
    clusters = codes_of(table["cluster"])
    sums = group_sums(table, (random.permutation(clusters.max() + 1) % MOST_GROUPS)[clusters])
    count = len(sums)
    times_drawn = random.multinomial(count, np.full(count, 1 / count), draws if count > 1 else 0)
    bounds = correlations(times_drawn @ sums).quantile([0.5 - level / 2, 0.5 + level / 2])
    found = pd.concat([correlations(sums.sum(axis=0, keepdims=True)), bounds])
    return dict(zip(COLUMNS, found.to_numpy().T.ravel().tolist(), strict=True))


def correlations(sums: np.ndarray) -> pd.DataFrame:
    """A shuffled A keeps its variance and on average covaries with nothing, so no shuffle is drawn."""
    sigma = Moments.of(sums).covariance
    shuffled = replace(sigma, truth_ai=0.0, human_ai=0.0).error_correlation
    return pd.DataFrame({"shuffled": shuffled, "excess": sigma.error_correlation - shuffled})
