"""An allowance for errors of a kind that the sample has not met.

A sample of n misses something that happens once in n/3 about one time in twenty (the rule of three). No
estimate of spread or skew can see that, so a gain must outweigh it too.
"""

from dataclasses import dataclass

from complementarity.arrays import Floats, dot
from complementarity.inference.dependence import Dependence


@dataclass(frozen=True)
class Exposure:
    """The rows' total gain, the total that they could lose, and how many independent rows that is worth."""

    gain: float
    at_stake: float
    effective_rows: float

    @classmethod
    def of(cls, gains: Floats, worst_losses: Floats, dependence: Dependence) -> "Exposure":
        total, at_stake = float(gains.sum()), float(worst_losses.sum())
        deviations, by_cluster = gains - total / len(gains), dependence.sum(worst_losses)
        squares, clustered = dot(by_cluster, by_cluster), dependence.sum(deviations)
        # Rows count for as much as they behave independently, and for no less than their clusters.
        if spread := dot(deviations, deviations):
            design_effect = max(dot(clustered, clustered) / spread, 1.0)
            squares = min(squares, design_effect * dot(worst_losses, worst_losses))
        return cls(total, at_stake, at_stake**2 / squares if squares else len(gains))

    def is_outweighed(self, alpha: float) -> bool:
        """Whether the gain stays positive if as many rows as could have gone unseen met their worst case."""
        unseen = 1 - alpha ** (1 / self.effective_rows)
        return bool((1 - unseen) * self.gain > unseen * self.at_stake)
