"""All that differs between kinds of outcome. The procedure, the audit and the monitor ask this object."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from complementarity.arrays import Floats
from complementarity.models.controls import Controls, spline
from complementarity.models.expressions import Expression, Input, applied
from complementarity.models.menu import Menu
from complementarity.models.regression import Fitted
from complementarity.models.sample import Sample


class Outcome(ABC):
    """What is forecast, and the loss that judges a forecast of it.

    A forecast is a number for each row, or has a column for each class or quantile. The defaults here suit
    one number.

    Attributes:
        power: Amounts in a unit twice as small have 2 ** power times the loss. It is 0 where the outcome is
            one of a few values, and has no unit.
        is_action: Whether a forecast is something done, so that there is no going part of the way to another.
            If not, the loss must be convex in the forecast.
    """

    power: ClassVar[int] = 0
    is_action: ClassVar[bool] = False

    # The loss

    @property
    @abstractmethod
    def loss_name(self) -> str: ...

    @abstractmethod
    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        """For each row."""

    def gain(self, truth: Floats, before: Floats, after: Floats) -> Floats:
        """How far a change of forecast lowers each row's loss."""
        return self.loss(truth, before) - self.loss(truth, after)

    @abstractmethod
    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        """Of each row's loss, in its forecast."""

    @abstractmethod
    def worst_case(self, before: Floats, after: Floats, allowance: float = 0.0) -> Floats:
        """For each row, the most by which the loss of `after` can pass (1 + allowance) times that of
        `before`, whatever happens."""

    @abstractmethod
    def stakes(self, before: Floats, after: Floats, sample: Sample) -> tuple[Floats, Floats | None]:
        """What each row may lose by a change; and, if that is known, the largest variance that its gain can
        have with a mean of 0."""

    def with_other_losses(self) -> Sequence["Outcome"]:
        """This outcome under each loss that a report should show, its own first."""
        return [self]

    # Forecasts

    def ideal(self, truth: Floats) -> Floats:
        """The forecast that would have been exactly right."""
        return truth

    def point(self, forecast: Floats) -> Floats:
        """A forecast as one number."""
        return forecast

    def miss(self, truth: Floats, forecast: Floats) -> Floats:
        """An input's error as one number with a sign, to tell whether rows share their errors."""
        return truth - self.point(forecast)

    def constrained(self, forecast: Expression) -> Expression:
        """Held to what a forecast can be."""
        return forecast

    def valid(self, forecast: Floats) -> Floats:
        return applied(self.constrained, forecast)

    def check(self, name: str, forecast: Floats) -> None:  # noqa: B027
        """Refuse a new input that cannot be of the kind that a rule was fitted on."""

    def doubt_and_level(self, forecast: Floats) -> tuple[Floats, Floats]:
        """The variance that a calibrated forecast implies, or else 1; and a number that tells cases apart."""
        return np.ones(len(forecast)), self.point(forecast)

    def as_it_is(self, name: str) -> Expression | None:
        """An input taken at its word. None for a mere score, which must be recalibrated to mean anything."""
        return Input(name)

    @property
    def labels(self) -> "Outcome | None":
        """The choice that people read off a forecast, which a change must not make worse either."""
        return None

    def keeping_labels(self, start: Expression, better: Expression) -> Expression:
        """From `start` towards `better`, as far as leaves those choices as they are."""
        raise NotImplementedError

    # What is stacked. For a decision, it is the chance of success.

    @property
    def basis(self) -> "Outcome":
        return self

    def target(self, truth: Floats) -> Floats:
        """The outcomes as `basis` has them."""
        return truth

    def acting(self, forecast: Expression) -> Expression:
        """From a forecast of `basis` to one of this outcome."""
        return forecast

    def act(self, forecast: Floats) -> Floats:
        return applied(self.acting, forecast)

    def proposal(self, stack: Fitted, sample: Sample, alpha: float) -> Fitted:
        """What to do, given a stack that was fitted on `sample`."""
        return stack.then(self.acting)

    def admits(self, forecast: Floats, sample: Sample, alpha: float) -> bool:
        """Whether keeping to this forecast is an option at all."""
        return True

    @abstractmethod
    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        """The candidates for these inputs. The first is the one that the others correct."""

    def errors(self, truth: Floats, forecast: Floats) -> Floats:
        """Linear in the forecast. Stacking adds up their squares, reweighted unless `is_quadratic`."""
        return forecast - self.ideal(truth)

    @property
    def is_quadratic(self) -> bool:
        return self.loss_name == "squared"

    # The test of what an input adds

    def guarded(self, names: Sequence[str], sample: Sample) -> list[Expression]:
        """These inputs, with any wild values held back."""
        return [Input(name) for name in names]

    def residuals(self, truth: Floats, forecast: Floats) -> Floats:
        """What a useful input must be correlated with: a multiple of minus the gradient."""
        return self.ideal(truth) - forecast

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats] | None:
        """For each row, the least that direction · residuals can be, and its variance if the forecast is
        right. None if the residuals have no bound."""
        return None

    def controls(self, known: Floats, recalibrated: Floats, clusters: int) -> Controls:
        """What an input, and the stack of it alone, already say."""
        return Controls(spline(known, clusters))
