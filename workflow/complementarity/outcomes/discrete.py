"""What all outcomes share that are one of a few values: any worst case is found by trying each."""

from abc import abstractmethod

import numpy as np

from complementarity.arrays import Floats, row_max
from complementarity.blockwise import by_blocks
from complementarity.models.sample import Sample
from complementarity.outcomes.outcome import Outcome


class Discrete(Outcome):
    @property
    @abstractmethod
    def possible(self) -> Floats:
        """The values that an outcome can take."""

    def possible_losses(self, forecast: Floats) -> Floats:
        """Each row's loss, with a column for each of those."""
        return np.array([self.loss(np.array([each]), forecast) for each in self.possible]).T

    def worst_case(self, before: Floats, after: Floats, allowance: float = 0.0) -> Floats:
        return row_max(self.possible_losses(after) - (1 + allowance) * self.possible_losses(before))

    def stakes(self, before: Floats, after: Floats, sample: Sample) -> tuple[Floats, Floats]:
        def reach(before: Floats, after: Floats) -> Floats:
            gains = self.possible_losses(before) - self.possible_losses(after)
            return np.array([row_max(-gains), row_max(gains)]).clip(0).T

        worst, best = by_blocks(reach, before, after).T
        return worst, worst * best

    def extremes(self, before: Floats, after: Floats) -> tuple[Floats, Floats]:
        """For each row, the outcome under which a change does worst, and the one under which it does best."""
        gains = self.possible_losses(before) - self.possible_losses(after)
        return self.possible[gains.argmin(axis=1)], self.possible[gains.argmax(axis=1)]
