"""The held-out error against the share of cases that people review, for three ways to choose them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Floats
from complementarity.auditing.comparison import TAIL
from complementarity.auditing.holdout import Split, held_out
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval
from complementarity.models.features import is_probability
from complementarity.outcomes.outcome import Outcome
from complementarity.rules.fitted import FittedRule
from complementarity.rules.triage import fit_triage, without_people

SHARES = [step / 100 for step in range(101)]
LISTED_SHARES = (0.05, 0.1, 0.2, 0.5)
NEARLY_ALL = 0.9  # of the gain from reviewing every case


@dataclass(frozen=True)
class ReviewCurve:
    """A reviewed case gets the rule's forecast, and any other gets the rule for the AI alone.

    Attributes:
        rows: How many were held out.
        measure: "labels" for the share of wrong ones, if people lower that; else the loss, pooled.
        shares: Of the cases that people review.
        errors: The mean error at each share, by the way of choosing: "triage", "least_confident" (not for a
            quantity) and "random". Cases that tie are drawn at random.
        today: The error of today's forecast, on the same rows.
        enough: The least share at which the triage keeps nine tenths of what reviewing every case gains,
            and does no worse than today.
        over_random: At a few shares, how far the triage's error lies below a random choice's.
    """

    rows: int
    measure: str
    shares: list[float]
    errors: dict[str, list[float]]
    today: float
    enough: float
    over_random: dict[float, Interval]

    @property
    def beats_random(self) -> bool:
        return self.over_random[0.2].low > 0


def review_curve(
    table: Forecasts, ways: Iterable[Split], fit: Callable[[Forecasts], FittedRule], outcome: Outcome
) -> ReviewCurve | None:
    """`fit` gives a rule for some rows. None unless reviewing every case is shown to gain anything."""

    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        rule = fit(train)
        triage = fit_triage(train, rule)
        return {
            "today": rule.current_forecast(test),
            "reviewed": rule.forecast(test),
            "unseen": without_people(rule, test) if set(test.ai) <= set(rule.uses) else rule.forecast(test),
            "triage": triage.scores(test),
            "doubt": triage.doubt_and_level(test)[0],
        }

    if not (found := held_out(table, ways, refit)):
        return None
    tested = ~np.isnan(found["triage"])
    table, found = table.take(tested), {name: values[tested] for name, values in found.items()}
    dependence = Dependence.of(table)
    measures = ({"labels": outcome.labels} if outcome.labels else {}) | {outcome.loss_name: outcome}

    def errors(measure: str, way: str) -> Floats:
        judged = measures[measure]
        return judged.loss(table.truth, judged.act(found[way]) if judged.is_action else found[way])

    def is_lowered(measure: str) -> bool:
        return (
            mean_interval(errors(measure, "unseen") - errors(measure, "reviewed"), dependence, TAIL).low > 0
        )

    if (measure := next(filter(is_lowered, measures), None)) is None:
        return None
    today, unseen = errors(measure, "today"), errors(measure, "unseen")
    gains = unseen - errors(measure, "reviewed")

    orders = {
        "triage": found["triage"],
        **_least_confident(table, found["doubt"]),
        "random": np.zeros(len(table)),
    }
    gained = {name: _gained(scores, gains) for name, scores in orders.items()}
    needed = max(NEARLY_ALL * gains.mean(), unseen.mean() - today.mean())
    return ReviewCurve(
        rows=len(table),
        measure=measure,
        shares=SHARES,
        errors={name: (unseen.mean() - curve).tolist() for name, curve in gained.items()},
        today=float(today.mean()),
        enough=SHARES[np.argmax(gained["triage"] >= min(needed, gained["triage"][-1]))],
        over_random={
            share: mean_interval((_chosen(found["triage"], share) - share) * gains, dependence, TAIL)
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


def _gained(scores: Floats, gains: Floats) -> Floats:
    """The fall in the mean error at each of `SHARES`, when the highest scores go first."""
    _, ties = np.unique(-scores, return_inverse=True)
    sent, gained = (np.append(0, np.bincount(ties, each).cumsum()) / len(gains) for each in (None, gains))
    return np.interp(SHARES, sent, gained)


def _chosen(scores: Floats, share: float) -> Floats:
    """Each row's chance of being among that share with the highest scores."""
    _, ties, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.clip((share * len(scores) - (sizes.cumsum() - sizes)) / sizes, 0, 1)[ties]
