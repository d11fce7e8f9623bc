"""Shrunken corrections for each segment, series or person, added to a forecast that all of them share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats, Integers, dot
from complementarity.models.expressions import ONE, ByLabel, Expression, applied, label_texts, weighted_sum
from complementarity.models.families import Family
from complementarity.models.regression import Fitted, Problem
from complementarity.models.stacking import Objective, stack
from complementarity.tuning import GROUP_PENALTIES


@dataclass(frozen=True, eq=False)
class GroupTerms:
    """An intercept for each label, and a slope in each of `features`, on the scale of `family`."""

    family: Family
    features: Sequence[Expression]

    def added_to(self, shared: Fitted, role: str, problem: Problem, objective: Objective) -> Fitted:
        """A ridge regression for each label, with the penalties stacked; or `shared`, if it is as good."""
        features, labels = [ONE, *self.features], problem.inputs.labels[role]
        regressions = _Regressions(self.family, features, labels.codes + 1, len(labels) + 1, problem)
        offset = applied(self.family.link, shared.held_out)
        fits, etas = regressions.fit(offset)
        forecasts = [shared.held_out, *(applied(self.family.inverse, eta) for eta in etas)]
        shares, held_out = stack(forecasts, problem, objective)

        before, after = (objective.loss(problem.truth, each) for each in (shared.held_out, held_out))
        gains = objective.weights * (before - after)
        if gains.sum() <= dot(gains, gains) ** 0.5 or shares[0] == 1:  # within a standard error of no gain
            return shared
        coefficients, names = np.tensordot(shares[1:], fits, 1), label_texts(labels)
        coefficients[0] -= (coefficients * regressions.centres).sum(axis=0)
        terms = [
            ByLabel(role, dict(zip(names, values[1:].tolist(), strict=True)), feature)
            for values, feature in zip(coefficients, features, strict=True)
        ]
        eta = weighted_sum([1.0] * (1 + len(terms)), [self.family.link(shared.expression), *terms])
        return Fitted(self.family.inverse(eta), held_out)


class _Regressions:
    """A small regression for each of `count` groups, all fitted at once. Group 0 is the rows with no label.

    Coefficients and sums have the groups on their last axis.
    """

    def __init__(
        self, family: Family, features: Sequence[Expression], groups: Integers, count: int, problem: Problem
    ) -> None:
        self.family, self.groups, self.count, self.problem = family, groups, count, problem
        self.weights = problem.weights * (groups > 0)
        self.cells = np.repeat(np.arange(len(problem.folds.edges) - 1) * count, np.diff(problem.folds.edges))
        self.cells += groups
        # With the rows on the last axis, a row's weight multiplies all of its columns.
        self.design = np.array([feature(problem.inputs).T for feature in features])
        weights, columns = (
            self.weights * family.reweighting(problem.units),
            self.design[0].size // len(groups),
        )
        mass = np.bincount(groups, weights, count) + 1e-300
        self.centres = np.zeros((len(features), count))  # a group's slopes turn about its own centre
        # The penalties are in rows. Series may be on different scales, which their weights show.
        self.row_of_curvature = np.ones((len(features), count))
        self.row_of_curvature[0] = columns * mass / np.maximum(np.bincount(groups, minlength=count), 1)
        for place, values in enumerate(self.design[1:], start=1):
            self.centres[place] = np.bincount(groups, _by_row(weights * values), count) / mass / columns
            values -= self.centres[place].take(groups)
            self.row_of_curvature[place] = dot(_by_row(np.square(values)), weights) / len(weights)
        self.row_of_curvature[self.row_of_curvature < 1e-200] = 1

    def fit(self, offset: Floats) -> tuple[list[Floats], list[Floats]]:
        """For each penalty, the groups' coefficients, and η out of fold."""
        start = np.zeros(self.centres.shape)
        gradients, hessians = self._sums(offset)
        if not self.family.is_quadratic:  # all the penalties take their last step from one first guess
            start = self._solve(gradients.sum(axis=0), hessians.sum(axis=0), GROUP_PENALTIES[1])
            gradients, hessians = self._sums(offset + self._effect(start, slice(None)))
            gradients += np.einsum("sijg,jg->sig", hessians, start)
        kept = np.vstack([self.problem.folds.kept, np.ones(len(gradients))])
        gradients, hessians = np.tensordot(kept, gradients, 1), np.tensordot(kept, hessians, 1)
        fits, etas = [], []
        for penalty in GROUP_PENALTIES:
            *by_fold, on_all = self._solve(gradients, hessians, penalty)
            fits.append(on_all)
            etas.append(
                offset + np.concatenate(list(map(self._effect, by_fold, self.problem.folds.held_out)))
            )
        return fits, etas

    def _effect(self, coefficients: Floats, rows: slice) -> Floats:
        own = coefficients.take(self.groups[rows], axis=1)
        return np.einsum("fi,f...i->i...", own, self.design[..., rows])

    def _sums(self, eta: Floats) -> tuple[Floats, Floats]:
        """The gradients and Hessians in each stretch of the rows."""
        found = self.family.derivatives(self.problem.truth, eta, self.problem.units)
        pull, curvature = self.weights * found.pull.T, self.weights * found.curvature.T
        stretches, size = len(self.problem.folds.edges) - 1, len(self.design)
        gradients, hessians = (
            np.empty((stretches, size, self.count)),
            np.empty((stretches, size, size, self.count)),
        )

        def total(values: Floats) -> Floats:
            sums = np.bincount(self.cells, _by_row(values), stretches * self.count)
            return np.asarray(sums, dtype=float).reshape(stretches, -1)

        for i, feature in enumerate(self.design):
            gradients[:, i], scaled = total(pull * feature), curvature * feature
            for j in range(i + 1):
                hessians[:, i, j] = hessians[:, j, i] = total(scaled * self.design[j])
        return gradients, hessians

    def _solve(self, gradients: Floats, hessians: Floats, penalty: tuple[float, float]) -> Floats:
        """Each group's slopes are shrunk towards the slopes that all groups share within themselves."""
        size = len(self.design)
        ridge = np.array([penalty[0], *[penalty[1]] * (size - 1)])[:, None] * self.row_of_curvature
        pooled = hessians[..., 1:, 1:, :].sum(axis=-1) + np.diag(self.row_of_curvature[1:, 0])
        shared = np.linalg.solve(pooled, gradients[..., 1:, :].sum(axis=-1, keepdims=True))
        gradients = gradients - np.einsum("...ijg,...j->...ig", hessians[..., 1:, :], shared[..., 0])
        system = np.concatenate([hessians, gradients[..., None, :]], axis=-2)
        system[..., range(size), range(size), :] += ridge
        # Gauss-Jordan elimination, which for so many small systems is far quicker than LAPACK.
        for pivot in range(size):
            row = system[..., pivot, :, :] / system[..., pivot, pivot, None, :]
            system -= system[..., pivot, None, :] * row[..., None, :, :]
            system[..., pivot, :, :] = row
        system[..., 1:, size, 1:] += shared
        return system[..., size, :]


def _by_row(values: Floats) -> Floats:
    return values if values.ndim == 1 else values.sum(axis=0)
