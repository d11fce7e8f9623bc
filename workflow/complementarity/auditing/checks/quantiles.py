"""Whether quantiles mean what they say: the weighted interval score, and coverage by level."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.answer.answer import Fact
from complementarity.auditing.comparison import RULE
from complementarity.display.rendering import figure, percent
from complementarity.forecasts import Forecasts, is_point
from complementarity.losses import pinball_loss

SIDES = {"human": "the people", "ai": "the AI", RULE: "the rule"}
USUAL_INTERVAL = 0.8


@dataclass(frozen=True)
class QuantileScore:
    """One forecast's quantiles. An outcome that ties with a bound is covered.

    Attributes:
        weighted_interval_score: Twice the mean pinball loss.
        coverage: By level, the share of the outcomes at or under the quantile.
        ties: By level, the share that are exactly at it.
        central: By the share that a central interval should hold, the share that it does.
        median_error: The mean absolute error of the median, if that is one of the levels.
        is_point: Whether it gives one number for several levels.
    """

    weighted_interval_score: float
    coverage: dict[float, float]
    ties: dict[float, float]
    central: dict[float, float]
    median_error: float | None
    is_point: bool


@dataclass(frozen=True)
class QuantileScores:
    """Of each forecast by name, on the same rows, pooled."""

    rows: int
    levels: tuple[float, ...]
    scores: dict[str, QuantileScore]

    @classmethod
    def of(cls, table: Forecasts, forecasts: Mapping[str, Floats]) -> "QuantileScores | None":
        """None unless the forecasts are quantiles."""
        if not table.levels:
            return None
        return cls(len(table), table.levels, {name: _score(table, each) for name, each in forecasts.items()})

    def facts(self, current: str, is_adopted: bool) -> Iterator[Fact]:
        today, rule = self.scores[current], self.scores[RULE]
        shown = {SIDES[name]: each for name, each in self.scores.items() if is_adopted or name != RULE}
        ranged = {side: each for side, each in shown.items() if not each.is_point}
        if today.central:
            share = min(today.central, key=lambda each: abs(each - USUAL_INTERVAL))
            subject, held = (
                "interval held the outcome",
                {side: each.central[share] for side, each in ranged.items()},
            )
        else:
            share = self.levels[-1]
            subject, held = (
                "quantile covered the outcome",
                {side: each.coverage[share] for side, each in ranged.items()},
            )
        rates = ", ".join(f"{percent(rate)} for {side}" for side, rate in held.items())
        text = f"In held-out cases, the {100 * share:g}% {subject} this often: {rates}."
        if held:
            yield Fact("change" if is_adopted else "certainty", text)
        if today.is_point and is_adopted:
            text = "Today's forecast is a point, so some of the gain comes from giving a range at all."
            if today.median_error is not None:
                text += (
                    f" Its mean absolute error is {figure(today.median_error)}, and that of the rule's "
                    f"median {figure(rule.median_error)}."
                )
            yield Fact("change", text)
        elif today.is_point:
            yield Fact(
                "warning", "Today's forecast is a point. It stands at every level, and gives no range."
            )


def _score(table: Forecasts, values: Floats) -> QuantileScore:
    levels, truth = table.levels, table.truth[:, None]
    place = {round(level, 6): k for k, level in enumerate(levels)}
    pairs = [(k, place[top]) for level, k in place.items() if level < (top := round(1 - level, 6)) in place]
    values = np.sort(values, axis=1)
    losses = pinball_loss(table.truth, values, np.array(levels))
    loss, covered, ties, misses = (
        np.average(each, axis=0, weights=table.weight).tolist()
        for each in (losses, truth <= values, truth == values, np.abs(truth - values))
    )
    return QuantileScore(
        2 * loss,
        dict(zip(levels, covered, strict=True)),
        dict(zip(levels, ties, strict=True)),
        {round(levels[b] - levels[a], 6): covered[b] - covered[a] + ties[a] for a, b in pairs[::-1]},
        misses[place[0.5]] if 0.5 in place else None,
        is_point(values),
    )
