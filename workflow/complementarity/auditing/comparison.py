"""Forecasts of the same rows, scored side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.forecasts import Forecasts, is_missing
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval, ratio_interval
from complementarity.models.units import series_scales
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.settling import outcome_of

RULE, BEST_GUESS = "rule", "best_guess"  # among the names of the forecasts, as are "human" and "ai"
TOLERATED = 0.05  # of today's loss. In a close case, refits on fewer rows lose a little by luck alone
TAIL = 0.025  # on each side of a 95% interval


@dataclass(frozen=True)
class Score:
    """A mean loss in the table's units, and the share of the baseline's loss that is removed."""

    loss: Interval
    gain: Interval


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows that have every forecast. `scales` holds the size of each row's series, if there are several."""

    table: Forecasts
    forecasts: Mapping[str, Floats]
    baseline: str
    outcome: Outcome
    scales: Floats | None

    @classmethod
    def of(
        cls, table: Forecasts, forecasts: Mapping[str, Floats], baseline: str, outcome: Outcome
    ) -> "Scored":
        """A series' scale is the baseline's mean absolute error in it, tested rows or not."""
        scales = None
        if len(table.labels.get("series", ())) > 1 and outcome.power:
            errors = np.abs(outcome.miss(table.truth, forecasts[baseline]))
            scales = series_scales(np.nan_to_num(errors), 1e-12 + ~np.isnan(errors), table.labels["series"])
        whole = cls(table, forecasts, baseline, outcome, scales)
        gaps = np.any([is_missing(values) for values in forecasts.values()], axis=0)
        return whole.take(~gaps) if gaps.any() else whole

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: Booleans | Integers) -> "Scored":
        forecasts = {name: values[rows] for name, values in self.forecasts.items()}
        scales = None if self.scales is None else self.scales[rows]
        return Scored(self.table.take(rows), forecasts, self.baseline, self.outcome, scales)

    def only(self, *names: str) -> "Scored":
        return replace(self, forecasts={name: each for name, each in self.forecasts.items() if name in names})

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence.of(self.table)

    def under(self, outcome: Outcome) -> "Scored":
        """The same rows, judged by another loss."""
        return replace(self, outcome=outcome)

    def losses(self, name: str) -> Floats:
        """For each row, on its series' scale and times its sampling weight."""
        losses = self.outcome.loss(self.table.truth, self.forecasts[name])
        losses = losses if self.scales is None else losses / self.scales**self.outcome.power
        return losses if self.table.weight is None else losses * self.table.weight

    @cached_property
    def before(self) -> Floats:
        """The baseline's losses."""
        return self.losses(self.baseline)

    def gain(self, name: str, over: str = "") -> Interval:
        """The share of the baseline's loss, or of the loss of `over`, that a forecast removes."""
        before = self.losses(over) if over else self.before
        return at_most_all(ratio_interval(before - self.losses(name), before, self.dependence, TAIL))

    def score(self, name: str) -> Score:
        losses = self.outcome.loss(self.table.truth, self.forecasts[name])
        mean = mean_interval(losses, self.dependence, TAIL, self.table.weight)
        return Score(replace(mean, low=max(mean.low, 0.0)), self.gain(name))


def input_names(table: Forecasts) -> dict[str, str]:
    """The inputs that are compared as "human" and, if there is one, as "ai", which is the first."""
    return dict(zip(("human", "ai"), table.inputs, strict=False))


def sides(table: Forecasts) -> dict[str, Floats]:
    """Their forecasts."""
    return {side: table.inputs[name] for side, name in input_names(table).items()}


def is_harm(gain: Interval) -> bool:
    """Whether a held-out loss is shown, or is too large to put down to luck even so."""
    return gain.high < 0 or gain.estimate < -TOLERATED


def at_most_all(share: Interval) -> Interval:
    """No forecast removes more than the whole loss."""
    return Interval(min(share.estimate, 1.0), min(share.low, 1.0), min(share.high, 1.0))


def compare(
    table: Forecasts, forecasts: Mapping[str, Floats], baseline: str, loss: str = "squared"
) -> dict[str, Score]:
    """Score forecasts on the rows that have them all, with 95% intervals that allow for the table's labels.

    Args:
        table: Complete rows. With several series, a gain counts each on its own scale.
        forecasts: By name, with NaN where a row was not forecast.
        baseline: The name of the forecast that gains are measured against.
        loss: "squared", "absolute" or "log".

    >>> table = Forecasts.of([0, 1, 2], [2, 3, 4], [1, 2, 3])
    >>> compare(table, {"human": table.human, "ai": table.only_ai}, "human")["ai"].gain.estimate
    0.75
    """
    scored = Scored.of(table, forecasts, baseline, outcome_of(table, loss))
    return {name: scored.score(name) for name in forecasts}
