"""What holds for every Σ in an uncertainty set: Lemma 3.5 and Propositions 3.4, 3.6 and 3.9 to 3.11."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Booleans
from complementarity.paper.covariance import Covariance, Real, ratio


@dataclass(frozen=True)
class UncertaintySet:
    """The matrices that agree with `known` on all but Cov(θ, A), with Cov(θ, A) ≥ δ and Cov(φ, A | θ) ≤ γ.

    γ = 0 is the case of negatively correlated errors (Proposition 3.4). `known.truth_ai` is never read.
    """

    known: Covariance
    delta: Real
    gamma: Real = 0.0

    @property
    def kappa(self) -> Real:
        """The least κ in the set: δ Var(φ|θ) / Var φ − γ."""
        return self.delta * self.known.human_noise_share - self.gamma

    @property
    def guarantees_a_gain(self) -> bool | Booleans:
        """The condition of Proposition 3.6."""
        return self.kappa > 0

    @property
    def residual_weight(self) -> Real:
        """The lower bound b on β (Lemma 3.5, Proposition 3.9), or 0 where there is no guarantee."""
        return ratio(np.maximum(self.kappa, 0), self.known.residual_variance)

    @property
    def raw_weight(self) -> Real:
        """The b* of the rule φ + b·A, or 0 where there is no guarantee."""
        return ratio(np.maximum(self.kappa, 0), self.known.ai)

    @property
    def guaranteed_gain(self) -> Real:
        """The least that φ + b*·A gains (Proposition 3.6): κ² / Var A."""
        return self.raw_weight * self.kappa


def monotone_weight(sensitivity: Real, human_mse: Real, residual_variance: Real) -> Real:
    """The weight of Proposition 3.11. Proposition 3.10 gives Cov(r̃, θ) ≥ k · E Var(θ|H)."""
    return ratio(sensitivity * human_mse, residual_variance)
