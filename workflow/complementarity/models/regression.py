"""The candidates that a stack chooses among, and the one solver that fits them."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from complementarity.arrays import Floats
from complementarity.blockwise import blocks, products
from complementarity.inference.folds import Folds
from complementarity.models.expressions import ONE, Expression, Inputs, applied, weighted_sum
from complementarity.models.families import Family

PILOT_ROWS, PILOT_CELLS = 2**13, 2**17  # a larger table's fit starts from that on so many of its rows
MOST_STEPS = 25
# The root mean square of a step in η, from which one more step is enough: it leaves about the square.
CONVERGED = 0.1
JITTER = 1e-9  # lets two features be the same


@dataclass(frozen=True, eq=False)
class Problem:
    """What to forecast, and from what.

    Attributes:
        weights: Of the rows in least squares, with a mean of 1.
        units: The size of each row's errors, such that weights · units² has a mean of 1 too.
    """

    truth: Floats
    inputs: Inputs
    weights: Floats
    units: Floats
    folds: Folds
    rows_per_cluster: float

    @cached_property
    def pilot(self) -> slice:
        rows, cells = len(self.truth), int(np.prod(self.inputs.shape))
        return slice(0, rows, -min(-rows // PILOT_ROWS, -cells // PILOT_CELLS))

    @cached_property
    def blocks(self) -> list[slice]:
        return [self.pilot] if self.pilot.step == 1 else blocks(self.inputs.shape)


@dataclass(frozen=True, eq=False)
class Fitted:
    expression: Expression
    held_out: Floats  # each row's forecast, from a fit that never saw its fold

    def then(self, function: Callable[[Expression], Expression]) -> "Fitted":
        return Fitted(function(self.expression), applied(function, self.held_out))


class Candidate(Protocol):
    def fit(self, problem: Problem) -> Fitted: ...


@dataclass(frozen=True)
class Fixed:
    """A forecast with nothing to fit, such as the mean of two others."""

    expression: Expression

    def fit(self, problem: Problem) -> Fitted:
        return Fitted(self.expression, self.expression(problem.inputs))


@dataclass(frozen=True)
class Term:
    """A feature of a regression.

    Attributes:
        penalty: The ridge penalty, counted in clusters, which shrinks its coefficient towards `prior`.
        by_fold: If the feature was itself fitted to the outcomes, its fit without each fold.
    """

    feature: Expression
    penalty: float = 0.0
    prior: float = 0.0
    by_fold: Sequence[Expression] = ()

    def held_out(self, problem: Problem, rows: slice, inputs: Inputs) -> Floats:
        """`inputs` are those of `rows`."""
        if not self.by_fold:
            return self.feature(inputs)
        parts = overlaps(problem.folds.starts, rows)
        return np.concatenate([self.by_fold[fold](inputs.take(part)) for fold, part in parts])


class _Sums(NamedTuple):
    """The gradient and Hessian in each stretch of the rows, their loss, and their summed curvature."""

    gradients: Floats
    hessians: Floats
    loss: float
    curvature: float


@dataclass(frozen=True, eq=False)
class Regression:
    """A generalised linear model with ridge penalties, added to `offset`. It is fitted by Newton's method."""

    family: Family
    terms: Sequence[Term]
    offset: Expression | None = None
    intercept: bool = True

    def fit(self, problem: Problem) -> Fitted:
        design = _Design(self, problem)
        coefficients = np.array([term.prior for term in design.terms])
        if not self.family.is_quadratic:
            tolerance = CONVERGED if problem.pilot.step > 1 else CONVERGED / 3
            coefficients, _ = design.newton([problem.pilot], [0, len(problem.truth)], coefficients, tolerance)
        coefficients, sums = design.newton(problem.blocks, problem.folds.edges, coefficients, CONVERGED)
        # Taking a fold's rows out of the last step's sums is exact for least squares, and else nearly so.
        kept = np.vstack([problem.folds.kept, np.ones(len(sums.gradients))])
        *by_fold, coefficients = coefficients + design.steps(sums, kept, coefficients)
        features = [term.feature for term in design.terms]
        eta = weighted_sum(coefficients, features, -float(coefficients @ design.centres))
        if self.offset is not None:
            eta = weighted_sum([1.0, 1.0], [eta, self.offset])
        return Fitted(eta, design.held_out(by_fold)).then(self.family.inverse)


