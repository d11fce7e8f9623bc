"""Which kind of outcome a table has. It is settled once, from the whole table, and passed on."""

from dataclasses import replace

import numpy as np

from complementarity.arrays import Floats
from complementarity.errors import InputError, option
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.outcomes.classes import Classes
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.grades import Grades
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import OVERSHOOT, Probability
from complementarity.outcomes.quantiles import Quantiles
from complementarity.outcomes.quantity import Median, Quantity

QUANTITIES = {"squared": Quantity, "absolute": Median}  # by their loss
LOSSES = (*QUANTITIES, "log")
LARGEST_VALUE = 1e50


def outcome_of(
    table: Forecasts,
    loss: str = "squared",
    current: str = PEOPLE,
    continuous: bool = False,
    cut: float | None = None,
) -> Outcome:
    """The kind of outcome, under `loss`.

    Args:
        table: It may have gaps.
        loss: One of `LOSSES`. Quantiles always have the pinball loss.
        current: The name of today's forecast.
        continuous: The outcome is a quantity, even if it has taken just two values.
        cut: The people's rating from which they call a case yes.

    >>> outcome_of(Forecasts.of([0, 1], [0.2, 0.9], [-3, 4]), "log")
    Probability(scoring='log', no=0.0, yes=1.0, scores=('ai',), cut=None)
    """
    if loss not in LOSSES:
        raise InputError(f"{option('loss')} must be one of {', '.join(LOSSES)}, not {loss!r}.")
    if table.classes:
        if loss not in ("squared", "log"):
            raise InputError(
                f"For classes, {option('loss')} is 'squared' or 'log'. Wrong labels always count too."
            )
        return (Grades if table.is_ordinal else Classes)(table.classes, loss)  # type: ignore[arg-type]
    ranges = {name: _range(values) for name, values in table.inputs.items()}
    (lowest, highest), (least, most) = _range(table.truth), ranges[current]
    if np.abs([(lowest, highest), *ranges.values()]).max() > LARGEST_VALUE:
        raise InputError("The values are too large to square and add. Divide them by a common factor.")
    codes = None if continuous or table.levels else table.outcomes
    if not (continuous or table.levels) and lowest == highest in (0, 1) and 0 <= least <= most <= 1:
        codes = (0.0, 1.0)  # an event that has not happened yet, or always has
    if codes:
        outcome = Probability(loss, *codes, cut=cut)  # type: ignore[arg-type]
        margins = {name: OVERSHOOT * (name == current) for name in ranges}
        scores = [
            name for name, ends in ranges.items() if outcome.is_beyond(np.array(ends), margins[name]).any()
        ]
        return replace(outcome, scores=tuple(scores))
    if cut is not None:
        raise InputError(f"{option('cut')} is for ratings beside a yes/no outcome.")
    if loss not in QUANTITIES:
        raise InputError(f"The {loss} loss is for yes/no outcomes, and these take more than two values.")
    never_negative = min(lowest, least) >= 0
    return (
        Quantiles(never_negative, levels=table.levels) if table.levels else QUANTITIES[loss](never_negative)
    )


def decision_on(
    table: Forecasts,
    outcome: Outcome,
    cost: float,
    threshold: float | None = None,
    at_most: bool = False,
    min_sensitivity: float | None = None,
) -> Decision:
    """Whether to act on a yes/no outcome, or on a quantity, whose threshold is 0 unless it is given."""
    if not 0 < cost < 1:
        raise InputError(
            f"{option('cost')} is a share of the payoff, and must lie between 0 and 1, not {cost}."
        )
    if min_sensitivity is not None and not 0 < min_sensitivity < 1:
        raise InputError(
            f"{option('min_sensitivity')} is a share of the successes, such as 0.9, and must lie between "
            f"0 and 1, not {min_sensitivity}."
        )
    if table.human.ndim > 1:
        remedy = f" For classes, give {option('costs')}." * bool(table.classes)
        raise InputError(
            f"{option('cost')} is for a yes/no action on one forecast, but this outcome is one of several "
            f"classes, or has quantiles.{remedy}"
        )
    lowest, highest = _range(table.truth)
    if threshold is None and lowest == highest:
        raise InputError(f"Every outcome is {lowest:g}, so there is no decision to learn.")
    if threshold is not None or not isinstance(outcome, Probability):
        threshold = float(threshold or 0)
        if not (lowest <= threshold < highest if at_most else lowest < threshold <= highest):
            is_yes_no = isinstance(outcome, Probability)
            remedy = (
                "A yes/no outcome needs no threshold." if is_yes_no else "Give a threshold within that range."
            )
            raise InputError(
                f"Every outcome is on one side of the threshold {threshold:g}: "
                f"they run from {lowest:g} to {highest:g}. {remedy}"
            )
    if not isinstance(outcome, Probability):
        return Decision(Probability(scores=tuple(table.inputs)), cost, threshold, at_most, min_sensitivity)
    if at_most:
        raise InputError(
            f"{option('at_most')} is for a quantity. Name the successful outcome with {option('positive')}."
        )
    return Decision(replace(outcome, scoring="squared"), cost, min_sensitivity=min_sensitivity)


def _range(values: Floats) -> tuple[float, float]:
    """Of those that are not missing."""
    ends = (reduce.reduce(values, axis=None, initial=np.nan) for reduce in (np.fmin, np.fmax))
    low, high = (0.0 if end != end else float(end) for end in ends)
    return low, high
