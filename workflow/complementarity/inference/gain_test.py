"""Whether a change of forecast lowers the expected loss, and how long a step towards it is shown to."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Floats, dot, spaced
from complementarity.inference.dependence import Dependence, Widening
from complementarity.inference.unseen import Exposure
from complementarity.tuning import SKEW_ALLOWANCE

FEW_GAINS = 10  # large gains in more clusters than this are not luck
STEPS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9)  # part of the way from the current forecast to a better one


@dataclass(frozen=True, eq=False)
class Change:
    """What a change of forecast or decision does in each row, out of fold. Weights are already in.

    Attributes:
        size: Gives how far the row moves, with its sign if it has one. It must not depend on the outcome.
        gain: The loss before, less the loss after.
        worst_loss: How much the row could lose, whatever the outcome.
        null_variance: The variance of `gain` were it 0 on average, where that is known.
    """

    size: Callable[[], Floats]
    gain: Floats
    worst_loss: Floats
    null_variance: Floats | None = None


@dataclass(frozen=True, eq=False)
class GainTest:
    """A self-normalised test that the expected gain is positive, which can be read at any level.

    Attributes:
        statistic: The total gain, over the root of the clusters' squared gains.
        skew: Of that total, where it is negative.
        widenings: What the dependence between clusters may do to its variance.
    """

    statistic: float = 0.0
    skew: float = 0.0
    widenings: Sequence[Widening] = ()
    exposure: Exposure | None = None

    @classmethod
    def of(cls, change: Change, dependence: Dependence) -> "GainTest":
        if dependence.shortage or not change.gain.sum() > 0:
            return cls()
        kept = _trimming(change.gain, dependence)
        gain = change.gain * kept
        sums = dependence.sum(gain)
        centred = sums - sums.mean()
        # About 0 and not about the mean, so that a few clusters cannot win the test.
        variance = dot(sums, sums)
        skew = min(dot(np.square(centred), centred) / variance**1.5, 0.0)
        if change.null_variance is not None:
            variance = max(variance, float(np.sum(change.null_variance * kept**2)))
        widenings = [Widening(1.0, dependence.count - 1)]
        if not dependence.is_one_way:
            per_size = np.divide(gain, size := change.size(), out=np.zeros(len(gain)), where=size != 0)
            found = dependence.widenings_of_product(size, per_size, gain - gain.mean())
            widenings += [
                replace(each, factor=each.factor * dot(centred, centred) / variance) for each in found
            ]
        exposure = Exposure.of(gain, change.worst_loss * kept, dependence)
        return cls(float(sums.sum()) / variance**0.5, skew, widenings, exposure)

    def passes(self, alpha: float) -> bool:
        if self.exposure is None:
            return False
        critical = max(widening.critical(alpha) for widening in self.widenings)
        critical -= SKEW_ALLOWANCE * self.skew * (2 * critical**2 + 1) / 6  # Cornish-Fisher
        return self.statistic > critical and self.exposure.is_outweighed(alpha)


def _trimming(gain: Floats, dependence: Dependence) -> Floats | float:
    """Factors that cut down a few huge gains, which would look like luck. It can only understate the mean."""
    sizes = np.abs(gain[gain != 0])
    usual = np.sort(sizes[spaced(len(sizes))])
    usual = usual[: int(0.9 * len(usual)) + 1]
    ceiling = np.sqrt(usual @ usual / len(usual)) * max(np.sqrt(dependence.count), 5)
    if ceiling >= gain.max():
        return 1.0
    if len(sizes) > 10 * FEW_GAINS:  # where most forecasts are sure and right, the rest hold all the gain
        ceiling = max(ceiling, np.partition(dependence.largest(np.abs(gain)), -FEW_GAINS)[-FEW_GAINS])
    return ceiling / np.maximum(gain, ceiling)


def longest_safe_step(is_safe: Callable[[float], bool]) -> float:
    """The whole way (1) if that passes a test; else the longest of `STEPS` that does, or 0.

    With a convex loss, the steps that do harm are all those past some length, and a longer step is harder to
    pass. So this inverts one test into a confidence bound, and trying several steps costs no α.
    """
    if is_safe(1.0):
        return 1.0
    if not is_safe(STEPS[0]):
        return 0.0
    return STEPS[bisect_left(STEPS, True, 1, key=lambda step: not is_safe(step)) - 1]
