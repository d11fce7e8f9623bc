"""What a regression estimates and on which scale, as a generalised linear model's family does.

η is the linear predictor. Here the rows are the first axis, and a forecast's columns, if any, the second.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from complementarity.arrays import Floats
from complementarity.models.column_expressions import Softmax, softmax
from complementarity.models.expressions import Clip, Expression, Function, Sum, weighted_sum

BANDWIDTH_ROWS = 2_000  # enough to tell how dense the errors are


class Derivatives(NamedTuple):
    """For each value of η: how hard its row pulls it upwards, and the curvature of the row's loss.

    Attributes:
        loss: Each row's, if a step of Newton's method may overshoot.
        unit: The change in η that counts as large.
    """

    pull: Floats
    curvature: Floats
    loss: Floats | float = 0.0
    unit: Floats | float = 1.0


class Family:
    """Least squares. The other families replace what differs."""

    is_quadratic: ClassVar[bool] = True  # so that one step of Newton's method is exact
    adds_up_to_one: ClassVar[bool] = False

    def derivatives(self, truth: Floats, eta: Floats, units: Floats) -> Derivatives:
        """`units` says how the sizes of the errors differ between rows."""
        return Derivatives(truth - eta, np.broadcast_to(1.0, len(eta)))

    def reweighting(self, units: Floats) -> Floats | float:
        """What the derivatives do to the rows' weights, which are for errors in the outcome's own unit."""
        return 1.0

    def link(self, forecast: Expression) -> Expression:
        """From a forecast to η."""
        return forecast

    def inverse(self, eta: Expression) -> Expression:
        """From η to a forecast."""
        return eta


@dataclass(frozen=True)
class LinearProbability(Family):
    """Least squares on a yes/no outcome. A line runs past 0 and 1, so it is held `margin` short of them."""

    margin: float

    def inverse(self, eta: Expression) -> Expression:
        return Clip(eta, self.margin, 1 - self.margin)


@dataclass(frozen=True)
class Pinball(Family):
    """Quantile regression, with the loss smoothed by a uniform kernel (Fernandes, Guerre and Horta 2021).

    `size` is a typical error over its row's unit, which puts this loss on the scale of least squares.
    """

    levels: tuple[float, ...]
    size: float
    is_quadratic: ClassVar[bool] = False

    def derivatives(self, truth: Floats, eta: Floats, units: Floats) -> Derivatives:
        levels, unit = np.array(self.levels), (self.size * units)[:, None]
        errors = (truth[:, None] - eta.reshape(len(eta), -1)) / unit
        # The kernel holds a fixed share of the errors, which is smaller in the tails.
        sizes = np.sort(np.abs(errors[:: -(-len(errors) // BANDWIDTH_ROWS)]), axis=0)
        shares = np.clip(np.minimum(levels, 1 - levels) / 2, min(5 / len(sizes), 0.25), None)
        widths = np.maximum(sizes[(shares * len(sizes)).astype(int), np.arange(len(levels))], 1e-3)
        pull = np.clip(errors / (2 * widths) + (levels - 0.5), levels - 1, levels)
        # The expected curvature, and not each row's own; but no less than keeps a step to the errors' size.
        curvature = np.maximum(
            0.65 * shares / widths, np.abs(pull.mean(axis=0)) / (sizes.mean(axis=0) + 1e-3)
        )
        loss = np.einsum("ik,ik->i", errors, levels - (errors < 0)) * unit[:, 0] ** 2
        curvature = np.broadcast_to(curvature, errors.shape).reshape(eta.shape)
        return Derivatives((pull * unit).reshape(eta.shape), curvature, loss, unit[:, 0])


@dataclass(frozen=True)
class Logistic(Family):
    """Logistic regression. A probability is first held `margin` away from 0 and 1."""

    margin: float
    is_quadratic: ClassVar[bool] = False

    def derivatives(self, truth: Floats, eta: Floats, units: Floats) -> Derivatives:
        chance = 0.5 + 0.5 * np.tanh(0.5 * eta)
        return Derivatives(truth - chance, chance * (1 - chance))

    def link(self, forecast: Expression) -> Expression:
        return Function("logit", Clip(forecast, self.margin, 1 - self.margin))

    def inverse(self, eta: Expression) -> Expression:
        return Function("logistic", eta)


@dataclass(frozen=True)
class LogMean(Family):
    """Gamma regression with a log link. It fits the mean, which a regression on logs would miss. `offset`
    is added first, so that zeros have a logarithm."""

    offset: float
    is_quadratic: ClassVar[bool] = False

    def derivatives(self, truth: Floats, eta: Floats, units: Floats) -> Derivatives:
        ratio = (truth + self.offset) * np.exp(-np.maximum(eta, np.log(self.offset) - 10))
        # The curvature lies between the expected and the observed, for steady steps.
        weights = self.reweighting(units)
        return Derivatives((ratio - 1) * weights, (1 + ratio) / 2 * weights)

    def reweighting(self, units: Floats) -> Floats:
        return np.square(units)  # these errors are relative already

    def link(self, forecast: Expression) -> Expression:
        return Function("log", Sum(((1.0, Clip(forecast, 0.0)),), self.offset))

    def inverse(self, eta: Expression) -> Expression:
        return weighted_sum([1.0], [Function("exp", eta)], -self.offset)


class ConditionalLogit(Family):
    """A choice among classes, which all share the coefficients (McFadden 1974)."""

    is_quadratic: ClassVar[bool] = False
    adds_up_to_one: ClassVar[bool] = True

    def derivatives(self, truth: Floats, eta: Floats, units: Floats) -> Derivatives:
        chances, happened = softmax(eta), (np.arange(len(truth)), truth.astype(np.intp))
        pull = -chances
        pull[happened] += 1
        return Derivatives(pull, chances, -np.log(chances[happened] + 1e-300))

    def inverse(self, eta: Expression) -> Expression:
        return Softmax(eta)
