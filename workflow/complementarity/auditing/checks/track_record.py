"""An AI's track record: its rule tried on held-out rows, and how its errors go with the people's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.auditing.checks.backtest import Comparison, backtest
from complementarity.auditing.checks.oddities import dominant_rows, may_be_flipped
from complementarity.auditing.checks.quantiles import QuantileScores
from complementarity.auditing.checks.review import ReviewCurve, review_curve
from complementarity.auditing.checks.tally import as_choices, choice_to_measure
from complementarity.auditing.checks.tryout import FEWEST_ORIGINS, IN_FULL, MOST_TOPICS, Effort
from complementarity.auditing.choices.labels import labelling
from complementarity.auditing.choices.reader_study import Study, reader_study
from complementarity.auditing.comparison import BEST_GUESS, RULE, Scored
from complementarity.auditing.findings import (
    NO_USEFUL_GAIN,
    NOT_ENOUGH_EVIDENCE,
    USE_IT,
    Addition,
    Complementarity,
    HeldOut,
    TrackRecord,
    Transfer,
)
from complementarity.auditing.holdout import Split, held_out, sample, splits
from complementarity.auditing.judge import Judge, Judged, swapped
from complementarity.forecasts import PEOPLE, Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval
from complementarity.losses import squared_error
from complementarity.models.expressions import Inputs, label_texts
from complementarity.outcomes.outcome import Outcome
from complementarity.paper.accuracy import accuracy
from complementarity.paper.linear import fit_linear
from complementarity.rules.findings import fitted_rule

UNKNOWN = Interval(np.nan, -np.inf, np.inf)
REVIEW_ROWS = 20_000
DRAWS = 1000  # of the bootstrap for the correlations


def forecasts_to_compare(table: Forecasts, judged: Judged, judge: Judge, effort: Effort) -> dict[str, Floats]:
    """The people and the first AI as they are, and every fitted forecast on rows that it did not see."""
    rule, inputs, current = judged.rule, Inputs(table.inputs, table.labels), judge.settings.current
    if rule.method == "beliefs":  # which have no record
        return {}
    taken = {
        side: judge.outcome.as_it_is(name) for side, name in zip(("human", "ai"), table.inputs, strict=False)
    }
    sides = {side: each(inputs) for side, each in taken.items() if each}  # a mere score has no loss as it is
    if len(sides) == 2:
        sides["mean"] = (sides["human"] + sides["ai"]) / 2
    is_team = len(set(rule.cases[0].needs) - {PEOPLE}) > 1
    is_guessed = effort is IN_FULL and rule.method == "certified" and judged.verdict != USE_IT
    guesser = replace(judge, settings=replace(judge.settings, method="best_guess", useful_share=0))

    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        if is_guessed and rule.recommendation == "no change":  # then the rule itself needs no refit
            found = guesser.refit(train, test)
            found[BEST_GUESS] = found[RULE]
        else:
            found = judge.refit(train, test, is_team)
            if is_guessed and judged.verdict == NOT_ENOUGH_EVIDENCE and table.ai:
                found[BEST_GUESS] = guesser.procedure(train).forecast(test)
        return found | ({} if table.levels else {"base_rate": _base_rate(train, test, judge)})

    found = sides | held_out(table, effort.splits(table), refit)
    if RULE not in found:
        return {current: rule.current_forecast(table), RULE: np.full(table.human.shape, np.nan)}
    return found | ({RULE: found[current]} if rule.recommendation == "no change" else {})


def _base_rate(train: Forecasts, test: Forecasts, judge: Judge) -> Floats:
    """The mean outcome, of the row's own series if it has one."""
    outcomes, weights = judge.outcome.ideal(train.truth), train.weights
    mean = np.average(outcomes, axis=0, weights=weights)
    if train.classes or (series := train.labels.get("series")) is None:
        return np.broadcast_to(mean, test.human.shape)
    means = np.append(
        np.bincount(series.codes, weights * outcomes) / np.bincount(series.codes, weights), mean
    )
    return means[series.names.get_indexer(test.labels["series"].names)][test.labels["series"].codes]


