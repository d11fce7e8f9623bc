"""The second promise: whether one forecast adds anything to the best rule without it.

The test is of the covariance between the gradient of that rule's loss and the part of the forecast that the
other does not predict (the generalised covariance measure of Shah and Peters 2020).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from complementarity.arrays import Floats, dot, row_sum, spaced
from complementarity.inference.dependence import MINIMUM_CLUSTERS
from complementarity.inference.gain_test import Change, GainTest
from complementarity.inference.score_test import ScoreTest, score_test, trusted_range
from complementarity.inference.unseen import Exposure
from complementarity.models.menu import Stack
from complementarity.models.sample import Sample
from complementarity.outcomes.outcome import Outcome
from complementarity.tuning import SHOCK_IN_CORRECTIONS, SHOCK_IN_DISAGREEMENTS, SHOCK_IN_ERRORS

ROUNDING = 1e-14  # a residual with less than this share of a forecast's variance is rounding error


@dataclass(frozen=True, eq=False)
class Contribution:
    """Of a large table, `scores`, `surprise` and `root` hold evenly spaced values.

    Attributes:
        test: Bounds the best weight on the surprise.
        is_shown: Whether the forecast is shown to add something, at a level.
        scores: What each cluster adds to the test's statistic, by which two AIs' tests are alike.
        surprise: The part of the forecast that the other does not predict, times `root`.
        root: The square root of each row's weight.
    """

    test: ScoreTest
    is_shown: Callable[[float], bool]
    scores: Floats
    surprise: Floats
    root: Floats

    @property
    def share(self) -> float:
        """Of the error that a straight line in the surprise would remove."""
        test = self.test
        return test.beta**2 * test.signal_variance / test.error_variance if test.error_variance else 0.0


def contribution(sample: Sample, outcome: Outcome, added: str, given: str, without: Stack) -> Contribution:
    """Test the input named `added` against `without`, the stack of the one named `given`."""
    basis, dependence, chance = outcome.basis, sample.dependence, without.held_out
    known_as, new_as = outcome.guarded([given, added], sample)
    known, new = known_as(sample.inputs), new_as(sample.inputs)
    # A gradient with no unit is scaled up by the units below, so there they must not depend on the new input.
    sized = {0: [], 1: [known], 2: [known, new]}[basis.power]
    units = sample.units([basis.point(each) for each in sized])
    root = np.sqrt(sample.counts) / units
    if basis.power and known is not sample.inputs.values[given]:  # a wild input says nothing of the rest
        root *= basis.point(known) == basis.point(sample.inputs.values[given])
    root /= np.sqrt(dot(root, root) / len(root)) or 1.0
    scale = units if basis.power == 1 else 1.0  # such a loss has a gradient with no unit

    controls = basis.controls(known, chance, dependence.count)
    groups = [sample.table.labels[role].codes + 1 for role in without.roles]  # that the stack already knows
    residuals = (basis.residuals(outcome.target(sample.table.truth), chance).T * scale).T
    (error, surprise), fitted = replace(controls, groups=[*controls.groups, *groups]).remove(
        [residuals, new], root
    )
    if dot(flat := surprise.ravel(), flat) <= ROUNDING * np.sum(np.square((new - new[0]).T * root)):
        surprise *= 0

    size = signed_size(surprise.T)
    held = np.clip(size, *trusted_range(size, max(dependence.count, MINIMUM_CLUSTERS)))
    if surprise.ndim > 1:  # a row counts by its error in the direction of its surprise
        direction = surprise / np.where(size == 0, 1, size)
        along = np.einsum("ki,ki->i", direction, error)
    else:
        direction, along = np.ones(len(size)), error
    side = 1.0 if dot(held, along) >= 0 else -1.0
    if bounds := basis.score_range(chance, (side * np.sign(held) * direction).T):
        shocks, variance = -bounds[0] * root * scale, bounds[1] * np.square(root * scale)
        test = score_test(held, along, dependence, fitted, variance)
    else:
        test = score_test(held, along, dependence, fitted)
        shocks = np.maximum(
            SHOCK_IN_ERRORS * np.sqrt(test.error_variance), SHOCK_IN_CORRECTIONS * np.abs(test.beta * held)
        )
        shocks = np.minimum(shocks, SHOCK_IN_DISAGREEMENTS * np.abs(held))
    scores, some = held * along, spaced(len(root))
    if bounds and surprise.size > len(root):
        # The score test reads skew from the signs of the surprises, which several columns do not have.
        change = Change(lambda: held, scores * (side > 0), np.abs(held) * shocks, np.square(held) * variance)
        is_shown: Callable[[float], bool] = GainTest.of(change, dependence).passes
    else:
        exposure = Exposure.of(side * scores, np.abs(held) * shocks, dependence)
        is_shown = partial(_is_shown, test, exposure)
    by_cluster = dependence.sum(scores - test.beta * held * held)
    return Contribution(
        test,
        is_shown,
        by_cluster[spaced(len(by_cluster))].copy(),
        surprise[..., some].copy(),
        root[some].copy(),
    )


def _is_shown(test: ScoreTest, exposure: Exposure, alpha: float) -> bool:
    return bool(test.evidence(alpha).surest_beta) and exposure.is_outweighed(alpha)


def signed_size(moves: Floats) -> Floats:
    """The length of each row's move, which is negative if its columns fall on the whole."""
    if moves.ndim == 1:
        return moves
    lengths = np.sqrt(np.einsum("ik,ik->i", moves, moves))
    return np.where(row_sum(moves) < -1e-6 * lengths, -lengths, lengths)
