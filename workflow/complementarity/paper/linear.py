"""The paper's theory as a rule: the recalibrated human, plus a weight on what the AI adds.

Each of the four methods is a choice of signal, and of how much of its estimated weight to take.
"""

from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Floats, dot
from complementarity.errors import InputError
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.evidence import Evidence
from complementarity.inference.intervals import Interval
from complementarity.inference.score_test import quotient, score_test, trusted_range
from complementarity.models.expressions import Expression, Input, Sum, clipped, difference
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import Probability
from complementarity.outcomes.quantity import Quantity
from complementarity.rules.fitted import FittedRule, Gain
from complementarity.rules.rule import Case

METHODS = ("human", "paper", "ols", "linear")
PAPER_SHRINKAGE = 0.5
ROUNDING = 1e-24  # a variance below this share of the mean square is rounding error
UNBOUNDED = (-np.inf, np.inf)


HUMAN = Input(PEOPLE)
TODAY = Case((PEOPLE,), HUMAN)


@dataclass(frozen=True)
class LinearFit:
    """φ + b·r, with φ the recalibrated human, and r the part of the AI's forecast that φ does not predict.

    Attributes:
        ai: The AI's name.
        calibration: φ; `residual` is r, held to the range in which it is trusted.
        weight: b.
        bounds: What a forecast is held within.
        reason: Why the weight is 0; empty if it is not.
    """

    method: str
    outcome: Outcome
    ai: str
    calibration: Expression
    residual: Expression
    weight: float
    bounds: tuple[float, float]
    evidence: Evidence
    reason: str = ""

    def rule(self) -> FittedRule:
        """Its gains are over the recalibrated human, (2bβ − b²)·Var r, and lean high in a close case."""
        evidence, weight = self.evidence, self.weight
        cases = (Case((PEOPLE,), calibrated := clipped(self.calibration, *self.bounds)),)
        both = clipped(Sum(((1.0, self.calibration), (weight, self.residual))), *self.bounds)
        ends = sorted(evidence.gain(weight, beta) for beta in (evidence.beta_low, evidence.beta_high))
        return FittedRule(
            self.outcome,
            (Case((PEOPLE, self.ai), both), *cases) if weight else cases,
            TODAY,
            (self.ai,),
            {self.ai: weight},
            self.method,
            self.reason,
            added=Gain(evidence.human_mse, Interval(evidence.gain(weight, evidence.beta), *ends)),
            evidence=evidence,
            largest_share=evidence.largest_share,
            break_even_margin=1 - weight / (2 * evidence.beta or np.inf),
            recalibrated={PEOPLE: calibrated},
        )


@dataclass(frozen=True)
class Line:
    intercept: float
    slope: float

    @property
    def expression(self) -> Expression:
        return Sum(((self.slope, HUMAN),), self.intercept)


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """A least-squares line in the human's forecast, and what it leaves over."""

    line: Line
    residuals: Floats
    constant: bool  # the regressed values do not vary
    exact: bool  # the line leaves nothing


def regress(human: Floats, *targets: Floats) -> tuple[bool, list[LeastSquares]]:
    """Whether the human's forecast is constant, and each target's regression on it."""
    rows = len(human)
    centre = float(human.sum()) / rows
    centred = human - centre
    spread = dot(centred, centred)
    flat = spread <= ROUNDING * rows * centre * centre
    regressions = []
    for target in targets:
        mean = float(target.sum()) / rows
        residuals = target - mean
        total = dot(residuals, residuals)
        if not total + spread < 1e100:
            raise InputError("The values are too large to square and add. Divide them by a common factor.")
        slope = 0.0 if flat else quotient(dot(centred, residuals), spread)
        residuals -= slope * centred
        noise = ROUNDING * rows * mean * mean
        exact = total - slope**2 * spread <= 1e-12 * total + noise
        if exact:
            residuals[:] = 0
        regressions.append(LeastSquares(Line(mean - slope * centre, slope), residuals, total <= noise, exact))
    return flat, regressions


def residual_of(ai: str, expected: Expression, trusted: tuple[float, float]) -> Expression:
    return clipped(difference(Input(ai), expected), *trusted)


def outcome_and_bounds(
    codes: tuple[float, float] | None, truth: Floats, inputs: dict[str, Floats]
) -> tuple[Outcome, tuple[float, float]]:
    """A forecast stays between the `codes` of no and yes; or in [0, 1], where all the signals lie there."""
    low, high = codes or (0.0, 1.0)

    def is_within(values: Floats) -> bool:
        return bool(low <= values.min() and values.max() <= high)

    if codes:
        return Probability(
            "squared", low, high, tuple(name for name in inputs if not is_within(inputs[name]))
        ), codes
    return Quantity(), (low, high) if all(map(is_within, (truth, *inputs.values()))) else UNBOUNDED


def outcome_variance(table: Forecasts, error: Floats) -> Floats | None:
    """For a yes/no outcome, the variance that a forecast with these errors itself implies."""
    if not table.outcomes:
        return None
    (no, yes), forecast = table.outcomes, table.truth - error
    return np.maximum((forecast - no) * (yes - forecast), 0)


def fit_linear(table: Forecasts, method: str, alpha: float, shrinkage: float = PAPER_SHRINKAGE) -> LinearFit:
    """`table` is complete, and has one AI. `method` is one of `METHODS`."""
    (name,) = table.ai
    dependence = Dependence.of(table)
    flat, (truth, ai) = regress(table.human, table.truth, table.only_ai)
    expected_ai, signal, residual_range = ai.line, ai.residuals, UNBOUNDED
    if method == "paper":  # weighs A itself rather than its residual
        expected_ai = Line(float(table.only_ai.mean()), 0.0)
        signal = table.only_ai - expected_ai.intercept
    elif method == "linear":
        residual_range = trusted_range(signal, dependence.count)
        signal.clip(*residual_range, out=signal)
    evidence = score_test(
        signal, truth.residuals, dependence, 2, outcome_variance(table, truth.residuals)
    ).evidence(alpha)
    weight = {
        "human": 0.0,
        "paper": shrinkage * max(evidence.beta, 0.0),
        "ols": evidence.beta,
        "linear": evidence.certified_weight,
    }[method]
    if flat:  # more rows of the same kind would not settle this case
        evidence = replace(evidence, standard_error=0.0)
    obstacle = first_obstacle(flat, truth, ai)
    weight = 0.0 if obstacle else weight
    reason = obstacle or ("" if weight else why_unused(method, dependence))
    outcome, bounds = outcome_and_bounds(table.outcomes, table.truth, table.inputs)
    residual = residual_of(name, expected_ai.expression, residual_range)
    return LinearFit(method, outcome, name, truth.line.expression, residual, weight, bounds, evidence, reason)


def first_obstacle(flat: bool, truth: LeastSquares, ai: LeastSquares) -> str:
    """Why no sample like this one could give the AI a weight, if that is so."""
    obstacles = {
        "The outcome is the same in every row.": truth.constant,
        "The human forecast is the same in every row.": flat,
        "The human forecast leaves no error to reduce.": truth.exact,
        "The AI forecast is the same in every row.": ai.constant,
        "The AI forecast is a linear function of the human's, so it adds nothing.": ai.exact,
    }
    return next((reason for reason, applies in obstacles.items() if applies), "")


def why_unused(method: str, dependence: Dependence) -> str:
    if method == "human":
        return "This method does not use the AI."
    if method in ("paper", "ols"):
        return "The AI's estimated contribution is not positive."
    return dependence.shortage or "The evidence does not rule out that using the AI would do harm."
