"""Confidence bounds on β, from inverting a score test on the clusters' sums. See docs/statistics.md."""

import math
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, dot
from complementarity.blockwise import by_blocks
from complementarity.inference.dependence import Dependence, Widening
from complementarity.inference.evidence import REVERSE_SHARE, Evidence
from complementarity.tuning import MOST_SKEW, NOISE_SKEW, SCORE_SKEW, UNSEEN_SKEW

BELOW, ABOVE = -1, 1


def quotient(numerator: float, denominator: float) -> float:
    """0 where the denominator is not positive: a constant signal gets no slope."""
    return numerator / denominator if denominator > 0 else 0.0


@dataclass(frozen=True)
class Dispersion:
    """The spread of β̂, as the clusters show it.

    Were the truth β̂ + d, its variance would be `variance` − 2d · `tilt` + d² · `concentration`, but no less
    than `floor`. `skews` holds estimates of its skewness, and `unseen_skew` is what may be hidden either way.
    """

    variance: float
    tilt: float
    concentration: float  # 1 / the effective number of clusters
    floor: float
    skews: tuple[float, float]
    unseen_skew: float

    def distance(self, critical: float, widening: float, side: int) -> float:
        """How far to one side of β̂ the test first rejects; infinite if it never does.

        `widening` is what dependence between clusters does to the spread about β̂.
        """
        for_skew = (2 * critical**2 + 1) / 6  # Cornish-Fisher
        # Skewed errors widen the noise alone, so that one outlier cannot veto an AI that is plainly good.
        skew = min(max(side * skew for skew in self.skews), MOST_SKEW)
        of_signal = critical + for_skew * self.unseen_skew
        of_noise = widening * max(critical + for_skew * skew, of_signal)
        # The least positive root of d² = critical² · variance(d), with each term's own critical value.
        lead = 1 - of_signal**2 * self.concentration
        half = side * of_signal * of_noise * self.tilt
        constant = of_noise**2 * self.variance
        discriminant = half**2 + lead * constant
        divisor = abs(discriminant) ** 0.5 + half
        rejects = lead > 0 or (discriminant > 0 and divisor > 0)
        return max(quotient(constant, divisor) if rejects else math.inf, critical * self.floor**0.5)


@dataclass(frozen=True, eq=False)
class ScoreTest:
    """An estimate of β, which can be bounded at any level.

    Attributes:
        widenings: What dependence between the clusters does to `spread`.
        largest: No β is further from 0.
        fitted: The number of coefficients that were fitted on these rows.
    """

    beta: float
    spread: Dispersion
    widenings: list[Widening]
    largest: float
    dependence: Dependence
    fitted: int
    error_variance: float
    signal_variance: float

    def bound(self, level: float, side: int) -> float:
        count, fitted = self.dependence.count, self.fitted
        if count < max(self.dependence.fewest, fitted + 2):
            return side * self.largest
        critical = Widening((count - 2) / (count - fitted), count - fitted - 1).critical(level)
        widening = max([critical, *(each.critical(level) for each in self.widenings)]) / critical
        return side * min(side * self.beta + self.spread.distance(critical, widening, side), self.largest)

    def evidence(self, alpha: float) -> Evidence:
        """`alpha` is the chance that a bound fails."""
        factor = max([1.0, *(each.factor for each in self.widenings)])
        return Evidence(
            clusters=self.dependence.count,
            alpha=alpha,
            human_mse=self.error_variance,
            residual_variance=self.signal_variance,
            beta=self.beta,
            beta_low=self.bound(alpha * (1 - REVERSE_SHARE), BELOW),
            beta_high=self.bound(alpha * (1 - REVERSE_SHARE), ABOVE),
            reverse_high=self.bound(alpha * REVERSE_SHARE, ABOVE),
            standard_error=max(self.spread.variance * factor, self.spread.floor) ** 0.5,
        )


def trusted_range(signal: Floats, clusters: int) -> tuple[float, float]:
    """The range seen, cut so that no one row can outweigh √clusters typical ones."""
    limit = (dot(signal, signal) / len(signal)) ** 0.5 * clusters**0.25
    return max(float(signal.min()), -limit), min(float(signal.max()), limit)


def skewness(values: Floats) -> float:
    centred = values - values.sum() / len(values)
    squared = centred * centred
    return quotient(dot(squared, centred), float(squared.sum()) ** 1.5) * len(values) ** 0.5


def score_test(
    signal: Floats,
    error: Floats,
    dependence: Dependence,
    fitted: int = 2,
    error_variance: Floats | None = None,
) -> ScoreTest:
    """The test of β = E[signal · error] / E[signal²].

    Args:
        signal: What might predict the error.
        error: The outcome less a forecast, for which `fitted` coefficients were fitted on these rows.
        dependence: How the rows depend on each other.
        error_variance: Each row's variance if β were 0, where that is known, as for a yes/no outcome.
    """
    rows = len(signal)
    signal_squared, products = signal * signal, signal * error
    mass, spread, scores = map(dependence.sum, (signal_squared, error * error, products))
    total_mass, total_spread = float(mass.sum()), float(spread.sum())
    per_mass = quotient(1.0, total_mass)
    share, scores = mass * per_mass, scores * per_mass
    beta = float(scores.sum())
    deviation = scores - beta * share
    concentration = dot(share, share)

    # Skewed data hides its rare large errors, so the variance may not fall below what it would be if every
    # row had a typical error.
    typical = dot(dependence.sizes, share) * total_spread / rows
    if error_variance is not None:
        typical = max(
            typical, dot(dependence.sizes, dependence.sum(signal_squared * error_variance)) * per_mass
        )

    # A few rows with a large signal hide the score's own skewness. It is far easier to see once each row's
    # noise is put on one scale.
    noise = by_blocks(lambda x, e: (e - beta * x) / np.sqrt(x * x * (rows * per_mass) + 0.25), signal, error)
    signal_skew = quotient(dot(signal_squared, signal), total_mass**1.5) * rows**0.5
    variance = dot(deviation, deviation)
    per_row = quotient(variance * total_mass, total_spread - beta**2 * total_mass)  # 1 / the effective rows
    spread_of_beta = Dispersion(
        variance=variance,
        tilt=dot(deviation, share),
        concentration=concentration,
        floor=quotient(typical * dot(scores, scores), dot(share, spread)),
        skews=(
            NOISE_SKEW * signal_skew * skewness(noise) * concentration**0.5,
            SCORE_SKEW * skewness(noise * signal) * per_row**0.5,
        ),
        unseen_skew=UNSEEN_SKEW * min(signal_skew**2, 1) * concentration**0.5,
    )
    largest = (total_spread * per_mass) ** 0.5  # Cauchy-Schwarz: no β is larger
    wider = (
        []
        if dependence.is_one_way
        else dependence.widenings_of_product(
            signal, error - beta * signal, products - beta * signal_squared, fitted
        )
    )

    return ScoreTest(
        beta, spread_of_beta, wider, largest, dependence, fitted, total_spread / rows, total_mass / rows
    )
