"""Which cases need a person: the gain to expect from one, judged only from what is known before they look."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.models.expressions import Expression, Inputs, label_texts
from complementarity.models.features import knots
from complementarity.models.units import series_scales
from complementarity.outcomes.outcome import Outcome
from complementarity.rules.fitted import FittedRule
from complementarity.rules.rule import Rule

KNOWN_ROLES = ("segment", "series", "horizon")  # who will look is not known yet
PRIOR_ROWS = 3  # effective ones; a group of this many gets half of its own factor
MOST_KNOTS = 9


@dataclass(frozen=True)
class Triage:
    """Scores a case as the AI's doubt, times factors for how much of such doubt a person removes.

    Attributes:
        ai: The name of the AI.
        recalibrated: The best that it alone allows. Its variance is the doubt, which is 1 for a quantity.
        levels: Of that forecast or, with classes, of its largest probability. Each has one of `factors`.
        by_label: The factors for each segment, series and horizon, and for the "class" that the AI names.
    """

    ai: str
    outcome: Outcome
    recalibrated: Expression
    levels: tuple[float, ...] = (0.0,)
    factors: tuple[float, ...] = (1.0,)
    by_label: dict[str, dict[str, float]] = field(default_factory=dict)

    def scores(self, table: Forecasts) -> Floats:
        """Higher where a person should add more; infinite where the AI gave no forecast."""
        known, scores = table.has(self.ai), np.full(len(table), np.inf)
        if known.any():
            rows = table.take(known)
            doubt, level = self.doubt_and_level(rows)
            scores[known] = doubt * np.interp(level, self.levels, self.factors)
            for role, (codes, names) in _groups(rows, self.ai).items():
                factors = self.by_label.get(role, {})
                scores[known] *= np.array([1.0, *(factors.get(name, 1.0) for name in names)])[codes]
        return scores

    def marks(self, table: Forecasts, share: float) -> Floats:
        """1 for that share of the rows with the highest scores, and for any row that has no AI forecast."""
        scores = self.scores(table)
        marks = np.isinf(scores).astype(float)
        marks[np.argsort(-scores, kind="stable")[: math.ceil(share * len(table) - 1e-9)]] = 1
        return marks

    def doubt_and_level(self, table: Forecasts) -> tuple[Floats, Floats]:
        return self.outcome.doubt_and_level(self.recalibrated(Inputs(table.inputs, table.labels)))


def fit_triage(table: Forecasts, rule: FittedRule) -> Triage:
    """`rule` was fitted on rows like these, which all have the people's forecast and the first AI's.

    If the rule is calibrated, the squared error that a person removes from a case is, in expectation, the
    square of how far they move its forecast. That is far less noisy than the errors themselves. As in
    the audit's gain, each series counts on its own scale.
    """
    table = table.without("person")
    moves = (rule.forecast(table) - without_people(rule, table)).reshape(len(table), -1)
    gains = np.nan_to_num(np.einsum("ik,ik->i", moves, moves))  # a rule with no AI has nothing to compare
    if (power := rule.outcome.power) and len(series := table.labels.get("series", ())) > 1:
        misses = np.abs(rule.outcome.miss(table.truth, rule.current_forecast(table)))
        gains = gains / series_scales(misses, np.ones(len(table)), series) ** 2  # type: ignore[arg-type]
    gains = np.sqrt(gains) if power == 1 else gains
    ai = next(iter(table.ai))
    triage = Triage(ai, rule.outcome, rule.recalibrated[ai])
    doubt, level = triage.doubt_and_level(table)
    if not (gains.any() and doubt.any()):
        return triage

    edges = knots(level, min(round(len(table) ** (1 / 3) / 2), MOST_KNOTS))
    _, bins = np.unique(np.searchsorted(edges, level), return_inverse=True)
    centres = np.bincount(bins, level) / np.bincount(bins)
    by_level = _factors(gains, doubt, bins)
    expected, by_label = doubt * np.interp(level, centres, by_level), {}
    for role, (codes, names) in _groups(table, ai).items():
        factors = _factors(gains, expected, codes, len(names) + 1)
        by_label[role] = dict(zip(names, factors[1:].tolist(), strict=True))
        expected = expected * factors[codes]
    return replace(
        triage, levels=tuple(centres.tolist()), factors=tuple(by_level.tolist()), by_label=by_label
    )


def without_people(rule: Rule, table: Forecasts) -> Floats:
    """The forecast that a case gets if nobody looks at it."""
    return rule.forecast(replace(table.without("person"), human=np.full(table.human.shape, np.nan)))


def check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(f"{option('review')} is a share of the cases, such as 0.1 for 10%, not {share:g}.")


def _groups(table: Forecasts, ai: str) -> dict[str, tuple[Integers, list[str]]]:
    """By role: each row's group, counted from 1 with 0 for none, and the groups' names."""
    roles = [role for role in KNOWN_ROLES if role in table.labels]
    groups = {role: (table.labels[role].codes + 1, label_texts(table.labels[role])) for role in roles}
    if table.classes:
        groups["class"] = (table.ai[ai].argmax(axis=1) + 1, list(table.classes))
    return groups


def _factors(gains: Floats, expected: Floats, groups: Integers, count: int = 0) -> Floats:
    """Each group's gain over its expected gain, shrunk to 1 (Bühlmann's credibility estimate)."""
    prior = (
        PRIOR_ROWS * (gains @ gains) / gains.sum() ** 2
    )  # where a few rows hold the gain, they are the count
    seen, due = (np.bincount(groups, values, count) / values.sum() for values in (gains, expected))
    return (seen + prior) / (due + prior)
