"""Evidence that a mean gain is positive, or has turned negative, which holds however often one looks.

The evidence is an e-process, so under the null it ever reaches 1/α with a chance of at most α (Ville's
inequality). It is the smaller of two, and so holds if either one's assumption does:

- `_self_normalised`: gains of any distribution with a variance, in clusters that are independent;
- `shared_shocks.bayes_factor`: Gaussian totals, with shocks that a period's rows share and that persist.

The alarm is an e-detector (Shin, Ramdas and Rinaldo 2023): a weighted sum of one e-process for each step at
which harm may have begun. So a good past does not have to be used up first.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, logsumexp

from complementarity.arrays import Floats, Integers
from complementarity.monitoring.shared_shocks import bayes_factor
from complementarity.tuning import (
    EFFECT_SIZE,
    FIRST_START_WEIGHT,
    HALF_LIFE,
    HALF_LIFE_IN_ROWS,
    VARIANCE_MEMORY,
)

STEP_GROWTH = 100  # a step is one period, or a hundredth of those before it, so a million make 1,100 steps


@dataclass(frozen=True, eq=False)
class Steps:
    """Gains added up over runs of periods. Rows of later periods never change a step.

    Attributes:
        first_period: The position of each step's first period, and `last_period` of its last.
        total: Its gain.
        clusters: How many clusters it has in which the gain could be other than 0.
        squares: The sum of their squared gains.
        least_variance: What the variance of `total` is known to be at least.
        overlap: How many periods a forecast spans; None if the periods are independent.
    """

    first_period: Integers
    last_period: Integers
    total: Floats
    clusters: Floats
    squares: Floats
    least_variance: Floats
    overlap: int | None

    @classmethod
    def of(
        cls,
        gain: Floats,
        period: Integers,
        cluster: Integers | None = None,
        null_variance: Floats | None = None,
        overlap: int | None = 1,
    ) -> "Steps":
        """From a gain for each row. `period` and `cluster` count from 0, and periods are in order."""
        ends = _step_ends(int(period.max(initial=-1)) + 1)
        step = np.searchsorted(ends, period)
        floor = np.zeros(len(gain)) if null_variance is None else null_variance
        if cluster is not None:
            cell, cells = pd.factorize(cluster * (len(ends) + 1) + step)
            step, gain, floor = cells % (len(ends) + 1), _sums(cell, gain), _sums(cell, floor)
        total, clusters, squares, least = (
            _sums(step, values, len(ends) + 1)[:-1]  # the last is a step that is not complete yet
            for values in (gain, 1.0 * ((gain != 0) | (floor > 0)), gain * gain, floor)
        )
        used = squares + least > 0
        starts = np.append(0, ends + 1)[:-1]
        return cls(starts[used], ends[used], total[used], clusters[used], squares[used], least[used], overlap)

    def __len__(self) -> int:
        return len(self.total)


@dataclass(frozen=True, eq=False)
class Detection:
    """After each step, the logarithm of the evidence of harm, and the step at which it likeliest began."""

    log_evidence: Floats
    onset: Integers


def evidence_of_gain(steps: Steps) -> Floats:
    """After each step, the logarithm of the evidence that the mean gain since the first step is positive.

    >>> gain = np.random.default_rng(0).normal(0.3, 1, 1200)
    >>> bool(evidence_of_gain(Steps.of(gain, np.arange(1200) // 100))[-1] > np.log(1 / 0.05))
    True
    """
    return _detect(steps, np.array([FIRST_START_WEIGHT])).log_evidence


def detect_harm(steps: Steps) -> Detection:
    """The evidence that the mean gain has been negative since some step.

    >>> gain = np.random.default_rng(0).normal(np.repeat([0.3, -0.5], 1200), 1)
    >>> found = detect_harm(Steps.of(gain, np.arange(2400) // 100))
    >>> int(found.onset[np.argmax(found.log_evidence > np.log(1 / 0.05))])
    12
    """
    half_life = HALF_LIFE_IN_ROWS if steps.overlap is None else HALF_LIFE
    later = np.arange(len(steps) - 1) + half_life
    weights = np.append(FIRST_START_WEIGHT, (1 - FIRST_START_WEIGHT) * half_life / (later * (later + 1)))
    return _detect(replace(steps, total=-steps.total), weights)


def _detect(steps: Steps, weights: Floats) -> Detection:
    """The evidence of a positive mean since one of the first steps, which have these prior weights."""
    if not len(steps):
        return Detection(np.zeros(0), np.zeros(0, dtype=np.intp))
    typical, log_weights = _running_variance(steps), np.log(weights)
    expected = steps.clusters * typical
    # Delyon (2009): with this variance, a sum of any variables of mean 0 is sub-Gaussian.
    variance = (steps.squares + 2 * expected) / 3
    by_start = (
        _self_normalised(steps.total / np.sqrt(typical), variance / typical, len(weights)) + log_weights
    )
    evidence = logsumexp(by_start, axis=1)
    if steps.overlap is not None:
        # Only a freak in favour of the claim is cut down to size: cutting one against it would bias the mean.
        scores = steps.total / np.sqrt(np.where(steps.total > 0, np.maximum(variance, expected), expected))
        evidence = np.minimum(evidence, bayes_factor(scores, steps.clusters, steps.overlap, log_weights))
    return Detection(evidence, by_start.argmax(axis=1))


def _self_normalised(total: Floats, variance: Floats, starts: int) -> Floats:
    """The logarithm of Robbins's one-sided normal mixture (Howard, Ramdas, McAuliffe and Sekhon 2021)."""
    has_begun = np.tri(len(total), starts, dtype=bool)
    sums, variances = (np.cumsum(values[:, None] * has_begun, axis=0) for values in (total, variance))
    precision = variances + EFFECT_SIZE**-2
    score = sums / np.sqrt(precision)
    evidence = score**2 / 2 + log_ndtr(score) + np.log(2 / EFFECT_SIZE) - np.log(precision) / 2
    return np.where(has_begun, evidence, -np.inf)


def _running_variance(steps: Steps) -> Floats:
    """Of one cluster's gain, from the steps up to each."""
    running, squares, clusters = np.zeros(len(steps)), 0.0, 0.0
    for step in range(len(steps)):
        kept = VARIANCE_MEMORY / max(clusters, VARIANCE_MEMORY)
        squares, clusters = kept * squares + steps.squares[step], kept * clusters + steps.clusters[step]
        running[step] = squares / clusters
    return np.maximum(running, steps.least_variance / steps.clusters)


def _step_ends(periods: int) -> Integers:
    ends, end = [], 0
    while end < periods:
        ends.append(end)
        end += max(end // STEP_GROWTH, 1)
    return np.array(ends, dtype=np.intp)


def _sums(groups: Integers, values: Floats, count: int = 0) -> Floats:
    return np.bincount(groups, values, count).astype(float, copy=False)
