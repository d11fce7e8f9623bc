"""The best forecast that a menu of candidates allows, as far as the rows show it: a super learner (van der
Laan, Polley and Hubbard 2007)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Floats
from complementarity.forecasts import GROUPING_ROLES
from complementarity.inference.intervals import mean_interval
from complementarity.models.expressions import (
    ONE,
    ByLabel,
    Expression,
    Input,
    Inputs,
    Let,
    applied,
    evaluated,
    label_texts,
    weighted_sum,
)
from complementarity.models.families import Family
from complementarity.models.group_terms import GroupTerms
from complementarity.models.regression import Candidate, Fitted, Problem, Regression, Term
from complementarity.models.sample import Sample
from complementarity.models.stacking import Objective, stack

PLAIN_BIAS = 0.1  # the level at which a total counts as biased, on each side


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
        self.values |= {name: evaluated(self.definitions[name], self.source.values) for name in names}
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
        keeps_totals: Whether the forecasts of several series should add up to their outcomes.
    """

    signals: Signals
    candidates: Sequence[Candidate]
    units: Floats
    finish: Callable[[Expression], Expression]
    group_terms: GroupTerms | None = None
    keeps_totals: bool = False

    def fit(self, truth: Floats, sample: Sample, objective: Objective) -> Stack:
        weights = sample.weights(self.units, 2)
        units = self.units / np.sqrt(np.einsum("i,i,i->", weights, self.units, self.units) / len(truth))
        problem = Problem(truth, self.signals.inputs, weights, units, sample.folds, sample.rows_per_cluster)
        expressions, forecasts = [], []
        for candidate in self.candidates:
            fitted = candidate.fit(problem)
            expressions.append(fitted.expression)
            forecasts.append(applied(self.finish, fitted.held_out))
        shares, held_out = stack(forecasts, problem, objective)
        del forecasts
        best, roles = Fitted(weighted_sum(shares, expressions), held_out), []
        for role in sample.lasting_roles:
            if self.group_terms:
                shared, best = best, self.group_terms.added_to(best, role, problem, objective)
                roles += [role] * (best is not shared)
        if self.keeps_totals and sample.series_units is not None:
            best = _balanced(best, problem, sample)
        expression = self.finish(Let(self.signals.definitions, best.expression))
        return Stack(
            expression, held_out if best.held_out is held_out else applied(self.finish, best.held_out), roles
        )


def _balanced(fitted: Fitted, problem: Problem, sample: Sample) -> Fitted:
    """With any plain bias in the total taken out.

    On their own scales the large series' misses are cheap, so a fit leans towards the small ones. The least
    costly way to mend the total moves each series in proportion to its squared scale.
    """
    bias = mean_interval(problem.truth - fitted.held_out, sample.dependence, PLAIN_BIAS, sample.counts)
    if bias.low <= 0 <= bias.high:
        return fitted
    series, squares = problem.inputs.labels["series"], np.square(problem.units)
    by_series = np.bincount(series.codes, squares) / np.bincount(series.codes)
    inputs = Inputs({"stack": fitted.held_out, "squares": squares})
    found = Regression(Family(), [Term(Input("squares"))], Input("stack"), intercept=False).fit(
        replace(problem, inputs=inputs)
    )
    shift = ByLabel("series", dict(zip(label_texts(series), by_series.tolist(), strict=True)), ONE)
    return Fitted(Let({"stack": fitted.expression, "squares": shift}, found.expression), found.held_out)
