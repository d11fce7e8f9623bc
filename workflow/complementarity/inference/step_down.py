"""Many tests with one chance of any false rejection (Romano and Wolf 2005)."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr

from complementarity.arrays import Floats

DRAWS = 10_000


def step_down(tests: Sequence[Callable[[float], bool]], correlations: Floats, alpha: float) -> list[bool]:
    """Which tests pass. Each says whether it does at a level.

    The level is that of the largest of the statistics that have not passed yet, taken as Gaussian with these
    correlations. So tests that are alike cost each other little, and those that have passed cost nothing.

    >>> step_down([lambda level: 0.001 < level, lambda level: 0.04 < level], np.eye(2), 0.05)
    [True, True]
    """
    passed, draws = np.zeros(len(tests), dtype=bool), None
    while left := np.flatnonzero(~passed).tolist():
        level = alpha
        if len(left) > 1:
            if draws is None:
                spreads, directions = np.linalg.eigh(correlations)
                root = directions * np.sqrt(np.maximum(spreads, 0)) @ directions.T
                draws = root @ np.random.default_rng(0).standard_normal((len(tests), DRAWS))
            critical = np.quantile(draws[left].max(axis=0), 1 - alpha)
            level = float(np.clip(ndtr(-critical), alpha / len(left), alpha))
        passed[left] = [tests[place](level) for place in left]
        if not passed[left].any():
            break
    return passed.tolist()
