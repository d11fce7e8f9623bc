"""The held-out error against the share of cases that people review, for three ways to choose them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.checks.tally import as_choices
from complementarity.auditing.comparison import TAIL, Scored
from complementarity.auditing.holdout import Split, held_out
from complementarity.forecasts import Forecasts
from complementarity.inference.intervals import Interval, mean_interval, ratio_interval
from complementarity.models.features import is_probability
from complementarity.outcomes.outcome import Outcome
from complementarity.rules.fitted import FittedRule
from complementarity.rules.triage import fit_triage, without_people

SHARES = [step / 100 for step in range(101)]
LISTED_SHARES = (0.05, 0.1, 0.2, 0.5)
NEARLY_ALL = 0.9  # of the gain from reviewing every case
MOST_ADVISED = 0.5


@dataclass(frozen=True)
class ReviewCurve:
    """A reviewed case gets the rule's forecast, and any other gets the rule for the AI alone.

    Attributes:
        rows: How many were held out.
        measure: The answer's loss, or "labels" for the share of wrong ones. Series count on their own scales.
        shares: Of the cases that people review.
        errors: The mean error at each share, by the way of choosing: "triage", "least_confident" (not for a
            quantity) and "random". Cases that tie are drawn at random.
        today: The error of today's forecast, on the same rows.
        enough: The least share at which the triage keeps nine tenths of what reviewing every case gains,
            both over the AI alone and over today.
        gain: The share of today's error that is removed at that share.
        over_random: At a few shares, how far the triage's error lies below a random choice's.
    """

    rows: int
    measure: str
    shares: list[float]
    errors: dict[str, list[float]]
    today: float
    enough: float
    gain: Interval
    over_random: dict[float, Interval]

    @property
    def beats_random(self) -> bool:
        return self.over_random[0.2].low > 0

    @property
    def tells_cases_apart(self) -> bool:
        """Nothing does so for a quantity, unless the triage is shown to beat a random choice."""
        return self.beats_random or "least_confident" in self.errors

    @property
    def is_advised(self) -> bool:
        return self.tells_cases_apart and self.enough <= MOST_ADVISED and self.gain.low > 0


def review_curve(
    table: Forecasts, ways: Iterable[Split], fit: Callable[[Forecasts], FittedRule], outcome: Outcome
) -> ReviewCurve | None:
    """`fit` gives a rule for some rows. None unless reviewing every case is shown to gain anything."""

    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        rule = fit(train)
        if not set(test.ai) <= set(rule.uses):  # this rule could leave no case to the AI
            return {}
        triage = fit_triage(train, rule)
        forecasts = {
            "today": rule.current_forecast(test),
            "reviewed": rule.forecast(test),
            "unseen": without_people(rule, test),
        }
        forecasts = as_choices(forecasts, outcome) if outcome.is_action else forecasts
        return forecasts | {"triage": triage.scores(test), "doubt": triage.doubt_and_level(test)[0]}

    if not (found := held_out(table, ways, refit)):
        return None
    scored = Scored.of(table, found, "today", outcome)
    table, found, dependence = scored.table, dict(scored.forecasts), scored.dependence
    weights = table.weights / table.weights.mean()
    today, unseen, reviewed = (
        scored.losses(name) / table.weights.mean() for name in ("today", "unseen", "reviewed")
    )
    gains = unseen - reviewed
    if not mean_interval(gains, dependence, TAIL).low > 0:
        return None
    orders = {
        "triage": found["triage"],
        **_least_confident(table, found["doubt"]),
        "random": np.zeros(len(table)),
    }
    gained = {name: _gained(scores, gains, weights) for name, scores in orders.items()}
    spare = (1 - NEARLY_ALL) * max(gains.mean() + min(today.mean() - unseen.mean(), 0), 0)
    enough = SHARES[np.argmax(gained["triage"] >= gained["triage"][-1] - spare)]
    return ReviewCurve(
        rows=len(table),
        measure="labels" if outcome.loss_name == "wrong labels" else outcome.loss_name,
        shares=SHARES,
        errors={name: (unseen.mean() - curve).tolist() for name, curve in gained.items()},
        today=float(today.mean()),
        enough=enough,
        gain=ratio_interval(
            today - unseen + _chosen(found["triage"], enough, weights) * gains, today, dependence, TAIL
        ),
        over_random={
            share: mean_interval((_chosen(found["triage"], share, weights) - share) * gains, dependence, TAIL)
            for share in LISTED_SHARES
        },
    )


def _least_confident(table: Forecasts, doubt: Floats) -> dict[str, Floats]:
    """By the AI's own word. A score has no middle of its own, so it is recalibrated first."""
    if table.classes:
        return {"least_confident": -table.only_ai.max(axis=1)}
    if not table.outcomes:
        return {}
    return {"least_confident": -np.abs(table.only_ai - 0.5) if is_probability(table.only_ai) else doubt}


def _gained(scores: Floats, gains: Floats, weights: Floats) -> Floats:
    """The fall in the mean error at each of `SHARES`, when the highest scores go first."""
    _, ties = np.unique(-scores, return_inverse=True)
    sent, gained = (np.append(0, np.bincount(ties, each).cumsum()) / len(gains) for each in (weights, gains))
    return np.interp(SHARES, sent, gained)


def _chosen(scores: Floats, share: float, weights: Floats) -> Floats:
    """Each row's chance of being among that share with the highest scores."""
    _, ties = np.unique(-scores, return_inverse=True)
    sizes = np.bincount(ties, weights)
    return np.clip((share * len(scores) - (sizes.cumsum() - sizes)) / sizes, 0, 1)[ties]
