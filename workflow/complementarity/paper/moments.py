"""Ten sums for each group of rows. Added up, they give the moments of any fold, split or resample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from complementarity.labels import Labels
from complementarity.paper.covariance import Covariance, Real

SIGNALS = ["truth", "human", "ai"]
PAIRS = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]  # in the order of Covariance's fields


def codes_of(labels: pd.Series) -> np.ndarray:
    """Numbered in sorted order, so that seeded splits do not depend on the order of the rows."""
    return Labels.of(labels).codes


def group_sums(table: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """A row for each group: its size, the three signals' sums, and their six products' sums, by any `weight`.

    All three are first moved by the truth's mean, which leaves every error as it was and saves precision.
    """
    centre = table["truth"].mean()
    signals = [table[name].to_numpy(float) - centre for name in SIGNALS]
    weights = table["weight"].to_numpy(float) if "weight" in table else None
    weighted = signals if weights is None else [weights * signal for signal in signals]
    sums = [np.bincount(groups, each) for each in (weights, *weighted)]
    return np.column_stack([*sums, *(np.bincount(groups, weighted[i] * signals[j]) for i, j in PAIRS)])


@dataclass(frozen=True)
class Plane:
    """θ̂ = intercept + human·H + ai·A."""

    intercept: Real
    human: Real
    ai: Real


@dataclass(frozen=True)
class Moments:
    rows: Real
    truth: Real
    human: Real
    ai: Real
    covariance: Covariance

    @classmethod
    def of(cls, sums: np.ndarray) -> "Moments":
        """From totals of `group_sums` along the last axis; any axes before it hold separate cases."""
        rows, *totals = np.moveaxis(sums, -1, 0)
        means = [total / np.where(rows > 0, rows, np.nan) for total in totals]
        covariances = [
            product - means[i] * means[j] for product, (i, j) in zip(means[3:], PAIRS, strict=True)
        ]
        # What is left of a constant signal's variance is rounding error.
        variances = [
            value * (value > 1e-11 * square) for value, square in zip(covariances, means[3:6], strict=False)
        ]
        return cls(rows, means[0], means[1], means[2], Covariance(*variances, *covariances[3:]))

    def mse(self, plane: Plane) -> Real:
        sigma, human, ai = self.covariance, plane.human, plane.ai
        bias = plane.intercept + human * self.human + ai * self.ai - self.truth
        variance = (
            sigma.truth
            + human * (human * sigma.human - 2 * sigma.truth_human)
            + ai * (ai * sigma.ai - 2 * sigma.truth_ai)
            + 2 * human * ai * sigma.human_ai
        )
        return bias**2 + np.maximum(variance, 0)
