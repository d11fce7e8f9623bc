"""Expressions for forecasts that have a column for each class, or for each quantile."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from complementarity.arrays import Floats, row_max, row_sum
from complementarity.losses import choices
from complementarity.models.expressions import Expression, Inputs

Costs: TypeAlias = tuple[tuple[float, ...], ...] | None  # by true and chosen class; None for 1 if wrong

SHORT_OF_A_TIE = 0.98


@dataclass(frozen=True)
class ByColumn(Expression):
    """A value for each column, the same in every row."""

    values: tuple[float, ...]

    def __call__(self, inputs: Inputs) -> Floats:
        return np.broadcast_to(np.array(self.values), inputs.shape)


@dataclass(frozen=True)
class Across(Expression):
    """In every column, the weighted sum of the row's columns."""

    value: Expression
    weights: tuple[float, ...]

    def __call__(self, inputs: Inputs) -> Floats:
        return np.broadcast_to((self.value(inputs) @ np.array(self.weights))[:, None], inputs.shape)


@dataclass(frozen=True)
class Sorted(Expression):
    """Each row in rising order. Sorting quantiles that cross never raises their pinball loss."""

    value: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return np.sort(self.value(inputs), axis=1)


@dataclass(frozen=True)
class Softmax(Expression):
    """Probabilities in proportion to exp(value)."""

    value: Expression

    def __call__(self, inputs: Inputs) -> Floats:
        return softmax(self.value(inputs))


@dataclass(frozen=True)
class Cheapest(Expression):
    """1 for the class whose choice has the least expected cost. Classes that tie share it."""

    chances: Expression
    costs: Costs = None

    def __call__(self, inputs: Inputs) -> Floats:
        return choices(merits(self.chances(inputs), self.costs))


@dataclass(frozen=True)
class SameChoice(Expression):
    """From `start` towards `better`, as far as leaves the choice as it is. `better` may break a tie."""

    start: Expression
    better: Expression
    costs: Costs = None

    def __call__(self, inputs: Inputs) -> Floats:
        start, better = self.start(inputs), self.better(inputs)
        before, after = merits(start, self.costs), merits(better, self.costs)
        kept = np.where(choices(before) > 0, after, -np.inf).argmax(axis=1)[:, None]
        lead = np.take_along_axis(before, kept, 1) - before
        deficit = after - np.take_along_axis(after, kept, 1)
        crossings = np.ones(lead.shape)
        np.divide(SHORT_OF_A_TIE * lead, lead + deficit, out=crossings, where=deficit > 0)
        return start + crossings.min(axis=1, keepdims=True) * (better - start)


@dataclass(frozen=True)
class Confusion(Expression):
    """What a forecast's likeliest class says of each true class: `common`, plus the value of any cell
    (said, true, value). Only cells that were seen are held, so that many classes stay cheap."""

    chances: Expression
    cells: tuple[tuple[int, int, float], ...]
    common: tuple[float, ...]

    def __call__(self, inputs: Inputs) -> Floats:
        said = self.chances(inputs).argmax(axis=1)
        is_said = np.bincount(said, minlength=len(self.common)) > 0
        places = np.cumsum(is_said) - 1
        rows, columns, values = self._cells[:, is_said[self._cells[0].astype(int)]]
        table = np.tile(self.common, (places[-1] + 1, 1))
        table[places[rows.astype(int)], columns.astype(int)] += values
        return table.take(places[said], axis=0)

    @cached_property
    def _cells(self) -> Floats:
        return np.array(self.cells).reshape(-1, 3).T


def merits(chances: Floats, costs: Costs) -> Floats:
    """For each class, the higher the cheaper it is to choose."""
    return chances if costs is None else -chances @ np.array(costs) / np.max(costs)


def softmax(values: Floats) -> Floats:
    chances = np.exp(values - row_max(values)[:, None])
    chances /= row_sum(chances)[:, None]
    return chances
