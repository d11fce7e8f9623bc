"""What the answer's gain is measured in, and what the rule changes in terms that can be counted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from complementarity.arrays import Booleans, Floats
from complementarity.auditing.answer.answer import Fact
from complementarity.auditing.comparison import RULE, Scored
from complementarity.display.rendering import counted, figure, percents
from complementarity.forecasts import Forecasts, is_missing
from complementarity.models.expressions import Inputs
from complementarity.outcomes.decision import Decision
from complementarity.outcomes.outcome import Outcome
from complementarity.outcomes.probability import Probability
from complementarity.rules.fitted import FittedRule

BARE_SHARE = 0.9  # of today's forecasts: if so many are a plain yes, no or label, they are calls
LARGE_MISS = 0.9  # a quantile of today's misses


@dataclass(frozen=True)
class Calls(Decision):
    """Yes or no at even odds, for want of a stated cost."""

    @property
    def loss_name(self) -> str:
        return "wrong calls"

    def loss(self, truth: Floats, forecast: Floats) -> Floats:
        return np.abs(self.target(truth) - forecast)


def choice_to_measure(table: Forecasts, rule: FittedRule, policy: FittedRule | None) -> Outcome | None:
    """The decisions or labels, if the rule changes them or they are all that today's forecasts say.

    Scored as probabilities, bare calls lose even to a constant, so that gain would mean nothing.
    """
    outcome, today = rule.outcome, rule.current_forecast(table)
    codes = (outcome.no, outcome.yes) if isinstance(outcome, Probability) else (0, 1)
    is_bare = not outcome.power and np.isin(today, codes).reshape(len(table), -1).all(1).mean() >= BARE_SHARE
    if policy:
        return policy.outcome if is_bare or policy.recommendation != "no change" else None
    if isinstance(outcome, Probability):
        return Calls(outcome, 0.5) if is_bare else None
    return outcome.labels if is_bare or rule.changes_labels else None


def as_choices(forecasts: Mapping[str, Floats], choice: Outcome) -> dict[str, Floats]:
    """What someone chooses who takes each forecast at its word."""
    taken = choice.as_it_is("forecast")
    assert taken
    found = {name: np.array(taken(Inputs({"forecast": each})), float) for name, each in forecasts.items()}
    for name, each in forecasts.items():
        found[name][is_missing(each)] = np.nan
    return found


@dataclass(frozen=True)
class Tally:
    """Counts of held-out rows. Sampling weights count, scaled to a mean of 1.

    Attributes:
        better: Where the rule's loss is lower than today's; `worse` likewise.
        counts: Today's and the rule's "caught" and "false alarms", "wrong labels", or "large misses".
        successes: How many there are to catch.
        large_miss: What a miss must pass to be large, if that is the same for every series.
    """

    rows: int
    better: int
    worse: int
    counts: dict[str, tuple[int, int]]
    successes: int | None = None
    large_miss: float | None = None

    @classmethod
    def of(cls, scored: Scored) -> "Tally":
        table, outcome = scored.table, scored.outcome
        weights = table.weights / table.weights.mean()
        both = np.array([scored.forecasts[scored.baseline], scored.forecasts[RULE]])

        def count(rows: Floats | Booleans) -> int:
            return round(float(rows @ weights))

        counts, successes, size = {}, None, None
        if isinstance(outcome, Decision):
            success = outcome.target(table.truth)
            counts = {"caught": both * success, "false alarms": both * (1 - success)}
            successes = count(success)
        elif outcome.is_action:
            counts = {"wrong labels": 1 - (both * outcome.ideal(table.truth)).sum(axis=2)}
        elif both.ndim == 2:
            misses = np.abs(both - table.truth) / (1 if scored.scales is None else scored.scales)
            method: Any = "linear" if table.weight is None else "inverted_cdf"
            limit = float(np.quantile(misses[0], LARGE_MISS, weights=table.weight, method=method))
            if (misses[0] == limit).sum() > 1 and (larger := misses[0][misses[0] > limit]).size:
                # Between two sizes, or the slightest change would tip tied misses over it.
                limit = (limit + float(larger.min())) / 2
            counts, size = {"large misses": misses > limit}, limit if scored.scales is None else None
        fall = scored.before - scored.losses(RULE)
        totals = {name: (count(each[0]), count(each[1])) for name, each in counts.items()}
        return cls(len(table), count(fall > 0), count(fall < 0), totals, successes, size)

    @property
    def catches_less(self) -> bool:
        today, rule = self.counts.get("caught", (0, 0))
        return rule < today

    def facts(self, is_partial: bool = False) -> Iterator[Fact]:
        """`is_partial` says that only some kinds of case have outcomes."""
        among = (
            f"Among {counted(self.rows, 'held-out case')}" + " of the kinds that were checked" * is_partial
        )
        if self.successes is not None:
            caught, alarms = self.counts["caught"], self.counts["false alarms"]
            yield Fact(
                "change",
                f"{among}, the rule catches {_difference(*caught)} of the {self.successes:,} that call for "
                f"action ({caught[1]:,} against {caught[0]:,} today), with "
                f"{_difference(*alarms, 'false alarm')} ({alarms[1]:,} against {alarms[0]:,}).",
            )
            if self.catches_less and is_partial:
                yield Fact("headline", f"But it misses {caught[0] - caught[1]:,} that are caught today.")
            elif self.catches_less:
                fall = percents(*(each / self.successes for each in caught))
                yield Fact("headline", f"But it catches less: sensitivity falls from {fall}.")
        elif wrong := self.counts.get("wrong labels"):
            yield Fact(
                "change",
                f"{among}, the rule has {_difference(*wrong, 'wrong label')} ({wrong[1]:,} against "
                f"{wrong[0]:,} today). It does better on {self.better:,} and worse on {self.worse:,}.",
            )
        else:
            yield Fact(
                "change",
                f"{among}, the rule does better than today's forecast on {self.better:,}, and worse on "
                f"{self.worse:,}.",
            )
        if (large := self.counts.get("large misses")) and large[0]:
            size = "for their series" if self.large_miss is None else f"(by over {figure(self.large_miss)})"
            yield Fact("change", f"Forecasts that are far off {size} go from {large[0]:,} to {large[1]:,}.")


def _difference(today: int, rule: int, noun: str = "") -> str:
    amount = f"{abs(rule - today):,} {'more' if rule > today else 'fewer'}" if rule != today else "as many"
    return f"{amount} {noun}{'s' * (abs(rule - today) != 1)}" if noun else amount
