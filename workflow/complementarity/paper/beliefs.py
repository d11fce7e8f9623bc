"""The paper's premise: an AI with no track record, and a stated belief about its quality."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from complementarity.arrays import Floats, columns
from complementarity.errors import InputError
from complementarity.forecasts import PEOPLE, Forecasts, two_values
from complementarity.inference.dependence import MINIMUM_CLUSTERS
from complementarity.inference.evidence import Evidence
from complementarity.outcomes.settling import decision_on
from complementarity.paper.covariance import Covariance
from complementarity.paper.linear import UNBOUNDED, LinearFit, outcome_and_bounds, regress, residual_of
from complementarity.paper.linear_policy import policy_for
from complementarity.rules.fitted import FittedRule

SCALES = ("covariance", "correlation")


def rule_from_beliefs(
    truth: ArrayLike,
    human: ArrayLike,
    unlabelled_human: ArrayLike,
    unlabelled_ai: ArrayLike,
    *,
    delta: float | None = None,
    gamma: float | None = None,
    scale: str = "covariance",
) -> FittedRule:
    """The rule with the greatest gain that the beliefs guarantee (Propositions 3.6 and 3.9).

    State `delta`, `gamma` or both. The guarantee is as good as the belief, and takes the moments of the
    record and the pairs as known.

    Args:
        truth: The outcomes in the people's record.
        human: The people's forecasts of them.
        unlabelled_human: The people's forecasts of other items, which need no outcomes.
        unlabelled_ai: The AI's forecasts of those items.
        delta: Your belief that Cov(θ, A) ≥ δ.
        gamma: Your belief that Cov(φ, A | θ) ≤ γ; 0 says that the two errors are not positively correlated.
        scale: "covariance", or "correlation" if the beliefs bound Corr(θ, A) and Corr(φ, A | θ).

    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000))
    >>> round(rule_from_beliefs(truth, truth + slip, truth + slip, truth + noise, gamma=0).ai_weight, 1)
    0.3
    """
    truth, human = columns(truth=truth, human=human)
    paired, ai = columns(unlabelled_human=unlabelled_human, unlabelled_ai=unlabelled_ai)
    return fit_beliefs(truth, human, paired, ai, delta, gamma, scale).rule()


def fit_beliefs(
    truth: Floats,
    human: Floats,
    paired: Floats,
    ai: Floats,
    delta: float | None,
    gamma: float | None,
    scale: str,
    name: str = "ai",
) -> LinearFit:
    """`rule_from_beliefs`, for the AI of this `name`."""
    check_beliefs(delta, gamma, scale)
    if min(len(truth), len(ai)) < MINIMUM_CLUSTERS:
        raise InputError(
            f"Stated beliefs need {MINIMUM_CLUSTERS} rows with outcomes and {MINIMUM_CLUSTERS} pairs of "
            f"forecasts; there are {len(truth)} and {len(ai)}."
        )
    flat_record, (record,) = regress(human, truth)
    flat_pairs, (pairs,) = regress(paired, ai)
    human_mse, residual_variance = float(record.residuals.var()), float(pairs.residuals.var())
    low = high = 0.0
    if flat_record or flat_pairs or record.exact or pairs.exact:
        reason = "A forecast or the outcome is constant, or is a linear function of another."
    else:
        reason = "The stated beliefs allow an AI that adds nothing, so they guarantee no gain."
        # In terms of φ, on the items that the pairs come from. Cov(θ, A) = Cov(φ, A) + κ is the unknown.
        calibrated = record.line.slope**2 * paired.var()
        shared = record.line.slope * pairs.line.slope * paired.var()
        useless = Covariance(calibrated + human_mse, calibrated, ai.var(), calibrated, shared, shared)
        reach = float(np.sqrt(human_mse * residual_variance))
        low, high = (
            float(end) / residual_variance for end in kappa_range(useless, reach, delta, gamma, scale)
        )
    weight = min(max(0.0, low), high)
    evidence = Evidence(len(truth), 0.0, human_mse, residual_variance, weight, low, high, high, 0.0)
    outcome, bounds = outcome_and_bounds(
        two_values(truth), truth, {PEOPLE: np.append(human, paired), name: ai}
    )
    residual = residual_of(name, pairs.line.expression, UNBOUNDED)
    calibration, reason = record.line.expression, "" if weight else reason
    return LinearFit("beliefs", outcome, name, calibration, residual, weight, bounds, evidence, reason)


def decision_from_beliefs(
    truth: ArrayLike,
    human: ArrayLike,
    unlabelled_human: ArrayLike,
    unlabelled_ai: ArrayLike,
    *,
    delta: float | None = None,
    gamma: float | None = None,
    scale: str = "covariance",
    threshold: float | None = None,
    cost: float = 0.3,
) -> FittedRule:
    """The policy that overrules the human only where every Σ that the beliefs allow agrees.

    Args:
        truth: As in `rule_from_beliefs`, and so are the other forecasts, `delta`, `gamma` and `scale`.
        threshold: A quantity is a success when it reaches this, by default 0. A yes/no outcome needs none.
        cost: Of acting, as a share of the payoff.

    >>> truth, slip, noise = np.random.default_rng(0).normal(size=(3, 5000))
    >>> policy = decision_from_beliefs(truth, truth + slip, truth + slip, truth + noise, gamma=0, cost=0.5)
    >>> policy.decide([0.2, 0.2], [3, -3]).tolist()
    [1, 0]
    """
    record = Forecasts.of(truth, human)
    paired, ai = columns(unlabelled_human=unlabelled_human, unlabelled_ai=unlabelled_ai)
    line = fit_beliefs(record.truth, record.human, paired, ai, delta, gamma, scale)
    return policy_for(
        line, decision_on(replace(record, ai={line.ai: record.human}), line.outcome, cost, threshold)
    )


def check_beliefs(delta: float | None, gamma: float | None, scale: str) -> None:
    if scale not in SCALES:
        raise InputError(f"`scale` must be {' or '.join(SCALES)}, not {scale!r}.")
    if delta is None and gamma is None:
        raise InputError("State a belief: `delta`, `gamma` or both.")
    for name, value in {"delta": delta, "gamma": gamma}.items():
        if value is not None and not np.isfinite(value):
            raise InputError(f"`{name}` must be a finite number, not {value}.")
        if value is not None and scale == "correlation" and abs(value) > 1:
            raise InputError(f"No covariance matrix has a correlation `{name}` of {value}: use −1 to 1.")


def kappa_range(
    useless: Covariance, reach: float, delta: float | None, gamma: float | None, scale: str
) -> tuple[float, float]:
    """The κ that the beliefs allow. `useless` is Σ at κ = 0, and Σ is valid while |κ| ≤ reach."""
    low, high = -reach, reach
    unit = np.sqrt(useless.truth * useless.ai) if scale == "correlation" else 1.0
    if delta is not None:
        low = max(low, float(delta * unit - useless.truth_ai))
    if gamma is not None and scale == "covariance":
        # Equation 26: Cov(φ, A | θ) falls by Var φ / Var θ for each unit of κ.
        excess = useless.conditional_covariance - gamma
        if useless.human > 0:
            low = max(low, float(excess * useless.truth / useless.human))
        elif excess > 0:
            low = np.inf
    elif gamma is not None:
        # The correlation is not monotone in κ, so scan it, and round outwards.
        kappas, step = np.linspace(-reach, reach, 200_001, retstep=True)
        correlations = replace(useless, truth_ai=useless.truth_ai + kappas).conditional_correlation
        allowed = kappas[~(correlations > gamma) & (kappas >= low - step)]
        low = max(low, allowed.min(initial=np.inf) - step)
        high = min(high, allowed.max(initial=-np.inf) + step)
    if low > high:
        ends = replace(useless, truth_ai=useless.truth_ai + np.linspace(-reach, reach, 2001))
        shared = ends.conditional_correlation if scale == "correlation" else ends.conditional_covariance
        raise InputError(
            "No covariance matrix satisfies these beliefs together with your data. "
            f"As a {scale}, `delta` can be at most {np.max(ends.truth_ai) / unit:.3g} "
            f"and `gamma` at least {np.nanmin(shared):.3g}, and less is possible when both are stated."
        )
    return low, high
