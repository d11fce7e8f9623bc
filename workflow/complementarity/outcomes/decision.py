"""Whether to act, where acting has a cost and pays 1 on success (Byun and Wilder, equation 3)."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from complementarity.arrays import Booleans, Floats
from complementarity.forecasts import PEOPLE
from complementarity.inference.proportions import proportion_interval
from complementarity.models.expressions import Expression, Input, reaches
from complementarity.models.menu import Menu
from complementarity.models.regression import Fitted
from complementarity.models.sample import Sample
from complementarity.outcomes.discrete import Discrete
from complementarity.outcomes.probability import Probability

JUST_BELOW = 1 - 1e-9  # a cut must take in the rows that tie at it, however a spreadsheet rounds


@dataclass(frozen=True)
class Decision(Discrete):
    """A forecast is the action, 1 or 0. Its loss is the utility that it forgoes.

    Attributes:
        inputs: How to read the inputs. Forecasts of a quantity are scores.
        threshold: What a quantity must reach to be a success. None where success is a yes.
        at_most: Success is staying at or under the threshold.
        min_sensitivity: The least share of the successes to act on, with confidence.
    """

    inputs: Probability
    cost: float
    threshold: float | None = None
    at_most: bool = False
    min_sensitivity: float | None = None
    is_action: ClassVar[bool] = True

    @property
    def loss_name(self) -> str:
        return "regret"

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        success = self.target(truth)
        return (success - forecast) * (success - self.cost)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        return self.cost - self.target(truth)

    @property
    def possible(self) -> Floats:
        """A failure and a success."""
        if self.threshold is None:
            return self.inputs.possible
        return np.array([np.inf if self.at_most else -np.inf, self.threshold])

    def ideal(self, truth: Floats) -> Floats:
        return self.target(truth)

    def check(self, name: str, forecast: Floats) -> None:
        self.inputs.check(name, forecast)

    def as_it_is(self, name: str) -> Expression | None:
        """Someone who takes a forecast at its word acts where it promises success, or covers the cost."""
        if self.threshold is not None:
            return reaches(Input(name), self.threshold, is_reversed=self.at_most)
        if name == PEOPLE and self.inputs.cut is not None:
            return reaches(Input(name), self.inputs.cut)
        no, yes = self.inputs.no, self.inputs.yes
        return None if name in self.inputs.scores else reaches(Input(name), no + self.cost * (yes - no))

    @property
    def basis(self) -> Probability:
        return Probability()

    def target(self, truth: Floats) -> Floats:
        """1 for a success, and NaN where the outcome is not known."""
        limit = self.inputs.yes if self.threshold is None else self.threshold
        success = (truth <= limit if self.at_most else truth >= limit).astype(float)
        success[np.isnan(truth)] = np.nan
        return success

    def acting(self, forecast: Expression) -> Expression:
        return reaches(forecast, self.cost)

    def proposal(self, stack: Fitted, sample: Sample, alpha: float) -> Fitted:
        """Act from the cost or, if that is lower, from the highest cut that is shown to reach the floor.

        Chances that tie are parted by the folds, so the fit on all rows must reach the floor too.
        """
        cuts = [self.cost]
        if self.min_sensitivity:
            for chances in (stack.held_out, stack.expression(sample.inputs)):
                tried = np.unique(chances[self.target(sample.table.truth) == 1]) * JUST_BELOW
                passing = bisect_left(
                    tried, True, key=lambda cut: not self.admits(chances >= cut, sample, alpha)
                )
                cuts.append(float(tried[passing - 1]) if passing else 0.0)
        return stack.then(partial(reaches, cut=min(cuts)))

    def admits(self, forecast: Floats | Booleans, sample: Sample, alpha: float) -> bool:
        if not self.min_sensitivity:
            return True
        successes = self.target(sample.table.truth) * sample.counts
        return proportion_interval(forecast, successes, sample.dependence, alpha).low >= self.min_sensitivity

    def guarded(self, names: Sequence[str], sample: Sample) -> list[Expression]:
        return self.inputs.guarded(names, sample)

    def menu(self, names: Sequence[str], sample: Sample) -> Menu:
        return self.inputs.menu_for(names, sample, self.target(sample.table.truth))
