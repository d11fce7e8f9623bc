"""Stacking: the convex weights that give several held-out forecasts the least loss (Breiman 1996)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import nnls

from complementarity.arrays import Booleans, Floats
from complementarity.blockwise import products
from complementarity.models.regression import Problem, combination, overlaps

HALVES = 16
NEGLIGIBLE = 0.03  # a smaller weight would lengthen the formula, and change nothing that matters
REWEIGHTINGS = 3

OfForecast = Callable[[Floats, Floats], Floats]  # a function of the outcomes and a forecast


@dataclass(frozen=True, eq=False)
class Objective:
    """The loss that a stack lowers.

    Attributes:
        loss: For each row.
        errors: Linear in the forecast, of which they take several at once. Their squares stand in for the
            loss, reweighted if there is a `gradient`.
        gradient: Of a loss that is not quadratic.
        weights: Of the rows in the loss.
        has_kink: Whether the gradient jumps where the error is 0, as that of a quantile does.
    """

    loss: OfForecast
    errors: OfForecast
    gradient: OfForecast | None
    weights: Floats
    has_kink: bool = False


def stack(forecasts: Sequence[Floats], problem: Problem, objective: Objective) -> tuple[Floats, Floats]:
    """A weight for each forecast, and their blend with weights that never saw the row's fold.

    Weights are averaged over halves of the folds (subagging), so that they do not jump with the sample.
    """

    def on(rows: slice) -> Floats:
        return np.array([forecast[rows] for forecast in forecasts])

    def weighted_errors(rows: slice, near: Floats | None) -> tuple[Floats, Floats]:
        """With and without the weights that give their squares the slope of the loss at the blend `near`."""
        truth, weights, values = problem.truth[rows], objective.weights[rows], on(rows)
        errors = objective.errors(truth, values)
        weights = weights.reshape(-1, *[1] * (errors.ndim - 2))
        if objective.gradient and near is not None:
            slopes = objective.gradient(truth, combination(near, values))
            weights = weights * _as_squared(slopes, combination(near, errors), objective.has_kink)
        return errors * weights, errors

    near, pilot, starts = None, problem.pilot, problem.folds.starts
    if objective.gradient:  # iteratively reweighted least squares
        losses = [objective.weights[pilot] @ objective.loss(problem.truth[pilot], each) for each in on(pilot)]
        near = np.eye(len(forecasts))[np.argmin(losses)]
        for _ in range(REWEIGHTINGS - 1):
            (near,) = _convex_least_squares(_gram(*weighted_errors(pilot, near))[None])

    grams = np.zeros((len(starts) - 1, len(forecasts), len(forecasts)))
    for rows in problem.blocks:
        weighted, errors = weighted_errors(rows, near)
        for fold, part in overlaps(starts, rows):
            grams[fold] += _gram(weighted[:, part], errors[:, part])
    halves = _halves(len(grams))
    by_half = _convex_least_squares(np.einsum("hf,fij->hij", halves, grams))
    shares, by_fold = by_half.mean(axis=0), (~halves).T @ by_half / (HALVES / 2)
    shares[shares < min(NEGLIGIBLE, shares.max())] = 0

    held_out = np.empty(forecasts[0].shape)
    for rows in problem.blocks:
        values = on(rows)
        for fold, part in overlaps(starts, rows):
            held_out[rows][part] = combination(by_fold[fold], values[:, part])
    return shares / shares.sum(), held_out


def _gram(first: Floats, second: Floats) -> Floats:
    return products(first.reshape(len(first), -1), second.reshape(len(first), -1))


def _as_squared(gradient: Floats, errors: Floats, has_kink: bool) -> Floats:
    """The weights under which squared errors have this gradient. A near miss must not pin the fit."""
    sizes = np.abs(errors)
    if has_kink:  # each side is limited by itself, or the rare side of an extreme quantile would be muted
        some = errors[:: -(-len(sizes) // 2000)]
        over, under = (
            np.quantile(side[side > 0], 0.1) if side.max() > 0 else 1e-100 for side in (some, -some)
        )
        return np.abs(gradient) / np.maximum(sizes, np.where(errors < 0, under, over)) + 1e-300
    weights = np.abs(gradient) / np.maximum(sizes, 1e-9 * sizes.mean() + 1e-100)
    return np.minimum(weights, np.quantile(weights[:: -(-len(weights) // 2000)], 0.9) or np.inf) + 1e-300


@cache
def _halves(folds: int) -> Booleans:
    """Which folds each half holds. They come in complementary pairs, so each fold is in just half of them."""
    random = np.random.default_rng(0)
    first = np.array([random.permutation(folds) < folds / 2 for _ in range(HALVES // 2)])
    return np.vstack([first, ~first])


def _convex_least_squares(grams: Floats) -> Floats:
    """For each G, the w ≥ 0 with Σw = 1 that minimises w'Gw.

    The w ≥ 0 that minimises w'Gw + (Σw − 1)² is a multiple of it, and is found by non-negative least squares.
    """
    size = grams.shape[-1]
    diagonals = np.diagonal(grams, axis1=1, axis2=2)
    best = diagonals.min(axis=1, keepdims=True) + 1e-12 * diagonals.mean(axis=1, keepdims=True) + 1e-300
    # The ridge shares the weight evenly between forecasts that are the same.
    grams = grams / best[..., None] * (1 + 1e-8 * np.eye(size)) + 1e-12 * np.eye(size)
    systems = np.concatenate(
        [np.linalg.cholesky(grams).swapaxes(1, 2), np.ones((len(grams), 1, size))], axis=1
    )
    target = np.eye(size + 1)[-1]
    solutions = np.array([nnls(system, target, maxiter=50 * size)[0] for system in systems])
    return solutions / solutions.sum(axis=1, keepdims=True)
