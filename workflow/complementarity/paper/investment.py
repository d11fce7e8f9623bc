"""Section 3.1: invest or not, when success means θ ≥ τ and θ is Gaussian given the signals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from complementarity.arrays import Booleans, Floats
from complementarity.paper.covariance import Real, ratio

CERTAIN = 1e300  # the z-score of probability 1; unlike infinity, it can be multiplied by 0


def utility(invest: ArrayLike, success: ArrayLike, cost: float) -> Floats:
    """Equation 3."""
    return np.multiply(invest, np.subtract(success, cost))


def human_threshold(threshold: float, cost: float, human_mse: Real) -> Real:
    """x_H: d_H invests once φ reaches it (equation 4)."""
    return threshold + ndtri(cost) * np.sqrt(human_mse)


def overrule(human_invests: Booleans, low: Floats, high: Floats, hurdle: float) -> Booleans:
    """d_J (equation 6): leave the human's choice only where a bound on the chance of success demands it.

    The bounds and the hurdle (the cost) are all probabilities, or all z-scores.
    """
    return (low >= hurdle) | (human_invests & (high >= hurdle))


@dataclass(frozen=True)
class Posterior:
    """θ given the signals: mean φ + βr and variance σ_H² − β² Var r (equation 5). `margin` is φ − τ.

    Chances of success are given as z-scores, P = Φ(z), which spares a costly Φ for each row.
    """

    margin: Floats
    residual: Floats
    human_mse: Real
    residual_variance: Real

    def z(self, beta: Real) -> Floats:
        """The chance of success. At β = 0 it is p_H."""
        return (self.margin + beta * self.residual) / self._spread(beta)

    def paper_envelope(self, weight: Real) -> tuple[Floats, Floats]:
        """P_low and P_high, which hold for every β ≥ b."""
        above = self.margin + weight * self.residual
        falling, failing = self.residual < 0, above < 0
        low = above / self._spread(weight) - CERTAIN * (falling | failing)
        high = above / self._spread(0.0) + CERTAIN * ~(falling & failing)
        return low, high

    def exact_envelope(self, beta_low: Real, beta_high: Real) -> tuple[Floats, Floats]:
        """The least and greatest chance of success over an interval of β.

        z(β) has one stationary point, β = −r σ_H² / (Var r · m), so the extremes lie there or at an end.
        """
        pull = -self.residual * self.human_mse * np.sign(self.margin)
        stationary = ratio(pull, self.residual_variance * np.abs(self.margin))
        first, last = self.z(beta_low), self.z(beta_high)
        between = self.z(np.clip(stationary, beta_low, beta_high))
        return np.minimum(np.minimum(first, last), between), np.maximum(np.maximum(first, last), between)

    def _spread(self, beta: Real) -> Real:
        # With no variance left the outcome is certain; the tiny floor keeps its sign.
        return np.sqrt(np.maximum(self.human_mse - beta**2 * self.residual_variance, 1e-300))
