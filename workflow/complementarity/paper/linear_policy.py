"""The paper's theory as a policy: follow the recalibrated human, unless every plausible weight objects."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from complementarity.arrays import Floats
from complementarity.forecasts import PEOPLE
from complementarity.models.expressions import (
    ONE,
    ZERO,
    Clip,
    Expression,
    Function,
    Inputs,
    Sum,
    When,
    reaches,
)
from complementarity.outcomes.decision import Decision
from complementarity.paper.covariance import ratio
from complementarity.paper.investment import Posterior, human_threshold
from complementarity.paper.linear import PAPER_SHRINKAGE, TODAY, LinearFit
from complementarity.rules.fitted import Chances, FittedRule
from complementarity.rules.rule import Case, Rule


@dataclass(frozen=True)
class Envelope(Expression):
    """The least or the greatest chance of success over an interval of β, as a z-score. See `Posterior`."""

    margin: Expression
    residual: Expression
    human_mse: float
    residual_variance: float
    betas: tuple[float, float]
    is_upper: bool
    is_papers: bool = False  # then it is the paper's looser one, for every β from the first on

    def __call__(self, inputs: Inputs) -> Floats:
        posterior = Posterior(
            self.margin(inputs), self.residual(inputs), self.human_mse, self.residual_variance
        )
        ends = (
            posterior.paper_envelope(self.betas[0])
            if self.is_papers
            else posterior.exact_envelope(*self.betas)
        )
        return ends[self.is_upper]


def envelope(
    line: LinearFit, decision: Decision, method: str, shrinkage: float = PAPER_SHRINKAGE
) -> tuple[Expression, Expression, float]:
    """The least and the greatest chance of success, and the hurdle that the cost sets. For a quantity, all
    three are z-scores."""
    evidence, weight = line.evidence, line.weight
    betas = weight, weight
    if method == "paper":
        least = shrinkage * max(weight, 0)
        betas = least, (least > 0) * float(np.sqrt(ratio(evidence.human_mse, evidence.residual_variance)))
    elif weight and method in ("linear", "beliefs"):
        betas = evidence.beta_low, evidence.reverse_high
    if decision.threshold is None:
        first, last = (
            _chance(line, Sum(((1.0, line.calibration), (beta, line.residual)))) for beta in sorted(betas)
        )
        return When(line.residual, first, last), When(line.residual, last, first), decision.cost
    sign = -1.0 if decision.at_most else 1.0
    margin, residual = (
        Sum(((sign, line.calibration),), -sign * decision.threshold),
        Sum(((sign, line.residual),)),
    )
    low = Envelope(
        margin, residual, evidence.human_mse, evidence.residual_variance, betas, False, method == "paper"
    )
    return low, replace(low, is_upper=True), float(ndtri(decision.cost))


def policy_for(
    line: LinearFit, decision: Decision, method: str | None = None, shrinkage: float = PAPER_SHRINKAGE
) -> FittedRule:
    """d_J of equation 6. The paper's policy, unlike its rule, weighs the residual: give it the `ols` line."""
    method = method or line.method
    low, high, hurdle = envelope(line, decision, method, shrinkage)
    if decision.threshold is None:
        unaided = reaches(_chance(line, line.calibration), decision.cost)
    else:
        cost = 1 - decision.cost if decision.at_most else decision.cost
        cut = float(human_threshold(decision.threshold, cost, line.evidence.human_mse))
        unaided = reaches(line.calibration, cut, is_reversed=decision.at_most)
    alone = Case((PEOPLE,), unaided)
    both = Case((PEOPLE, line.ai), reaches(low, hurdle, ONE, reaches(high, hurdle, unaided, ZERO)))
    is_used = line.weight > 0 if method == "paper" else bool(line.weight)
    today = Case((PEOPLE,), decision.as_it_is(PEOPLE) or unaided)

    def bound(side: int) -> Rule:
        lines = line, replace(line, residual=ZERO)  # the second is for a row with no AI forecast
        chances = [envelope(each, decision, method, shrinkage)[:2][side] for each in lines]
        chances = chances if decision.threshold is None else [Function("normal", each) for each in chances]
        return Rule(
            decision, (Case(both.needs, chances[0]), Case(alone.needs, chances[1])), TODAY, (line.ai,)
        )

    return replace(
        line.rule(),
        outcome=decision,
        cases=(both, alone) if is_used else (alone,),
        today=today,
        method=method,
        reason="" if is_used else line.reason or "The AI's estimated contribution is not positive.",
        chances=Chances(Rule(decision, (alone,), alone), bound(0), bound(1)),
    )


def _chance(line: LinearFit, forecast: Expression) -> Expression:
    no, yes = line.bounds
    return Clip(Sum(((1 / (yes - no), forecast),), -no / (yes - no)), 0.0, 1.0)
