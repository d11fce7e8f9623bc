"""Several AIs in one linear rule, with α holding across all of them."""

import numpy as np

from complementarity.arrays import Floats
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.intervals import Interval
from complementarity.models.expressions import Inputs, Sum, clipped
from complementarity.paper.linear import TODAY, fit_linear, outcome_and_bounds
from complementarity.rules.fitted import FittedRule, Gain
from complementarity.rules.rule import Case


def fit_joint(table: Forecasts, method: str, alpha: float, shrinkage: float) -> FittedRule:
    """φ + Σ bₖ·rₖ, from each AI's own line at the level α/K. A row that lacks an AI in use gets φ."""
    count = len(table.ai)
    alone = tuple(fit_linear(table.using([name]), method, alpha / count, shrinkage) for name in table.ai)
    residuals = [rule.residual(Inputs(table.inputs)) for rule in alone]
    # Each signal is scaled to a mean square of 1 and turned to its weight's sign, so every κ is positive.
    sizes = np.sqrt([rule.evidence.residual_variance for rule in alone])
    used = np.array([rule.weight != 0 for rule in alone])
    scales = (sizes * np.sign([rule.weight for rule in alone]))[used]
    signals = np.column_stack(residuals)[:, used] / scales
    gram = signals.T @ signals / len(signals)

    def kappa(bound: str) -> Floats:
        return np.array([getattr(rule.evidence, bound) for rule in alone])[used] * scales

    estimate, ends = kappa("beta"), (kappa("beta_low"), kappa("beta_high"))
    if method == "linear" and used.any():
        weights = certify(gram, estimate, kappa("surest_beta"))
    else:
        weights = np.linalg.lstsq(gram, estimate)[0] * (shrinkage if method == "paper" else 1)
    ai_weight = np.zeros(count)
    ai_weight[used] = weights / scales + 0.0
    price, terms = weights @ gram @ weights, weights * np.array(ends)
    gain = (2 * weights @ estimate, 2 * terms.min(axis=0).sum(), 2 * terms.max(axis=0).sum())
    first, added = (
        alone[0],
        [(float(weight), rule) for weight, rule in zip(ai_weight, alone, strict=True) if weight],
    )
    together = Sum(((1.0, first.calibration), *((weight, rule.residual) for weight, rule in added)))
    case = Case((PEOPLE, *(rule.ai for _, rule in added)), clipped(together, *first.bounds))
    return FittedRule(
        outcome_and_bounds(table.outcomes, table.truth, table.inputs)[0],
        (*[case] * bool(added), first.rule().cases[-1]),
        TODAY,
        tuple(table.ai),
        {rule.ai: weight for weight, rule in added},
        method,
        "" if added else " ".join(dict.fromkeys(rule.reason for rule in alone)),
        added=Gain(first.evidence.human_mse, Interval(*(float(each - price) for each in gain))),
        break_even_margin=float(1 - price / gain[0]) if added else 1.0,
        alone=tuple(rule.rule() for rule in alone),
    )


def certify(gram: Floats, estimate: Floats, surest: Floats) -> Floats:
    """The b ≥ 0 with the greatest estimated gain, 2b·κ̂ − b'Vb, among those that gain at the bounds too.

    By Lagrange, it is the best b for some κ between the estimate and the bounds.
    """
    from scipy.optimize import brentq, nnls  # slow to import, and needed only here

    root = np.linalg.cholesky(gram + 1e-10 * np.eye(len(gram)))  # the ridge lets two AIs be the same

    def best(caution: float) -> Floats:
        return nnls(root.T, np.linalg.solve(root, estimate + caution * (surest - estimate)))[0]

    def sure_gain(caution: float) -> float:
        weights = best(caution)
        return float(2 * weights @ surest - weights @ gram @ weights)

    return best(0.0 if sure_gain(0.0) >= 0 else brentq(sure_gain, 0.0, 1.0))
