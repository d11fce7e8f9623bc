"""Conformal intervals from an audit's held-out errors, and how often they hold the outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from complementarity.auditing.comparison import RULE, TAIL, Scored
from complementarity.auditing.holdout import sample, splits
from complementarity.conformal.spread import Spread
from complementarity.forecasts import PEOPLE
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval
from complementarity.inference.proportions import proportion_interval
from complementarity.outcomes.quantity import Quantity
from complementarity.storage.format import RuleSet

SHOWN_LEVEL = 0.8
CHECKED_ROWS = 30_000


@dataclass(frozen=True)
class IntervalCheck:
    """Intervals at `level`, each from the errors of other clusters or, over time, of earlier periods.

    Attributes:
        coverage: The share of the outcomes that they held. Over time, each was fed back as it came.
        coverage_unadapted: The same if none was.
        width: Their median width.
    """

    level: float
    rows: int
    coverage: Interval
    coverage_unadapted: float
    width: float


def spreads_of(scored: Scored) -> dict[str, Spread]:
    """What the intervals around each rule's forecasts come from. Only a quantity has any."""
    if not isinstance(outcome := scored.outcome, Quantity):
        return {}
    table, points = scored.table, {name: outcome.point(each) for name, each in scored.forecasts.items()}
    sizes = {name: float(np.sqrt(np.abs(table.truth - each)).mean()) ** 2 for name, each in points.items()}
    # A row that lacks one side is forecast from the other, as it is or recalibrated.
    without = {
        absent: min(sizes[side], sizes.get(f"recalibrated_{side}", np.inf))
        for absent, side in zip(table.inputs, ("ai", "human"), strict=False)
        if side in sizes
    }
    spreads = {}
    for rule in filter(lambda name: name.endswith(RULE), points):
        own = sizes[rule]
        wider = {name: round(size / own, 2) for name, size in without.items() if size > own > 0}
        spreads[rule] = replace(Spread.of(table, points[rule], outcome.never_negative), lacking=wider)
    return spreads


def with_spreads(rules: RuleSet, spreads: Mapping[str, Spread]) -> RuleSet:
    """An input that the rule does not use is not missed."""
    if RULE not in spreads:
        return rules
    rule, spread = rules.forecasts, spreads[RULE]
    used = set(rule.uses) - ({PEOPLE} if rule.recommendation == "AI alone" else set())
    spread = replace(spread, lacking={name: times for name, times in spread.lacking.items() if name in used})
    fixed = spreads.get("fixed_rule")
    return replace(rules, spread=spread, fixed_spread=fixed and replace(fixed, lacking={}))


def interval_check(scored: Scored) -> IntervalCheck | None:
    """None unless the outcome is a quantity, with enough rows to try."""
    if not isinstance(outcome := scored.outcome, Quantity):
        return None
    table = sample(replace(scored.table, human=outcome.point(scored.forecasts[RULE]), ai={}), CHECKED_ROWS)
    found = np.full((len(table), 2, 2), np.nan)
    for split in splits(table, origins=3):
        train = table.take(split.train)
        spread = Spread.of(train, train.human, outcome.never_negative)
        if spread.highest_level >= SHOWN_LEVEL:
            later = table.take(~split.train)  # with the outcomes that come between the two
            for way, each in enumerate((spread, replace(spread, timeline=None))):
                bounds = np.column_stack(each.bounds(later, later.human, SHOWN_LEVEL))
                found[split.test, way] = bounds[split.test[~split.train]]
    if not (tried := ~np.isnan(found[:, 0, 0])).any():
        return None
    table, (low, high) = table.take(tried), found[tried].T
    weights = table.weights
    held, unadapted = ((low <= table.truth) & (table.truth <= high)).astype(float)
    return IntervalCheck(
        SHOWN_LEVEL,
        len(table),
        proportion_interval(held, weights, Dependence.of(table), TAIL),
        float(np.average(unadapted, weights=weights)),
        float(np.median(high[0] - low[0])),
    )
