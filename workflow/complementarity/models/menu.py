"""The best forecast that a menu of candidates allows, as far as the rows show it: a super learner (van der
Laan, Polley and Hubbard 2007)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.forecasts import GROUPING_ROLES
from complementarity.models.expressions import Expression, Input, Inputs, Let, applied, weighted_sum
from complementarity.models.group_terms import GroupTerms
from complementarity.models.regression import Candidate, Fitted, Problem
from complementarity.models.sample import Sample
from complementarity.models.stacking import Objective, stack


class Signals:
    """Expressions that many candidates use, so that each is worked out once."""

    def __init__(self, source: Inputs) -> None:
        self.source = source
        self.definitions: dict[str, Expression] = {}
        self.values: dict[str, Floats] = {}

    def add(self, expressions: Sequence[Expression]) -> list[Expression]:
        """How candidates refer to them."""
        names = [str(len(self.values) + place) for place in range(len(expressions))]
        self.definitions |= dict(zip(names, expressions, strict=True))
        self.values |= {name: self.definitions[name](self.source) for name in names}
        return [Input(name) for name in names]

    @property
    def inputs(self) -> Inputs:
        labels: Mapping = self.source.labels
        return Inputs(self.values, {role: labels[role] for role in GROUPING_ROLES if role in labels})


@dataclass(frozen=True, eq=False)
class Stack(Fitted):
    roles: Sequence[str] = ()  # the labels that have terms


@dataclass(frozen=True, eq=False)
class Menu:
    """The candidates for some of the forecasts.

    Attributes:
        signals: What the candidates see.
        units: The size of a typical error in each row, up to a common factor.
        finish: Holds a fitted forecast to what it can be.
        group_terms: How each segment, series or person may differ.
    """

    signals: Signals
    candidates: Sequence[Candidate]
    units: Floats
    finish: Callable[[Expression], Expression]
    group_terms: GroupTerms | None = None

    def fit(self, truth: Floats, sample: Sample, objective: Objective) -> Stack:
        weights = sample.weights(self.units, 2)
        units = self.units / np.sqrt(np.mean(weights * np.square(self.units)))
        problem = Problem(truth, self.signals.inputs, weights, units, sample.folds, sample.rows_per_cluster)
        expressions, forecasts = [], []
        for candidate in self.candidates:
            fitted = candidate.fit(problem)
            expressions.append(fitted.expression)
            forecasts.append(applied(self.finish, fitted.held_out))
        shares, held_out = stack(forecasts, problem, objective)
        del forecasts
        best, roles = Fitted(weighted_sum(shares, expressions), held_out), []
        for role, labels in problem.inputs.labels.items():
            if self.group_terms and len(labels) > 1:
                shared, best = best, self.group_terms.added_to(best, role, problem, objective)
                roles += [role] * (best is not shared)
        held_out = applied(self.finish, best.held_out) if roles else best.held_out
        return Stack(self.finish(Let(self.signals.definitions, best.expression)), held_out, roles)
