"""The methods of fitting a rule to a table, by name."""

from complementarity.errors import InputError, check_alpha, option
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.settling import outcome_of
from complementarity.paper import linear
from complementarity.paper.joint import fit_joint
from complementarity.paper.linear_policy import policy_for
from complementarity.rules.findings import fitted_rule
from complementarity.rules.fitted import FittedRule
from complementarity.rules.procedure import BestGuess, Procedure

PROCEDURES = {procedure.method: procedure for procedure in (Procedure, BestGuess)}
METHODS = (*PROCEDURES, *linear.METHODS)


def fit_table(
    table: Forecasts,
    method: str = "certified",
    alpha: float = 0.05,
    shrinkage: float = linear.PAPER_SHRINKAGE,
    loss: str = "squared",
    current: str = "human",
    *,
    outcome: Outcome | None = None,
    cut: float | None = None,
    as_columns: bool = False,
) -> FittedRule:
    """`fit_rule` for a complete table, whose `outcome` may be settled already.

    With `as_columns`, even one AI gets the rule for several.
    """
    if method not in METHODS:
        raise InputError(f"{option('method')} must be one of {', '.join(METHODS)}, adaptive, not {method!r}.")
    check_alpha(alpha)
    name = name_of_current(table, current)
    if method in PROCEDURES:
        return fitted_rule(
            PROCEDURES[method](table, outcome or outcome_of(table, loss, name, cut=cut), name, alpha),
            as_columns,
        )
    check_suits_a_line(table, method, loss, current)
    if isinstance(outcome, Decision):
        if outcome.min_sensitivity is not None or len(table.ai) > 1:
            raise InputError(f"The method {method!r} knows only one AI, and no {option('min_sensitivity')}.")
        return policy_for(
            linear.fit_linear(table, "ols" if method == "paper" else method, alpha),
            outcome,
            method,
            shrinkage,
        )
    if as_columns or len(table.ai) > 1:
        return fit_joint(table, method, alpha, shrinkage)
    return linear.fit_linear(table, method, alpha, shrinkage).rule()


def check_suits_a_line(table: Forecasts, method: str, loss: str, current: str) -> None:
    if (loss, current) != ("squared", "human"):
        raise InputError(f"The method {method!r} knows only squared error and the people's forecast.")
    if table.human.ndim > 1 or table.weight is not None or not table.ai:
        raise InputError(
            f"The method {method!r} is a straight line in the people's and an AI's numbers. It takes no "
            f"classes, quantiles or sampling weights. Leave out {option('method')}."
        )


def name_of_current(table: Forecasts, current: str) -> str:
    """The input that is today's forecast."""
    if current not in ("human", "ai"):
        raise InputError(
            f"{option('current')} is the forecast in use today, 'human' or 'ai', not {current!r}."
        )
    if current == "ai" and len(table.ai) != 1:
        raise InputError(
            f"With {option('current', 'ai')}, name the one AI in use today: {option('ai', ...)}."
        )
    return PEOPLE if current == "human" else next(iter(table.ai))
