"""The adaptive rule: what it has learnt so far, and a fixed rule for when that knowledge is stale."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from complementarity.adaptive.account import Cap
from complementarity.adaptive.adaptation import Adaptation, RowStatus
from complementarity.adaptive.memory import Memory
from complementarity.adaptive.schedule import Timeline
from complementarity.arguments import Ais
from complementarity.arrays import Booleans, Floats, numbers
from complementarity.class_arrays import positions
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.labels import labels_of
from complementarity.models.expressions import Expression, Input
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import Probability
from complementarity.rules.rule import Case, Recommendation, Rule
from complementarity.rules.trial import Trial

ADAPTIVE = "adaptive"
SERIES_ROLES = ("series", "segment", "person")  # the first that a table has gets weights and corrections


@dataclass(frozen=True, kw_only=True)
class AdaptiveRule(Rule):
    """It learns from the outcomes in the rows that it is given, and keeps nothing from one call to the next.

    From the end of its audit, its total loss never passes (1 + allowance) times today's plus the stake.
    `cases` are those of the fixed rule. `predict` also takes each row's `time`, its `truth` if that is known,
    the forecast that was `issued` for it if any, and its `weight`.
    """

    adaptation: Adaptation = field(repr=False)

    @property
    def fixed(self) -> Rule:
        return self.with_cases(*self.cases)

    @property
    def cap(self) -> Cap:
        return self.adaptation.cap

    @property
    def recommendation(self) -> Recommendation:
        return "adapt"

    @property
    def uses(self) -> list[str]:
        return list(dict.fromkeys([*(case.needs[0] for case in self.adaptation.inputs), *self.fixed.uses]))

    def status(self, table: Forecasts) -> RowStatus:
        return self.adaptation.status(self.fixed, table)

    def forecast(self, table: Forecasts) -> Floats:
        return self.adaptation.replay(self.fixed, table)

    def notes(self, table: Forecasts) -> list[str]:
        """Which rows do not get the adaptive rule's own forecasts, and why."""
        status, end = self.status(table), self.adaptation.timeline.end_name
        counts = {
            "Issued before, and kept": status.is_issued,
            "Left as today's forecast, since later ones were issued and these were not": status.is_missed,
        }
        notes = [f"{what}: {rows.sum():,}" for what, rows in counts.items() if rows.any()]
        if outside := (status.is_stale & status.is_outside).sum():
            notes.append(
                f"From the fixed rule, since they are not dated after {end}: {outside:,}. "
                f"The cap does not cover them. {self.adaptation.timeline.caveat}".strip()
            )
        remedy = f"Give every row after {end}, with the outcomes so far and the column 'combined'."
        if stale := (status.is_stale & status.is_counted).sum():
            notes.append(
                f"From the fixed rule, since the adaptive rule's knowledge is stale: {stale:,}. "
                f"They have that rule's promise, and not the cap. {remedy}"
            )
        elif status.schedule and status.schedule.made.min() > 0:
            notes.append(f"The cap covers only these rows, which start some time after the audit. {remedy}")
        return notes

    def new_rows(self, human: ArrayLike, ai: Ais | None, labels: dict[str, Any]) -> tuple[Forecasts, Any]:
        time, truth, issued, weight = (
            labels.pop(name, None) for name in ("time", "truth", "issued", "weight")
        )
        table, shape = super().new_rows(human, ai, labels)
        if time is None:
            return table, shape

        def checked(name: str, values: ArrayLike, like: Floats) -> Floats:
            if (found := numbers(name, values)).size != like.size:
                raise InputError(f"`{name}` has {found.size} values, but the forecasts need {like.size}.")
            return found.reshape(like.shape)

        if truth is not None and self.classes:
            truth = positions("truth", truth, self.classes)
        given = {
            "truth": (truth, table.truth),
            "issued": (issued, table.human),
            "weight": (weight, table.truth),
        }
        found: Any = {name: checked(name, *pair) for name, pair in given.items() if pair[0] is not None}
        return replace(
            table, labels={**table.labels, **labels_of({"time": time}, len(table))}, **found
        ), shape


def adapt(fixed: Rule, history: Forecasts, allowance: float = 0.02, stake: float = 1.0) -> AdaptiveRule:
    """The adaptive rule that has learnt from `history`, whose rows all have an outcome and today's forecast.

    Args:
        fixed: The rule to fall back on. It names today's forecast, and every other input is tried.
        history: With a `time` label.
        allowance: The share of today's loss that the rule may lose, beside the stake.
        stake: How many of the history's average periods of loss it may lose.
    """
    check_cap(allowance, stake)
    if isinstance(fixed.outcome, Decision) and fixed.outcome.min_sensitivity:
        raise InputError(f"The adaptive rule cannot keep to a {option('min_sensitivity')}.")
    timeline, outcome, (current,) = Timeline.of(history), fixed.outcome, fixed.today.needs
    total = history.weights @ outcome.loss(history.truth, fixed.current_forecast(history))
    cap = Cap(allowance, stake * float(total) / len(history.labels["time"]))
    names = [current, *(name for name in history.inputs if name != current and history.has(name).any())]
    inputs = [Case((name,), _as_forecast(name, history, outcome)) for name in names]
    role = next((role for role in SERIES_ROLES if role in history.labels), "")
    start = Adaptation(cap, timeline, tuple(inputs), role, (), (), Memory.empty())
    learnt = start.having_seen(fixed, history)
    return AdaptiveRule(outcome, fixed.cases, fixed.today, fixed.ais, method=ADAPTIVE, adaptation=learnt)


def held_out_forecasts(
    rule: Rule, table: Forecasts, train: Booleans, test: Booleans, allowance: float = 0.02, stake: float = 1.0
) -> Floats:
    """The forecasts for `test` of a rule audited on `train` and used ever since. Other rows get NaN.

    `rule` gives only the outcome and today's forecast, since it may have seen the tested rows.
    """
    forecasts, history = np.full(table.human.shape, np.nan), table.take(train)
    if len(history.labels.get("time", ())) > 1:
        used = adapt(rule.with_cases(rule.today), history, allowance, stake)
        forecasts[test] = used.forecast(table.take(test))
    return forecasts


def check_cap(allowance: float, stake: float) -> None:
    if not 0 < allowance < 1:
        raise InputError(f"{option('allowance')} is a share between 0 and 1, such as 0.02, not {allowance}.")
    if not 0 <= stake < np.inf:
        raise InputError(f"{option('stake')} is a number of periods' errors, such as 1, not {stake}.")


def _as_forecast(name: str, history: Forecasts, outcome: Outcome) -> Expression:
    """An input on the scale of the outcome's basis. A mere score is recalibrated to get there."""
    chances = outcome.inputs if isinstance(outcome, Decision) else outcome
    if not isinstance(chances, Probability):
        return Input(name)
    trial = Trial(history.take(history.has(name)), outcome, name, 0.05)
    return (
        trial.stack(name).expression if name in chances.scores else chances.guarded([name], trial.sample)[0]
    )
