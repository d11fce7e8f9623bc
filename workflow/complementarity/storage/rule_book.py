"""An audit's rules, and the columns that they add to a table."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from complementarity.adaptive.rule import AdaptiveRule
from complementarity.arrays import Floats
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.outcomes.quantity import Quantity
from complementarity.rules.rule import Recommendation, Rule
from complementarity.rules.triage import check_share
from complementarity.storage.format import RuleSet
from complementarity.tables.names import find, only
from complementarity.tables.schema import Schema

MOST_CLASS_COLUMNS = 20  # of more classes, `apply` gives only the chosen one's probability


@dataclass(frozen=True)
class RuleBook:
    """`recommended` is in force, and `alone` has each AI's own rules, best first. `schema` reads a table."""

    schema: Schema
    recommended: RuleSet
    alone: dict[str, RuleSet] = field(default_factory=dict)

    @property
    def rule(self) -> Rule:
        return self.recommended.forecasts

    @property
    def policy(self) -> Rule | None:
        return self.recommended.decisions

    @property
    def recommendation(self) -> Recommendation:
        return self.rule.recommendation

    @property
    def learns(self) -> bool:
        """Whether the rule in force is the adaptive one, which takes the outcomes so far."""
        return isinstance(self.rule, AdaptiveRule)

    @property
    def name(self) -> str:
        """Of the best AI; empty if there was none."""
        return next(iter(self.alone), "")

    @property
    def ai_weight(self) -> float:
        """Of the best AI, in its own rule."""
        return self.using(self.name).rule.weights.get(self.name, 0.0) if self.alone else 0.0

    @property
    def ais(self) -> list[str]:
        """The AIs that the forecasts or the decisions use, best first."""
        used = {*self.rule.uses, *(self.policy.uses if self.policy else ())}
        return [name for name in self.alone if name in used]

    @property
    def spare_ais(self) -> list[str]:
        """Those of `ais` that serve only rows with gaps."""
        needed = {name for rule in (self.rule, self.policy) if rule for name in rule.cases[0].needs}
        return [] if self.learns else [name for name in self.ais if name not in needed]

    def using(self, name: str) -> Self:
        """The rule for this AI by itself. Where there are several, each one's own is a fixed rule."""
        name = only(find(name, list(self.alone), "ai", "audited AI"))
        if self.learns and len(self.alone) == 1:
            return self
        return replace(self, recommended=self.alone[name], alone={name: self.alone[name]} | self.alone)

    def forecast(self, table: Forecasts) -> Floats:
        """The rule's forecast for each row. AIs are found by name, and an absent one counts as missing."""
        return self.rule.forecast(table)

    def for_review(self, table: Forecasts, share: float) -> Floats:
        """1 for the `share` of the rows in which a person should add most. It ignores their forecasts."""
        check_share(share)
        if (triage := self.recommended.triage) is None:
            why = (
                "has no fixed, certified form that uses an AI"
                if self.ais
                else "uses no AI, so every case needs one"
            )
            why = "was fitted with outcomes for only some kinds of case" if self.rule.known else why
            raise InputError(f"{option('review')} chooses the cases that need a person, but this rule {why}.")
        return triage.marks(table, share)

    def bounds(self, table: Forecasts, forecast: Floats, level: float) -> tuple[Floats, Floats]:
        """The ends of the interval around each of the rule's forecasts."""
        rule, spread, fixed = self.rule, self.recommended.spread, self.recommended.fixed_spread
        if not isinstance(rule.outcome, Quantity) or self.schema.yes_no:
            raise InputError(
                f"{option('interval')} gives a range for a quantity, but this rule's outcome is yes/no or a "
                "class. Its probabilities already say how sure it is."
            )
        if spread is None:
            raise InputError(
                f"{option('interval')} needs the audit's held-out errors, and this rule has none: it was "
                "saved by release 0.2 or earlier, or had no outcomes to hold out. Audit the table again."
            )
        bounds = spread.bounds(table, point := rule.outcome.point(forecast), level)
        if fixed and isinstance(rule, AdaptiveRule) and (is_stale := rule.status(table).is_stale).any():
            bounds = tuple(np.where(is_stale, fixed.bounds(table, point, level), bounds))
        return bounds

    def columns(self, table: Forecasts, interval: float | None = None) -> dict[str, NDArray[np.generic]]:
        """What `apply` adds to each row."""
        forecast, classes = self.forecast(table), self.rule.classes
        added: dict[str, NDArray[Any]] = {"combined": self.rule.labels(forecast) if classes else forecast}
        if interval is not None:
            added["combined_low"], added["combined_high"] = self.bounds(table, forecast, interval)
        if choice := self.rule.outcome.labels:
            added["combined_confidence"] = forecast[
                np.arange(len(table)), choice.act(forecast).argmax(axis=1)
            ]
        if len(classes) <= MOST_CLASS_COLUMNS:
            added |= {f"combined_{name}": forecast[:, k] for k, name in enumerate(classes)}
        if self.policy:
            actions = self.policy.forecast(table)
            added["decision"] = self.policy.labels(actions) if classes else actions
        return added

    def notes(self, table: Forecasts) -> list[str]:
        """What a user should know of how these rows were forecast."""
        return self.rule.notes(table) if isinstance(self.rule, AdaptiveRule) else []
