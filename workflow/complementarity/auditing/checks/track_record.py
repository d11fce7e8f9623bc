"""An AI's track record: its rule tried on held-out rows, and how its errors go with the people's."""

from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.auditing.checks.backtest import Comparison, backtest
from complementarity.auditing.checks.oddities import dominant_rows, may_be_flipped
from complementarity.auditing.checks.quantiles import QuantileScores
from complementarity.auditing.checks.review import ReviewCurve, review_curve
from complementarity.auditing.checks.tally import as_choices, choice_to_measure
from complementarity.auditing.checks.topics import transfers
from complementarity.auditing.checks.tryout import FEWEST_ORIGINS, Tryout
from complementarity.auditing.choices.labels import labelling
from complementarity.auditing.choices.reader_study import Study, reader_study
from complementarity.auditing.comparison import RULE, Scored, sides
from complementarity.auditing.findings import (
    NO_USEFUL_GAIN,
    NOT_ENOUGH_EVIDENCE,
    USE_IT,
    Addition,
    Complementarity,
    HeldOut,
    TrackRecord,
)
from complementarity.auditing.holdout import splits
from complementarity.auditing.judge import Judge, Judged, swapped
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval
from complementarity.losses import squared_error
from complementarity.outcomes.outcome import Outcome
from complementarity.paper.accuracy import accuracy
from complementarity.paper.linear import fit_linear
from complementarity.rules.findings import fitted_rule

UNBOUNDED = Interval(np.nan, -np.inf, np.inf)
DRAWS = 1000  # of the bootstrap for the correlations


def track_record(table: Forecasts, tryout: Tryout) -> TrackRecord:
    """`table` has all the rows of the first AI, if there is one, and no other AI."""
    judge, judged, rule = tryout.judge, tryout.judged, tryout.judged.rule
    current, outcome = judge.settings.current, judge.outcome
    scored = Scored.of(tryout.table, tryout.forecasts, current, outcome)
    choice = choice_to_measure(tryout.table, rule, judged.policy)
    tested = backtest(scored, _as_chosen(tryout, choice) if choice else scored, not tryout.is_brief)
    errors = _held_out_errors(tested.comparison)
    recalibration = errors.human_mse - errors.calibrated_human_mse
    complementarity = (Complementarity.of(rule) or _of_a_line(judged, scored)) if table.ai else None
    mse = {side: _mse(table, each, outcome) for side, each in sides(table).items()}
    topics, review, study = transfers(tryout), None, Study()
    if not tryout.is_brief:
        review = _review(tryout.sampled.using(list(table.ai)), judged, judge, choice or outcome)
        if tryout.acts:
            scored = Scored.of(tryout.table, tryout.forecasts | tryout.acts, current, outcome)
        study = reader_study(scored, rule, judge.decision, judge.settings.alpha)
    return TrackRecord(
        **vars(tested),
        **_correlations(table),
        complementarity=complementarity,
        humans_add=_humans_add(table, judged, complementarity.over_ai, judge) if complementarity else None,
        human_mse=mse["human"],
        ai_mse=mse.get("ai", np.nan),
        held_out=errors,
        recalibration_gain=recalibration,
        recalibration_gain_share=recalibration / errors.human_mse if errors.human_mse else np.nan,
        topics=topics,
        topics_not_shown=len(table.labels["topic"]) - len(topics) if topics else 0,
        dominant_rows=dominant_rows(table, outcome, current),
        may_be_flipped=may_be_flipped(table),
        quantiles_on_all_rows=QuantileScores.of(table, sides(table)),
        labels=labelling(scored, rule.changes_labels),
        review=review,
        study=study,
    )


def _as_chosen(tryout: Tryout, choice: Outcome) -> Scored:
    """Each forecast as the decisions or labels that it leads to."""
    chosen, current = as_choices(tryout.forecasts, choice), tryout.judge.settings.current
    if tryout.acts:
        chosen |= {current: tryout.acts["today"], RULE: tryout.acts["acts"]}
    elif tryout.table.classes and not tryout.judged.rule.changes_labels:
        chosen[RULE] = chosen[current]
    return Scored.of(tryout.table, chosen, current, choice)


def _mse(table: Forecasts, forecast: Floats, outcome: Outcome) -> float:
    errors = squared_error(table.truth, outcome.point(forecast) if table.levels else forecast)
    return float(np.average(errors, weights=table.weight))


def _review(table: Forecasts, judged: Judged, judge: Judge, measure: Outcome) -> ReviewCurve | None:
    """Which cases need a person is a question only for a rule that needs both sides."""
    rule = judged.rule
    if rule.known or rule.gain is None or rule.recommendation != "combine" or judge.settings.min_sensitivity:
        return None
    ways = splits(table, origins=FEWEST_ORIGINS)
    return review_curve(table, ways, lambda train: fitted_rule(judge.procedure(train)), measure)


def _held_out_errors(comparison: Comparison | None) -> HeldOut:
    scores = comparison.scores.get("squared", {}) if comparison else {}
    names = ("human", "ai", "recalibrated_human", RULE)
    errors = (scores[name].loss.estimate if name in scores else np.nan for name in names)
    return HeldOut(comparison.rows if comparison else 0, *errors)


def _of_a_line(judged: Judged, scored: Scored) -> Complementarity:
    """A line does not test this as it is fitted, so the held-out rows do."""
    if not len(scored):
        return Complementarity(False, UNBOUNDED, UNBOUNDED)
    gains = [scored.gain(RULE, f"recalibrated_{side}") for side in ("human", "ai")]
    return Complementarity(judged.verdict == USE_IT and all(gain.low > 0 for gain in gains), *gains)


def _humans_add(table: Forecasts, judged: Judged, over_ai: Interval, judge: Judge) -> Addition:
    """The linear test, with the roles swapped, gives the people's weight and bounds what they could add."""
    settings, is_short = judge.settings, Dependence.of(table).shortage
    line = (
        None
        if table.human.ndim > 1 or table.weight is not None
        else fit_linear(swapped(table), "linear", settings.alpha / judge.tried).evidence
    )
    verdict = NOT_ENOUGH_EVIDENCE
    if settings.current == "ai":  # then this is the very question that was judged
        verdict = judged.verdict
    elif not is_short and over_ai.low > 0 and over_ai.high >= settings.useful_share:
        verdict = USE_IT
    elif not is_short and line and line.largest_share < settings.useful_share:
        verdict = NO_USEFUL_GAIN
    if verdict != USE_IT:
        return Addition(verdict, 0.0, 0.0)
    return Addition(verdict, line.beta if line else np.nan, over_ai.estimate)


def _correlations(table: Forecasts) -> dict[str, Any]:
    """Four fields of the record. The bootstrap is by cluster or, in time, by blocks of periods."""
    names, found = ("error_correlation", "conditional_correlation"), {}
    if table.human.ndim == 1 and table.ai:
        rows = {"truth": table.truth, **sides(table), "cluster": Dependence.of(table).blocks}
        rows |= {} if table.weight is None else {"weight": table.weight}
        found = accuracy(pd.DataFrame(rows, copy=False), DRAWS)
    fields: dict[str, Any] = {}
    for name in names:
        fields[name] = found.get(name, np.nan)
        fields[f"{name}_bounds"] = found.get(f"{name}_low", -np.inf), found.get(f"{name}_high", np.inf)
    return fields
