"""Folds for cross-validation, over rows that stand in the order of their clusters."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from complementarity.arrays import Floats
from complementarity.inference.dependence import Dependence

FOLDS = 10
WARM_UP = 2  # folds that have too little past to be fitted on it alone


@dataclass(frozen=True, eq=False)
class Folds:
    """Runs of whole clusters.

    Attributes:
        starts: The first row of each fold, and then the number of rows.
        excluded: From each fold's fit: the rows held out and, in time, those that share their errors.
    """

    starts: list[int]
    excluded: list[slice]

    @classmethod
    def of(cls, dependence: Dependence, gap: int = 0, forward: bool = False) -> "Folds":
        """In time they are blocks, with a `gap` of periods on each side. If `forward`, each block
        after the warm-up is fitted on the past alone."""
        count = dependence.count
        firsts = np.append(0, np.cumsum(dependence.sizes)).astype(int)
        edges = np.linspace(0, count, min(FOLDS, count) + 1).round().astype(int).tolist()
        excluded = []
        for number, (first, last) in enumerate(pairwise(edges)):
            stop = count if forward and number >= WARM_UP else min(last + gap, count)
            excluded.append(slice(int(firsts[max(first - gap, 0)]), int(firsts[stop])))
        return cls(firsts[edges].tolist(), excluded)

    @cached_property
    def held_out(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts)]

    @cached_property
    def edges(self) -> list[int]:
        """Of the stretches of rows that every fold's fit takes or leaves whole."""
        return sorted({*self.starts, *(end for rows in self.excluded for end in (rows.start, rows.stop))})

    @cached_property
    def kept(self) -> Floats:
        """For each fold, 1 for the stretches that its fit takes."""
        return np.array(
            [[not rows.start <= edge < rows.stop for edge in self.edges[:-1]] for rows in self.excluded],
            float,
        )