class _Design:
    """A regression's features on a problem's rows. They are worked out block by block, and not kept."""

    def __init__(self, model: Regression, problem: Problem) -> None:
        self.model, self.problem = model, problem
        constant = Term(ONE, min(term.penalty for term in model.terms) / 10)
        self.terms = [constant] * model.intercept + list(model.terms)
        self.centres = np.zeros(len(self.terms))
        values, _ = self._pilot = self._evaluate(problem.pilot)
        flat = values.reshape(len(values), -1)
        weights = problem.weights[problem.pilot] * model.family.reweighting(problem.units[problem.pilot])
        weights = weights.repeat(values[0, 0].size) + 1e-300
        weights /= weights.sum()
        if model.intercept:  # centring keeps a large level from hiding the spread
            self.centres[1:] = flat[1:] @ weights
            flat -= self.centres[:, None]
        variances = np.square(flat) @ weights
        is_constant = variances <= 1e-24 * np.square(self.centres)
        self.scales = np.divide(1, np.sqrt(variances), out=np.zeros(len(flat)), where=~is_constant)
        penalties = np.array([term.penalty for term in self.terms]) * problem.rows_per_cluster
        if model.family.adds_up_to_one:  # these features are log odds already, and need no standardising
            penalties *= np.square(self.scales)
        self.ridge = penalties + JITTER * len(problem.truth)

    def newton(
        self, parts: Sequence[slice], edges: Sequence[int], start: Floats, tolerance: float
    ) -> tuple[Floats, _Sums]:
        """Coefficients that are within one small step of the best, and the sums at them."""
        coefficients, sums, step = start, self._sums(parts, edges, start), None
        for _ in range(0 if self.model.family.is_quadratic else MOST_STEPS):
            if step is None:
                (step,) = self.steps(sums, np.ones((1, len(sums.gradients))), coefficients)
            if step @ sums.hessians.sum(axis=0) @ step <= tolerance**2 * sums.curvature:
                break
            tried = self._sums(parts, edges, coefficients + step)
            rise = tried.loss - sums.loss + self._penalty(coefficients + step) - self._penalty(coefficients)
            if sums.loss and rise > 0:
                step /= 2
            else:
                coefficients, sums, step = coefficients + step, tried, None
        return coefficients, sums

    def steps(self, sums: _Sums, kept: Floats, coefficients: Floats) -> Floats:
        """Newton's step for each row of `kept`, which marks the stretches to fit on."""
        gradients = kept @ sums.gradients * self.scales - self.ridge * self._standardised(coefficients)
        hessians = np.einsum("fs,sij->fij", kept, sums.hessians) * np.outer(self.scales, self.scales)
        return np.linalg.solve(hessians + np.diag(self.ridge), gradients[..., None])[..., 0] * self.scales

    def held_out(self, by_fold: Sequence[Floats]) -> Floats:
        eta = np.empty(self.problem.inputs.shape)
        for rows, values, offset in self._each(self.problem.blocks):
            for fold, part in overlaps(self.problem.folds.starts, rows):
                eta[rows][part] = combination(by_fold[fold], values[:, part])
            eta[rows] += offset
        return eta

    def _standardised(self, coefficients: Floats) -> Floats:
        """How far they are from their priors."""
        distances = coefficients - [term.prior for term in self.terms]
        return np.divide(distances, self.scales, out=np.zeros(len(distances)), where=self.scales > 0)

    def _penalty(self, coefficients: Floats) -> float:
        return float(self.ridge @ np.square(self._standardised(coefficients))) / 2

    def _sums(self, parts: Sequence[slice], edges: Sequence[int], coefficients: Floats) -> _Sums:
        problem, family, size = self.problem, self.model.family, len(self.terms)
        gradients, hessians = np.zeros((len(edges) - 1, size)), np.zeros((len(edges) - 1, size, size))
        loss = curvature = 0.0
        for rows, values, offset in self._each(parts):
            eta = combination(coefficients, values) + offset if coefficients.any() else offset
            found = family.derivatives(problem.truth[rows], eta, problem.units[rows])
            weights = problem.weights[rows]
            pull, bend = (found.pull.T * weights).T, (found.curvature.T * weights).T
            loss += float(np.sum(weights * found.loss))
            curvature += float(np.sum(bend.T * np.square(found.unit)))
            bent = values * bend
            for stretch, part in overlaps(edges, rows):
                flat = values[:, part].reshape(size, -1)
                gradients[stretch] += flat @ pull[part].ravel()
                hessians[stretch] += products(bent[:, part].reshape(size, -1), flat)
                if family.adds_up_to_one:  # a feature counts only by how it differs between a row's classes
                    means = np.einsum("fik,ik->fi", values[:, part], found.curvature[part])
                    hessians[stretch] -= products(means * weights[part], means)
        return _Sums(gradients, hessians, loss, curvature)

    def _each(self, parts: Iterable[slice]) -> Iterator[tuple[slice, Floats, Floats]]:
        for rows in parts:
            yield rows, *(self._pilot if rows == self.problem.pilot else self._evaluate(rows))

    def _evaluate(self, rows: slice) -> tuple[Floats, Floats]:
        """The centred features, each in a row of its own, and the offset."""
        inputs = self.problem.inputs.take(rows)
        values = np.empty((len(self.terms), *inputs.shape))
        for term, centre, row in zip(self.terms, self.centres, values, strict=True):
            np.subtract(term.held_out(self.problem, rows, inputs), centre, out=row)
        return values, np.zeros(inputs.shape) if self.model.offset is None else self.model.offset(inputs)


def combination(coefficients: Floats, values: Floats) -> Floats:
    return (coefficients @ values.reshape(len(values), -1)).reshape(values.shape[1:])


def overlaps(edges: Sequence[int], rows: slice) -> list[tuple[int, slice]]:
    """Each stretch between `edges` that has some of `rows`, and where among them those stand."""
    positions = range(rows.start, rows.stop, rows.step)
    places = [bisect_left(positions, edge) for edge in edges]
    return [(number, slice(*ends)) for number, ends in enumerate(pairwise(places)) if ends[0] < ends[1]]