def track_record(
    table: Forecasts,
    tried: Forecasts,
    forecasts: Mapping[str, Floats],
    acts: Mapping[str, Floats],
    judged: Judged,
    judge: Judge,
    effort: Effort,
) -> TrackRecord:
    """`table` has the first AI, if any. `forecasts` and a policy's `acts` are held out, for `tried`."""
    current, outcome = judge.settings.current, judge.outcome
    measured = scored = Scored.of(tried, forecasts, current, outcome)
    if choice := choice_to_measure(tried, judged.rule, judged.policy):
        chosen = as_choices(forecasts, choice)
        if acts:
            chosen |= {current: acts["today"], RULE: acts["acts"]}
        elif tried.classes and not judged.rule.changes_labels:
            chosen[RULE] = chosen[current]
        measured = Scored.of(tried, chosen, current, choice)
    tested = backtest(scored, measured, effort is IN_FULL)
    errors = _held_out_errors(tested.comparison)
    recalibration = errors.human_mse - errors.calibrated_human_mse
    complementarity = (Complementarity.of(judged.rule) or _of_a_line(judged, scored)) if table.ai else None
    correlations = _correlations(table)
    topics = _transfer(sample(tried, effort.topic_rows), judge, effort) if "topic" in table.labels else []
    human_mse, ai_mse, *_ = *(_mse(table, each, judge) for each in table.inputs.values()), np.nan
    return TrackRecord(
        **vars(tested),
        complementarity=complementarity,
        humans_add=_humans_add(table, judged, complementarity.over_ai, judge) if complementarity else None,
        human_mse=human_mse,
        ai_mse=ai_mse,
        held_out=errors,
        recalibration_gain=recalibration,
        recalibration_gain_share=recalibration / errors.human_mse if errors.human_mse else np.nan,
        error_correlation=correlations["error"].estimate,
        error_correlation_bounds=(correlations["error"].low, correlations["error"].high),
        conditional_correlation=correlations["conditional"].estimate,
        conditional_correlation_bounds=(correlations["conditional"].low, correlations["conditional"].high),
        topics=topics,
        topics_not_shown=len(table.labels["topic"]) - len(topics) if topics else 0,
        dominant_rows=dominant_rows(table, outcome, current),
        may_be_flipped=may_be_flipped(table),
        quantiles_on_all_rows=QuantileScores.of(
            table, dict(zip(("human", "ai"), table.inputs.values(), strict=False))
        ),
        labels=labelling(scored, judged.rule.changes_labels),
        review=_review(tried.using(list(table.ai)), judged, judge, choice) if effort is IN_FULL else None,
        study=reader_study(
            Scored.of(tried, {**forecasts, **acts}, current, outcome) if acts else scored,
            judged.rule,
            judge.decision,
            judge.settings.alpha,
        )
        if effort is IN_FULL
        else Study(),
    )


def _mse(table: Forecasts, forecast: Floats, judge: Judge) -> float:
    errors = squared_error(table.truth, judge.outcome.point(forecast) if table.levels else forecast)
    return float(np.average(errors, weights=table.weight))


def _review(table: Forecasts, judged: Judged, judge: Judge, choice: Outcome | None) -> ReviewCurve | None:
    """Which cases need a person is a question only for a rule that needs both sides."""
    if (
        judged.rule.known
        or judged.rule.gain is None
        or judged.rule.recommendation != "combine"
        or judge.settings.min_sensitivity
    ):
        return None
    rows = sample(table, REVIEW_ROWS)
    ways = splits(rows, origins=FEWEST_ORIGINS)
    return review_curve(
        rows, ways, lambda train: fitted_rule(judge.procedure(train)), choice or judge.outcome
    )


def _held_out_errors(comparison: Comparison | None) -> HeldOut:
    scores = comparison.scores.get("squared", {}) if comparison else {}
    names = ("human", "ai", "recalibrated_human", RULE)
    errors = (scores[name].loss.estimate if name in scores else np.nan for name in names)
    return HeldOut(comparison.rows if comparison else 0, *errors)


def _of_a_line(judged: Judged, scored: Scored) -> Complementarity:
    """A line does not test this as it is fitted, so the held-out rows do."""
    if not len(scored):
        return Complementarity(False, UNKNOWN, UNKNOWN)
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


def _correlations(table: Forecasts) -> Mapping[str, Interval]:
    """With a bootstrap by cluster or, in time, by blocks of periods."""
    if table.human.ndim > 1 or not table.ai:
        return dict.fromkeys(("error", "conditional"), UNKNOWN)
    clusters = Dependence.of(table).blocks
    rows = {"truth": table.truth, "human": table.human, "ai": table.only_ai, "cluster": clusters}
    rows |= {} if table.weight is None else {"weight": table.weight}
    found = accuracy(pd.DataFrame(rows, copy=False), DRAWS)
    return {
        kind: Interval(*(found[f"{kind}_correlation{end}"] for end in ("", "_low", "_high")))
        for kind in ("error", "conditional")
    }


def _transfer(table: Forecasts, judge: Judge, effort: Effort) -> list[Transfer]:
    """For each of the largest topics, how the rule fares there if it was fitted without it."""
    topics = table.labels["topic"]
    if len(topics) < 2:
        return []
    largest = np.argsort(-np.bincount(topics.codes + 1)[1:], kind="stable")[:MOST_TOPICS]
    fit_of = np.full(len(topics) + 1, -1)
    fit_of[largest] = np.arange(len(largest)) % effort.topic_fits
    ways = [Split(fit_of[topics.codes] != k, fit_of[topics.codes] == k) for k in range(fit_of.max() + 1)]

    def refit(train: Forecasts, test: Forecasts) -> dict[str, Floats]:
        rule = judge.rule_for(train)
        weight = np.full(len(test), sum(rule.weights.values(), 0.0))
        return {RULE: rule.forecast(test), "today": rule.current_forecast(test), "weight": weight}

    if not (forecasts := held_out(table, ways, refit)):
        return []
    scored = Scored.of(table, forecasts, "today", judge.outcome)
    topics = scored.table.labels["topic"]
    each = [scored.take(topics.codes == code) for code in range(len(topics))]
    gains = (rows.gain(RULE) for rows in each)
    return [
        Transfer(name, len(rows), float(rows.forecasts["weight"][0]), gain.estimate, gain)
        for name, rows, gain in zip(label_texts(topics), each, gains, strict=True)
    ]
