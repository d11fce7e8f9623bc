"""Classes in an order, where a near miss costs less than a far one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from complementarity.arrays import Floats
from complementarity.models.column_expressions import Across, ByColumn
from complementarity.models.expressions import Expression, Product, mean_of
from complementarity.models.regression import Term
from complementarity.outcomes.classes import Choice, Classes
from complementarity.tuning import CLASS_SLOPE_PENALTY

MOST_INTERCEPTS, DEGREE = 20, 6  # with more grades, a polynomial of this degree stands in


@dataclass(frozen=True)
class Grades(Classes):
    """The squared error is of the cumulative probabilities: the ranked probability score (Epstein 1969). For
    a bare grade, that is how many grades it is off. A forecast's label is its median."""

    @property
    def loss_name(self) -> str:
        return "log" if self.scoring == "log" else "ranked probability"

    def errors(self, truth: Floats, forecast: Floats) -> Floats:
        return forecast.cumsum(axis=-1) - (truth[:, None] <= self.possible)

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return super().loss(truth, forecast)
        return np.square(self.errors(truth, forecast)).sum(axis=1)

    def possible_losses(self, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return super().possible_losses(forecast)
        below = forecast.cumsum(axis=1)
        return np.square(below).sum(axis=1, keepdims=True) + _from_each_on(1 - 2 * below)

    def gradient(self, truth: Floats, forecast: Floats) -> Floats:
        if self.scoring == "log":
            return super().gradient(truth, forecast)
        return 2 * _from_each_on(self.errors(truth, forecast))

    def point(self, forecast: Floats) -> Floats:
        return forecast @ self.possible

    def miss(self, truth: Floats, forecast: Floats) -> Floats:
        return truth - self.point(forecast)

    @property
    def labels(self) -> Choice:
        distances = np.abs(self.possible - self.possible[:, None])
        return Choice(self, tuple(map(tuple, distances.tolist())))

    def residuals(self, truth: Floats, forecast: Floats) -> Floats:
        return -_from_each_on(self.errors(truth, forecast))

    def score_range(self, forecast: Floats, direction: Floats) -> tuple[Floats, Floats]:
        return super().score_range(forecast, _from_each_on(direction.cumsum(axis=1)))

    def further_models(self, plain: Sequence[Expression]) -> list[list[Term]]:
        """Adjacent-category logit models (Agresti 2010), in each forecast's mean grade and its chances.

        They must not have tallies: beside free intercepts, a tally out of fold betrays its fold's outcomes.
        """
        centred = self.possible - self.possible.mean()
        place = ByColumn(tuple(centred.tolist()))
        is_few = len(centred) <= MOST_INTERCEPTS
        shapes = np.eye(len(centred))[1:] if is_few else chebvander(centred / centred[-1], DEGREE).T[1:]
        constants = [Term(ByColumn(tuple(each.tolist())), CLASS_SLOPE_PENALTY / 10) for each in shapes]

        def slopes(team: Sequence[Expression]) -> list[Term]:
            return [Term(Product(place, Across(each, place.values)), CLASS_SLOPE_PENALTY) for each in team]

        agreement = [
            Term(each, CLASS_SLOPE_PENALTY) for each in (plain[0], *[mean_of(plain)] * (len(plain) > 1))
        ]
        return [constants + slopes(plain), constants + slopes(plain) + agreement]


def _from_each_on(values: Floats) -> Floats:
    """The sum of each row from each column to the last."""
    return values[:, ::-1].cumsum(axis=1)[:, ::-1]
