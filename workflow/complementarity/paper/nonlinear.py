"""The rule of Propositions 3.10 and 3.11: E[θ|H] + b·(A − E[A|H]), with both means fitted as curves."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from complementarity.arrays import Floats
from complementarity.errors import InputError, check_alpha
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.score_test import score_test, trusted_range
from complementarity.models.expressions import Expression, Inputs, interpolated
from complementarity.paper.guarantees import monotone_weight
from complementarity.paper.linear import (
    HUMAN,
    UNBOUNDED,
    fit_linear,
    outcome_variance,
    residual_of,
    why_unused,
)
from complementarity.rules.fitted import FittedRule

MOST_KNOTS = 30


def fit_curves(human: Floats, targets: list[Floats], knots: Floats) -> list[Expression]:
    basis = np.column_stack([np.interp(human, knots, unit) for unit in np.eye(len(knots))])
    solution = np.linalg.lstsq(basis.T @ basis, basis.T @ np.column_stack(targets))[0]
    return [interpolated(HUMAN, knots.tolist(), values) for values in solution.T.tolist()]


def fit_nonlinear_rule(
    truth: ArrayLike,
    human: ArrayLike,
    ai: ArrayLike,
    cluster: ArrayLike | None = None,
    alpha: float = 0.05,
    sensitivity: float | None = None,
) -> FittedRule:
    """Fit the curves, and certify the weight at level `alpha` against the human's own curve.

    Args:
        truth: The outcomes.
        human: The people's forecasts.
        ai: The AI's forecasts.
        cluster: Rows that share a label may depend on each other.
        alpha: The chance that the weight does harm.
        sensitivity: Rests the weight on the paper's assumptions instead of the data: the AI's signal rises by
            at least this much for each unit of θ, and the errors are negatively dependent (equations 7, 8).

    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000))
    >>> round(fit_nonlinear_rule(truth, np.exp(truth + slip), truth + noise).ai_weight, 1)
    0.3
    """
    if sensitivity is not None and not 0 < sensitivity < np.inf:
        raise InputError(f"`sensitivity` must be a positive number, not {sensitivity}.")
    check_alpha(alpha)
    table = Forecasts.of(truth, human, ai, cluster=cluster)
    linear = fit_linear(table, "linear", alpha)
    dependence = Dependence.of(table)
    count = dependence.count
    if dependence.shortage or not linear.evidence.standard_error:
        return linear.rule()  # degenerate: it says why
    levels = np.linspace(0, 1, min(round(count ** (1 / 3)) + 1, MOST_KNOTS))
    knots = np.unique(np.quantile(table.human, levels, method="inverted_cdf"))
    calibration, expected_ai = fit_curves(table.human, [table.truth, table.only_ai], knots)
    inputs = Inputs(table.inputs)
    error, residual = table.truth - calibration(inputs), table.only_ai - expected_ai(inputs)
    residual *= residual.var() > 1e-12 * table.only_ai.var()  # else the curve leaves only rounding error
    residual_range = UNBOUNDED if sensitivity else trusted_range(residual, count)
    test = score_test(
        residual.clip(*residual_range), error, dependence, len(knots), outcome_variance(table, error)
    )
    evidence = test.evidence(alpha)
    weight = evidence.certified_weight
    if sensitivity:
        weight = float(monotone_weight(sensitivity, evidence.human_mse, evidence.residual_variance))
    return replace(
        linear,
        method="nonlinear",
        calibration=calibration,
        residual=residual_of(linear.ai, expected_ai, residual_range),
        weight=weight,
        evidence=evidence,
        reason="" if weight else why_unused("linear", dependence),
    ).rule()
