"""What a sample says of β, the best weight on a signal, and what follows for a rule."""

import math
from dataclasses import dataclass

from scipy.special import ndtri

from complementarity.inference.dependence import MINIMUM_CLUSTERS

# A negative weight uses the AI in reverse. It gets this share of α, so it needs overwhelming evidence.
REVERSE_SHARE = 0.02
POWER = 0.8


@dataclass(frozen=True)
class Evidence:
    """`beta_low` and `beta_high` each fail with a chance of about α. The wider interval from `beta_low` to
    `reverse_high` fails with a chance of α in all, and is the one that certifies."""

    clusters: int
    alpha: float
    human_mse: float
    residual_variance: float
    beta: float
    beta_low: float
    beta_high: float
    reverse_high: float
    standard_error: float

    @property
    def surest_beta(self) -> float:
        """The certifying interval's point nearest to zero."""
        return max(self.beta_low, 0.0) + min(self.reverse_high, 0.0)

    @property
    def certified_weight(self) -> float:
        """A weight b harms only past 2β, so go towards the estimate as far as twice the surest β."""
        reach = 2 * abs(self.surest_beta)
        return min(max(self.beta, -reach), reach) + 0.0

    @property
    def best_gain_high(self) -> float:
        """The upper bound on what any weight can gain, in units of the mean squared error."""
        return max(self.beta_low**2, self.beta_high**2) * self.residual_variance

    @property
    def largest_share(self) -> float:
        """The same as a share of the error."""
        return min(self.best_gain_high / self.human_mse, 1.0) if self.human_mse else 0.0

    def gain(self, weight: float, beta: float) -> float:
        return (2 * beta - weight) * weight * self.residual_variance + 0.0

    def clusters_to_settle(self, useful_share: float = 0.01) -> int | None:
        """How many more clusters would, with a chance of 80%, certify a weight or rule out a useful gain,
        if the estimate is right. 0 for a settled case; None where more of the same rows cannot help."""
        if self.surest_beta or self.best_gain_high < useful_share * self.human_mse:
            return 0
        if self.clusters < MINIMUM_CLUSTERS and not self.standard_error:
            return MINIMUM_CLUSTERS - self.clusters
        if not self.standard_error:
            return None
        useful_beta = math.sqrt(useful_share * self.human_mse / self.residual_variance)
        level = self.alpha * (1 - REVERSE_SHARE if self.beta > 0 else REVERSE_SHARE)
        # A bound must move this many standard errors, each of which shrinks as 1/√clusters.
        precision = max(
            abs(self.beta) / (ndtri(POWER) - ndtri(level)),
            (useful_beta - abs(self.beta)) / (ndtri(POWER) - ndtri(self.alpha)),
        )
        if not precision:
            return None
        needed = math.ceil(self.clusters * (self.standard_error / precision) ** 2)
        return max(needed, MINIMUM_CLUSTERS, self.clusters + 1) - self.clusters
