"""Small panels of series for each kind of outcome, in which the AI is plainly better than the people."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, ndtri, softmax

from complementarity import Forecasts
from complementarity.adaptive.rule import adapt
from complementarity.methods import fit_table
from complementarity.outcomes.classes import Choice
from complementarity.outcomes.settling import decision_on, outcome_of

KINDS = [
    *("squared", "absolute", "quantiles", "yes/no", "log", "scores"),
    *("decision", "threshold", "classes", "grades", "choice"),
]
LEVELS = (0.1, 0.5, 0.9)


def panel(kind, periods, series, horizons, seed=0):
    random = np.random.default_rng(seed)
    time, name, ahead = np.indices((periods, series, horizons)).reshape(3, -1)
    signal, shock, slip, noise = random.normal(size=(4, len(time)))
    truth, human, ai = 2 * signal + shock / 2, 2 * signal + 2 * slip, 2 * signal + noise / 4
    table = Forecasts.of(truth, human, ai, time=time, series=name, horizon=ahead + 1)
    if kind == "quantiles":
        spread = ndtri(LEVELS) / 2
        return replace(table, human=human[:, None] + spread, ai={"ai": ai[:, None] + spread}, levels=LEVELS)
    if kind in ("classes", "grades", "choice"):
        human, ai = (softmax(-np.square(each[:, None] - [-2, 0, 2]) / 2, axis=1) for each in (human, ai))
        truth = np.digitize(truth, [-1, 1]) * 1.0
        return replace(
            table,
            truth=truth,
            human=human,
            ai={"ai": ai},
            classes=("a", "b", "c"),
            is_ordinal=kind == "grades",
        )
    if kind in ("yes/no", "log", "scores", "decision"):
        ai = 5 * ai if kind == "scores" else expit(3 * ai)
        return replace(table, truth=(truth > 0) * 1.0, human=expit(human), ai={"ai": ai})
    return table


def rule_for(kind, history, **cap):
    outcome = outcome_of(history, kind if kind in ("absolute", "log") else "squared")
    if kind in ("decision", "threshold"):
        outcome = decision_on(history, outcome, 0.3)
    elif kind == "choice":
        outcome = Choice(outcome, ((0, 1, 2), (1, 0, 1), (5, 2, 0)))
    return adapt(fit_table(history, outcome=outcome), history, **cap)


def excess_by_date(rule, table, forecasts):
    """The rule's total loss less (1 + allowance) times today's, after each period."""
    before, after = (
        rule.outcome.loss(table.truth, each) for each in (rule.current_forecast(table), forecasts)
    )
    weight = 1 if table.weight is None else table.weight
    return np.bincount(
        table.labels["time"].codes, weight * (after - (1 + rule.cap.allowance) * before)
    ).cumsum()
