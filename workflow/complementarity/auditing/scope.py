"""What a table allows: which AIs can be judged and on what, and whether the settings suit it."""

from dataclasses import replace

import numpy as np

from complementarity.adaptive.rule import ADAPTIVE
from complementarity.arrays import Booleans
from complementarity.auditing.settings import Settings
from complementarity.errors import InputError, Question, option
from complementarity.forecasts import PEOPLE, Forecasts, is_missing
from complementarity.inference.dependence import MINIMUM_CLUSTERS
from complementarity.ledger import Ledger
from complementarity.methods import check_suits_a_line, name_of_current
from complementarity.outcomes.classes import Choice, Classes
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.settling import decision_on, outcome_of


def bases(table: Forecasts, settings: Settings) -> tuple[list[str], dict[str, str]]:
    """The AIs that are judged on beliefs; and those that cannot be judged at all, with the reason.

    Beliefs stand in for a missing track record. If every AI has one, the user must mean them for all.
    """
    if settings.is_linear:
        method = "beliefs" if settings.has_beliefs else settings.fixed_method
        check_suits_a_line(table, method, settings.loss, settings.current)
    if not table.ai and not table.complete_rows(gaps_alone := Ledger()).any():
        raise InputError(
            f"There is nothing to audit. No row has an outcome and a forecast ({_counted(gaps_alone)})."
        )
    gaps = {name: Ledger() for name in table.ai}
    records = {name: table.using([name]).complete_rows(gaps[name]).sum() for name in table.ai}
    new = {name for name, count in records.items() if count < MINIMUM_CLUSTERS}
    believed = (new or set(table.ai)) if settings.has_beliefs else set()
    skipped = {}
    for name, forecasts in table.ai.items():
        is_empty = is_missing(forecasts).all()
        if is_empty or not (records[name] or name in believed):
            skipped[name] = f"No row has an outcome, a human forecast and this AI's ({_counted(gaps[name])})."
            if not (is_empty or np.isnan(table.truth).all()):
                beliefs = f"{option('delta')} or {option('gamma')}"
                skipped[name] += f" For an AI with no outcomes yet, state a belief with {beliefs}."
    if len(skipped) == len(table.ai) > 0:
        name, reason = next(iter(skipped.items()))
        raise InputError(f"There is nothing to audit for {name!r}. {reason}")
    return [name for name in table.ai if name in believed and name not in skipped], skipped


def _counted(gaps: Ledger) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in gaps.by_reason().items())


def peoples_record(table: Forecasts) -> Forecasts:
    """The rows with an outcome and a human forecast, whatever the AIs said."""
    return table.take(table.using([]).complete_rows())


def outcomes_of(table: Forecasts, settings: Settings, continuous: bool) -> tuple[Outcome, Outcome | None]:
    """What is forecast, and the decision on it if there is a cost."""
    outcome = outcome_of(
        table, settings.loss, name_of_current(table, settings.current), continuous, settings.cut
    )
    if settings.costs and isinstance(outcome, Classes):
        return outcome, Choice.on(table, outcome, settings.costs)
    if settings.cost is None:
        return outcome, None
    if settings.threshold is None and outcome.power and not table.levels:
        raise InputError(
            f"{option('cost')} needs a {option('threshold')} here: the outcome at which acting pays off. "
            f"The outcomes run from {np.nanmin(table.truth):g} to {np.nanmax(table.truth):g}."
        )
    return outcome, decision_on(
        table, outcome, settings.cost, settings.threshold, settings.at_most, settings.min_sensitivity
    )


def for_unknown_outcomes(
    settings: Settings, table: Forecasts, outcome: Outcome, unknown: Booleans
) -> Settings:
    """The settings that can hold where these rows are of kinds whose outcomes are not known."""
    cause = "Outcomes are known only for some kinds of case"
    if settings.min_sensitivity:
        raise InputError(f"{cause}, so no sensitivity can be shown. Leave out {option('min_sensitivity')}.")
    if settings.method == ADAPTIVE:
        raise InputError(f"{cause}, but the adaptive rule would change all. Leave out {option('method')}.")
    settings = replace(settings, method=settings.fixed_method)
    if outcome.as_it_is(current := name_of_current(table, settings.current)):
        return settings
    # A rating cannot be recalibrated where it has no outcomes. But which cases were checked shows the cut.
    flagged = table.human[table.human > np.nanmax(table.human[unknown])]
    if current == PEOPLE and len(flagged):
        return replace(settings, cut=float(flagged.min()))
    problem = f"{cause}, so today's scores cannot be turned into chances for the others."
    if current == PEOPLE:
        raise Question(problem, {"People call a case yes from this rating": {"cut": ...}})
    raise InputError(f"{problem} Give the AI's calls or probabilities instead.")
