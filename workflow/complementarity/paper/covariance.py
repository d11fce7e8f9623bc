"""The covariance matrix Σ of truth θ, human H and AI A, and what follows from it."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from complementarity.arrays import Floats

Real: TypeAlias = float | Floats  # one case, or an array of many


def ratio(numerator: Real, denominator: Real) -> Real:
    """A quotient that is 0 where the denominator is not positive: a constant signal gets no slope."""
    return numerator / np.where(denominator <= 0, np.inf, denominator)


@dataclass(frozen=True)
class Covariance:
    """Three variances and three covariances. φ = E[θ|H] is the calibrated human, and r the part of A that H
    does not predict (equation 1).

    >>> float(Covariance.of_noisy_signals(truth_sd=1.5, human_sd=1.5, ai_sd=1.5, correlation=0.0).human_mse)
    1.125
    """

    truth: Real
    human: Real
    ai: Real
    truth_human: Real
    truth_ai: Real
    human_ai: Real

    @classmethod
    def of_noisy_signals(cls, truth_sd: Real, human_sd: Real, ai_sd: Real, correlation: Real) -> "Covariance":
        """The model of appendix B.2.1: each signal is θ plus an error, and the errors correlate."""
        shared = truth_sd**2
        both = shared + correlation * human_sd * ai_sd
        return cls(shared, shared + human_sd**2, shared + ai_sd**2, shared, shared, both)

    @property
    def calibration_slope(self) -> Real:
        """The slope of φ in H."""
        return ratio(self.truth_human, self.human)

    @property
    def calibrated_variance(self) -> Real:
        """Var φ, which is also Cov(θ, φ)."""
        return self.calibration_slope * self.truth_human

    @property
    def human_mse(self) -> Real:
        """σ_H² = Var(θ|H), the calibrated human's mean squared error."""
        return self.truth - self.calibrated_variance

    @property
    def ai_slope(self) -> Real:
        """The slope of E[A|H] in H, so that r = A − ai_slope · H."""
        return ratio(self.human_ai, self.human)

    @property
    def residual_variance(self) -> Real:
        """Var r."""
        return self.ai - self.ai_slope * self.human_ai

    @property
    def kappa(self) -> Real:
        """κ = Cov(θ − φ, A) = Cov(θ, r): what the AI knows of the human's error."""
        return self.truth_ai - self.calibration_slope * self.human_ai

    @property
    def beta(self) -> Real:
        """β = κ / Var r, the best weight on r (equation 2)."""
        return ratio(self.kappa, self.residual_variance)

    @property
    def human_noise_share(self) -> Real:
        """Var(φ|θ) / Var φ, which equals σ_H² / Var θ."""
        return ratio(self.human_mse, self.truth)

    @property
    def _shared_noise(self) -> Real:
        """Cov(H, A | θ)."""
        return self.human_ai - ratio(self.truth_human * self.truth_ai, self.truth)

    @property
    def conditional_covariance(self) -> Real:
        """Cov(φ, A | θ), the quantity that the paper's conditions bound."""
        return self.calibration_slope * self._shared_noise

    @property
    def conditional_correlation(self) -> Real:
        """Corr(H, A | θ); NaN where the truth leaves a signal nothing to vary."""
        return _correlation(
            self._shared_noise,
            self.human - ratio(self.truth_human**2, self.truth),
            self.ai - ratio(self.truth_ai**2, self.truth),
            scale=self.human * self.ai,
        )

    @property
    def error_correlation(self) -> Real:
        """Corr(H − θ, A − θ), which Figure 5 shows; NaN where an error is constant."""
        return _correlation(
            self.human_ai - self.truth_human - self.truth_ai + self.truth,
            self.human - 2 * self.truth_human + self.truth,
            self.ai - 2 * self.truth_ai + self.truth,
            scale=(self.human + self.truth) * (self.ai + self.truth),
        )

    @property
    def coupling(self) -> Real:
        """Cov(H, A) / Var A, the statistic of appendix B.5 that needs no outcomes; NaN for a constant AI."""
        return np.where(self.ai > 0, ratio(self.human_ai, self.ai), np.nan)

    def gain(self, weight: Real) -> Real:
        """How far φ + b·r lowers the mean squared error: (2bβ − b²) Var r."""
        return 2 * weight * self.kappa - weight**2 * self.residual_variance

    def raw_gain(self, weight: Real) -> Real:
        """How far the paper's φ + b·A lowers it: 2bκ − b² Var A."""
        return 2 * weight * self.kappa - weight**2 * self.ai


def _correlation(covariance: Real, first: Real, second: Real, scale: Real) -> Real:
    product = first * second
    return covariance / np.sqrt(np.where(product > 1e-13 * scale, product, np.nan))
