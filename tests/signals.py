"""Random covariance matrices and samples, for the tests of the statistics."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from complementarity.paper.covariance import Covariance

seeds = st.integers(0, 2**32 - 1)


def covariance_of(matrix):
    return Covariance(*np.diag(matrix), matrix[0, 1], matrix[0, 2], matrix[1, 2])


def random_matrix(seed):
    """The covariance of (θ, φ, A), with the human calibrated as the paper assumes."""
    root = np.random.default_rng(seed).normal(size=(3, 6))
    matrix = root @ root.T
    scale = np.array([1, matrix[0, 1] / matrix[1, 1], 1])
    return matrix * np.outer(scale, scale)


matrices = seeds.map(random_matrix)


def clustered(seed, clusters=60, beta=0.5, topics=4):
    """Uneven clusters with shared errors, in which the best weight on the AI's residual is `beta`."""
    random = np.random.default_rng(seed)
    cluster = np.repeat(np.arange(clusters), random.integers(1, 6, clusters))
    human, residual, error = (
        random.normal(size=(3, len(cluster))) + random.normal(size=(3, clusters))[:, cluster]
    ) / 2**0.5
    return pd.DataFrame(
        {
            "item": [f"item {row:06}" for row in range(len(cluster))],
            "cluster": cluster,
            "topic": [f"topic {code % topics}" for code in cluster],
            "truth": 2 + 0.8 * human + beta * residual + error,
            "human": human,
            "ai": 1 + 0.6 * human + residual,
        }
    )


def arrays(table):
    return table["truth"].to_numpy(), table["human"].to_numpy(), table["ai"].to_numpy()
