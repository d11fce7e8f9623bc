"""Whether a rule in use is helping or harming, from the rows since it was fitted. It keeps no state."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from complementarity.adaptive.rule import AdaptiveRule
from complementarity.arrays import Booleans, Floats, Integers
from complementarity.auditing.checks.groups import Breakdown, breakdown
from complementarity.auditing.comparison import RULE, Scored
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import longest_horizon
from complementarity.ledger import Ledger
from complementarity.monitoring.arrival import Arrival
from complementarity.monitoring.sequential import Steps, detect_harm, evidence_of_gain
from complementarity.monitoring.stakes import Stakes, stakes_of
from complementarity.monitoring.statement import Statement, statement
from complementarity.parallel import for_each
from complementarity.rules.findings import changes_labels
from complementarity.rules.rule import Rule
from complementarity.rules.verification import Kind, verification
from complementarity.storage.audited import rows_about, scales_by_row
from complementarity.storage.habits import Drift
from complementarity.storage.saved_rule import SavedRule
from complementarity.tuning import CUT_AT, TRUST_IN_AUDIT

Status: TypeAlias = Literal["helping", "undecided", "harming"]

# Outcomes may still come for this many of the latest periods, or this share of them all if that is more.
PATIENCE, PATIENT_SHARE = 6, 0.25
SMALL_PERIOD = 10  # rows; in fewer, the share that lack an outcome says little, so recent periods weigh in
SCALE_ROWS = 4  # a series that the audit never saw counts once this many earlier errors give it a scale
LARGEST_GAIN = 1e100  # so that squares stay finite


@dataclass(frozen=True)
class Look:
    """The state after a period, at `place` in time. Each evidence is the base-10 logarithm of an e-value."""

    period: str
    place: float
    gain_so_far: float
    evidence_of_harm: float
    evidence_of_help: float


@dataclass(frozen=True)
class Watch:
    """How the rule's forecasts, or its decisions, have done.

    Attributes:
        status: "harming" once there has been an alarm, and else "helping" while that is shown.
        alarm: The period after which the alarm was raised.
        onset: The period in which the harm likeliest began.
        gain: The share of today's loss that the rule has removed.
        gain_since_onset: The same from `onset` on.
        changed: The rows with an outcome in which the rule differs from today's way.
        level: The base-10 logarithm of the evidence that a verdict needs.
        history: `gain_so_far` is a share of today's loss over all the periods, so it ends at `gain`.
    """

    status: Status
    alarm: str | None
    onset: str | None
    gain: float
    gain_since_onset: float | None
    changed: int
    level: float
    history: list[Look]


@dataclass(frozen=True)
class Observed:
    """`watches` has "forecasts", and "decisions" if the rule makes them. They count `rows` in `periods`.

    `shadow` is of the best guess, which is not in use. Nothing is known of the `unknown` kinds of case.
    """

    watches: dict[str, Watch]
    drift: list[Drift]
    rows: int
    periods: int
    left_out: dict[str, int]
    shadow: Watch | None
    unknown: list[Kind]
    breakdowns: list[Breakdown]  # the forecasts' gain by series and by horizon
    account: Statement | None  # of the adaptive rule
    keeps_labels: bool  # whether, of classes, it has changed only the probabilities


def observe(rule: SavedRule, table: Forecasts, ledger: Ledger, alpha: float) -> Observed:
    """`table` may have gaps, and rows that the rule was fitted on. Those left out are counted in `ledger`."""
    reasons = {"in the audit, or dated within it": rule.audited.includes(table)} if rule.audited else {}
    reasons |= {"about another AI": _is_about_others(rule, table)}
    for role, reason in [("time", "no date"), ("cluster", "no cluster"), ("cluster_2", "no cluster")]:
        if role in table.labels:
            reasons[reason] = reasons.get(reason, False) | (table.labels[role].codes < 0)
    arrival = Arrival(table := table.take(ledger.keep(reasons)))

    audited_scales = scales_by_row(table, rule.audited.scales if rule.audited else {})
    scales = _with_new_series(audited_scales, rule, arrival)
    usual_error = rule.audited.usual_error if rule.audited else 0.0
    today, forecasts = rule.rule.current_forecast(table), rule.forecast(table)

    def stakes_for(other: Rule) -> Stakes:
        return stakes_of(other, table, other.forecast(table), scales, usual_error)

    stakes = {"forecasts": stakes_of(rule.rule, table, forecasts, scales, usual_error)}
    stakes |= {"decisions": stakes_for(rule.policy)} if rule.policy else {}
    counted = ledger.keep(
        {
            "no outcome yet": np.isnan(table.truth),
            "a series too new to have a scale": np.isnan(scales),
            "no current forecast": np.isnan(stakes["forecasts"].best),
        }
    )
    overlap = (rule.audited and rule.audited.overlap) or longest_horizon(table.labels) or 1
    shadow, verified = rule.recommended.shadow, verification(table, rule.rule.outcome)
    return Observed(
        {name: _watch(each, arrival, overlap, alpha / len(stakes)) for name, each in stakes.items()},
        _drift(rule, arrival, audited_scales),
        int(counted.sum()),
        int(np.count_nonzero(np.bincount(arrival.period[counted]))) if arrival.has_time else 0,
        ledger.by_reason(),
        _watch(stakes_for(shadow), arrival, overlap, alpha) if shadow else None,
        verified.unknown if verified else [],
        _breakdowns(rule.rule, table, forecasts, counted),
        statement(rule.rule, table, forecasts) if isinstance(rule.rule, AdaptiveRule) else None,
        bool(rule.rule.classes) and not (rule.policy or changes_labels(rule.rule.outcome, today, forecasts)),
    )


def _breakdowns(rule: Rule, table: Forecasts, forecasts: Floats, rows: Booleans) -> list[Breakdown]:
    if "series" in table.labels:
        rows = rows & (table.labels["series"].codes >= 0)
    roles = [
        role
        for role in ("series", "horizon")
        if role in table.labels and len(table.labels[role].take(rows)) > 1
    ]
    both = {"today": rule.current_forecast(table)[rows], RULE: forecasts[rows]}
    if not roles or np.array_equal(both["today"], both[RULE]):
        return []
    scored = Scored.of(table.using([]).take(rows), both, "today", rule.outcome)
    return [breakdown(scored, RULE, role) for role in roles]


def _watch(stakes: Stakes, arrival: Arrival, overlap: int, alpha: float) -> Watch:
    known, period, level = ~np.isnan(stakes.gain + stakes.best), arrival.period, -np.log10(alpha)
    if not known.any():
        return Watch("undecided", None, None, 0.0, None, 0, _shown(level), [])
    hopeful, wary = _steps(stakes, known, arrival, overlap)
    found = detect_harm(wary)
    harm, helps = found.log_evidence / np.log(10), np.append(0, evidence_of_gain(hopeful)) / np.log(10)

    alarm, onset, since_onset = None, None, None
    if (harm >= level).any():
        step = np.argmax(harm >= level)
        start = int(wary.first_period[found.onset[step]])
        alarm, onset = arrival.name(int(wary.last_period[step])), arrival.name(start)
        recent = known & (period >= start)
        since_onset = _shown(stakes.gain[recent].sum() / (stakes.loss[recent].sum() or np.inf))
    gains = np.cumsum(np.bincount(period[known], stakes.gain[known])) / (stakes.loss[known].sum() or np.inf)
    helps_by_then = helps[np.searchsorted(hopeful.last_period, wary.last_period, side="right")]
    history = [
        Look(
            arrival.name(end), arrival.place(end), _shown(gains[end]), round(against, 3), round(in_favour, 3)
        )
        for end, against, in_favour in zip(
            wary.last_period, harm.tolist(), helps_by_then.tolist(), strict=True
        )
    ]
    is_helping = helps[-1] >= level and harm[-1] < 0  # a good past does not count once the odds have turned
    status: Status = "harming" if alarm else "helping" if is_helping else "undecided"
    changed = int(np.count_nonzero(stakes.gain[known]))
    return Watch(status, alarm, onset, _shown(gains[-1]), since_onset, changed, _shown(level), history)


def _steps(stakes: Stakes, known: Booleans, arrival: Arrival, overlap: int) -> tuple[Steps, Steps]:
    """The gains as they are tested for help, and for harm."""
    period, variance, limit = arrival.period, stakes.null_variance, np.array(np.inf)
    if not stakes.is_bounded:
        rows = np.bincount(period, known)
        squares = np.bincount(period, np.square(np.minimum(np.where(known, stakes.loss, 0), LARGEST_GAIN)))
        mean_square = (np.cumsum(squares) / np.maximum(np.cumsum(rows), 1))[period]
        mean_square[mean_square == 0] = np.inf  # today's forecast has been exact, and sets no scale
        trust = (TRUST_IN_AUDIT / (TRUST_IN_AUDIT + np.cumsum(rows) - rows))[period]
        variance, limit = np.minimum(variance, mean_square) * trust, CUT_AT * np.sqrt(mean_square)

    def steps_of(gain: Floats, rows: Booleans) -> Steps:
        cluster = None if arrival.cluster is None else arrival.cluster[rows] + 1
        gain = np.clip(gain[rows], -LARGEST_GAIN, LARGEST_GAIN)
        return Steps.of(gain, period[rows], cluster, variance[rows], overlap if arrival.has_time else None)

    # A few huge rows would look like luck. Cutting down those that speak for a claim cannot make it true.
    for_help, for_harm = np.minimum(stakes.gain, limit), np.maximum(stakes.gain, -limit)
    # An alarm must outlast the outcomes that are still to come, so until then they count for the rule.
    chance = _chance_of_outcome(~known & ~np.isnan(stakes.best), known, period)
    for_harm = np.where(known, for_harm, chance * np.minimum(stakes.best, limit))
    return steps_of(for_help, known), steps_of(for_harm, known | (chance > 0))


def _chance_of_outcome(pending: Booleans, known: Booleans, period: Integers) -> Floats:
    """For each pending row, the chance that its outcome is still to come; 0 for the others.

    It is how far its period lacks more outcomes than much older ones do. So later periods cannot raise it.
    """
    lacking, rows = np.bincount(period, pending), np.bincount(period, pending | known)
    each = np.arange(len(rows))
    old = np.maximum(each + 1 - np.maximum(PATIENCE, PATIENT_SHARE * each).astype(int), 0)  # periods by then
    lacked, seen = (np.append(0, np.cumsum(counts)) for counts in (lacking, rows))
    never = lacked[old] / np.maximum(seen[old], 1)
    lately = (lacked[1:] - lacked[old]) / np.maximum(seen[1:] - seen[old], 1)
    now = (lacking + SMALL_PERIOD * lately) / (rows + SMALL_PERIOD)
    last = period[known].max()
    is_awaited = (now > never) & (old[last] <= each) & (each <= last)
    return pending * (1 - np.divide(never, now, out=np.ones(len(rows)), where=is_awaited))[period]


def _with_new_series(scales: Floats, rule: SavedRule, arrival: Arrival) -> Floats:
    """A series that the audit never saw takes its scale from its own earlier periods."""
    if not (is_new := np.isnan(scales)).any():
        return scales
    table = arrival.table
    errors = pd.Series(
        np.abs(table.truth - rule.rule.outcome.point(rule.rule.current_forecast(table)))[is_new]
    )
    cells = errors.groupby([table.labels["series"].codes[is_new], arrival.period[is_new]])
    earlier = cells.agg(["sum", "count"]).groupby(level=0).shift(fill_value=0).groupby(level=0).cumsum()
    means = (earlier["sum"] / earlier["count"]).where((earlier["count"] >= SCALE_ROWS) & (earlier["sum"] > 0))
    scales = scales.copy()
    scales[is_new] = means.to_numpy()[cells.ngroup()]
    return scales


def _is_about_others(rule: SavedRule, table: Forecasts) -> Booleans:
    about, ours = table.labels.get("forecaster"), rule.ais or [rule.name]
    if about is None or not about.names.isin(ours).any():
        return np.zeros(len(table), dtype=bool)
    return about.by_row(~about.names.isin(ours), True)


def _drift(rule: SavedRule, arrival: Arrival, scales: Floats) -> list[Drift]:
    habits, period = rule.audited.habits if rule.audited and len(scales) else {}, arrival.made

    def drift_of(name: str) -> Drift | None:
        table, rows = rows_about(arrival.table, name)
        if not (found := habits[name].drift(table, scales[rows], period[rows])):
            return None
        change, since, count, share = found
        return Drift(name, change, arrival.name(since), count, _shown(share))

    return list(filter(None, for_each(drift_of, filter(habits.get, rule.ais), len(scales)).values()))


def _shown(value: float) -> float:
    """Rounded, since the last digits of a sum depend on the order of the rows."""
    return float(f"{value:.6g}") + 0.0
