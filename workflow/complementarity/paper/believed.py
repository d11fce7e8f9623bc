"""An AI with no track record, added to what the people's own record certifies.

The paper adds the AI to a recalibration, which a belief about the AI cannot vouch for. Here it is added to
the people's forecast or decision as it is, unless their record certifies a change. The AI's residual is
unrelated to the people's forecast, so it gains the same either way.
"""

from dataclasses import replace

from complementarity.forecasts import PEOPLE
from complementarity.models.expressions import ONE, ZERO, Let, Sum, clipped, reaches
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.probability import USUAL_MARGIN, Probability
from complementarity.paper.linear import HUMAN, LinearFit
from complementarity.paper.linear_policy import envelope
from complementarity.rules.fitted import FittedRule
from complementarity.rules.rule import Case, Rule


def believed_rule(line: LinearFit, people: Rule) -> FittedRule:
    """`people` is the rule for their forecast alone."""
    outcome, (alone,) = people.outcome, people.cases
    both = outcome.constrained(Sum(((1.0, alone.expression), (line.weight, line.residual))))
    if isinstance(outcome, Probability):  # a line runs past 0 and 1, and that is no reason to be certain
        margin = USUAL_MARGIN * (outcome.yes - outcome.no)
        both = clipped(both, outcome.no + margin, outcome.yes - margin)
    return _with_ai(line, people, Case((PEOPLE, line.ai), both))


def believed_policy(line: LinearFit, people: Rule) -> FittedRule:
    """`people` is the policy for their forecast alone.

    A decision changes only where that policy would take the other, were their forecast moved by what the
    beliefs guarantee of the AI, and every Σ that the beliefs allow says that the other pays.
    """
    decision, (alone,) = people.outcome, people.cases
    assert isinstance(decision, Decision) and isinstance(line.calibration, Sum)
    ((slope, _),) = line.calibration.terms
    moved = Let(
        {PEOPLE: Sum(((1.0, HUMAN), (line.weight / (slope or float("inf")), line.residual)))},
        alone.expression,
    )
    low, high, hurdle = envelope(line, decision, line.method)
    acts = reaches(
        moved, 1.0, reaches(low, hurdle, ONE, alone.expression), reaches(high, hurdle, alone.expression, ZERO)
    )
    return _with_ai(line, people, Case((PEOPLE, line.ai), acts))


def _with_ai(line: LinearFit, people: Rule, both: Case) -> FittedRule:
    cases = (both, *people.cases) if line.weight else people.cases
    return replace(line.rule(), outcome=people.outcome, cases=cases, today=people.today)
