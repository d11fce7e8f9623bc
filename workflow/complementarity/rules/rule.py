"""The one type of rule, and the one path from forecasts to its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from complementarity.arguments import Ais, check_keywords, column_rows, number_rows
from complementarity.arrays import Booleans, Floats, Integers, row_sum
from complementarity.class_arrays import Label
from complementarity.errors import InputError
from complementarity.forecasts import PEOPLE, Forecasts, is_missing
from complementarity.models.expressions import Expression, Inputs, When
from complementarity.outcomes.outcome import Outcome

Recommendation: TypeAlias = Literal["no change", "recalibrate", "AI alone", "combine", "adapt"]


@dataclass(frozen=True)
class Case:
    """How to forecast a row that has the inputs named in `needs`."""

    needs: tuple[str, ...]
    expression: Expression

    def is_met(self, table: Forecasts) -> Booleans:
        """Where the expression is at least 0."""
        return self.expression(Inputs(table.inputs, table.labels)).reshape(len(table), -1)[:, 0] >= 0


@dataclass(frozen=True)
class Rule:
    """A way to turn people's and AIs' forecasts into one forecast, or into a decision.

    Attributes:
        outcome: What is forecast, and under which loss.
        cases: A row gets the first whose inputs it has, and NaN if there is none.
        today: What is done without the rule.
        ais: The AIs that it was fitted on, used or not.
        weights: The rule's mean slope in each input that it adds to today's.
        method: How it was fitted.
        reason: Why it uses no forecast but today's; empty if it does.
        known: If outcomes were known only for some kinds of case, what those meet. The others keep today's.
    """

    outcome: Outcome
    cases: tuple[Case, ...]
    today: Case
    ais: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    method: str = "certified"
    reason: str = ""
    known: Case | None = None

    @property
    def in_force(self) -> tuple[Case, ...]:
        """The cases, held to the kinds of case whose outcomes were known."""
        if self.known is None or self.recommendation == "no change":
            return self.cases
        needs, test, today = self.known.needs + self.today.needs, self.known.expression, self.today.expression
        held = (
            Case(tuple(dict.fromkeys(case.needs + needs)), When(test, case.expression, today))
            for case in self.cases
            if case != self.today and (case is self.cases[0] or set(self.today.needs) <= set(case.needs))
        )
        return (*held, self.today)

    @property
    def current(self) -> str:
        """The forecast in use today, "human" or "ai"."""
        return "human" if self.today.needs == (PEOPLE,) else "ai"

    @property
    def recommendation(self) -> Recommendation:
        first = self.cases[0]
        if first.needs == self.today.needs:
            return "no change" if first == self.today else "recalibrate"
        needs = first.needs + (self.today.needs if self.known else ())
        return "combine" if PEOPLE in needs else "AI alone"

    @property
    def uses(self) -> list[str]:
        """The inputs that any case needs, in the order in which they come."""
        return list(dict.fromkeys(name for case in self.in_force for name in case.needs))

    @property
    def loss(self) -> str:
        return self.outcome.loss_name

    @property
    def classes(self) -> tuple[Label, ...]:
        """In the order of the columns of `predict_proba`; empty unless the outcome is a class."""
        return getattr(self.outcome.basis, "names", ())

    def forecast(self, table: Forecasts) -> Floats:
        """For each row. Inputs are found by name, and one that the table lacks counts as missing."""
        inputs = Inputs(table.inputs, table.labels)
        present, used = {}, self.uses
        for name in (name for name in inputs.values if name in used):
            self.outcome.check(name, inputs.values[name])
            present[name] = np.isfinite(
                values if (values := inputs.values[name]).ndim == 1 else row_sum(values)
            )
        result, waiting = np.full(inputs.shape, np.nan), np.ones(len(table), dtype=bool)
        for case in self.in_force:
            rows = waiting.copy()
            for name in case.needs:
                rows &= present.get(name, False)
            if rows.any():
                needed = replace(inputs, values={name: inputs.values[name] for name in case.needs})
                if rows.all():
                    return np.array(case.expression(needed))
                result[rows] = case.expression(needed.take(rows))
            waiting &= ~rows
        return result

    def with_cases(self, *cases: Case) -> "Rule":
        return Rule(self.outcome, cases, self.today, self.ais)

    def current_forecast(self, table: Forecasts) -> Floats:
        """What each row gets without the rule."""
        return self.with_cases(self.today).forecast(table)

    def predict(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> NDArray[Any]:
        """Combine new forecasts. For classes, give each row's label, or None if it has no forecast.

        Args:
            human: The people's forecasts. A row with NaN here or in `ai` gets the best rule for what it has.
            ai: The AI's forecasts, or a column for each AI. A frame's columns are matched by name.
            **labels: `series`, `person`, `segment` and `horizon`, if the rule was fitted with them. One
                never seen, or none, gets what all share. For classes, `human_confidence` and `ai_confidence`.
        """
        table, shape = self.new_rows(human, ai, labels)
        forecast = self.forecast(table)
        return self.labels(forecast) if self.classes else forecast.reshape(shape)

    def predict_proba(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> Floats:
        """For classes, a column of probabilities for each of `classes`. Takes the arguments of `predict`."""
        if not self.classes:
            raise InputError("This rule's outcome is not one of several classes. Use `predict`.")
        return self.forecast(self.new_rows(human, ai, labels)[0])

    def decide(self, human: ArrayLike, ai: Ais | None = None, **labels: ArrayLike | None) -> Integers:
        """For a policy, 1 to act and 0 not to, or the class to choose. Takes the arguments of `predict`."""
        if not self.outcome.is_action:
            raise InputError("This rule makes no decisions. Fit one with `fit_decision`.")
        table, shape = self.new_rows(human, ai, labels)
        actions = self.forecast(table)
        if (missing := is_missing(actions)).any():
            raise InputError(
                f"There is no forecast to decide on at position {missing.argmax()}. Leave such rows out."
            )
        return self.labels(actions) if self.classes else actions.astype(int).reshape(shape)

    def calibrated(self, human: ArrayLike) -> NDArray[Any]:
        """What `predict` gives with no AI."""
        return replace(self, ais=()).predict(human)

    def labels(self, forecast: Floats) -> NDArray[Any]:
        """The class that each row of a forecast names."""
        choice = self.outcome.labels
        is_mixed = len({type(label) is str for label in self.classes}) > 1
        names = np.array(self.classes, dtype=object if is_mixed else None)
        labels, missing = (
            names[(choice.act(forecast) if choice else forecast).argmax(axis=1)],
            is_missing(forecast),
        )
        return np.where(missing, np.array(None), labels) if missing.any() else labels

    def new_rows(
        self, human: ArrayLike, ai: Ais | None, labels: dict[str, Any]
    ) -> tuple[Forecasts, Sequence[int]]:
        """The arguments of `predict` as a table, and the shape that the results should have."""
        check_keywords(labels, self.classes)
        levels = getattr(self.outcome, "levels", ())
        if self.classes or len(levels) > 1:
            table, _ = column_rows({"human": human, "ai": ai, **labels}, self.classes, levels, self.ais)
            return table, table.human.shape
        table, shape = number_rows(human, ai, self.ais, labels)
        return table.as_quantile(levels[0]) if levels else table, shape
