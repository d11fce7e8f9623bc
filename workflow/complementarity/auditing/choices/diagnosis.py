"""The standard figures of a diagnostic study: ROC curves, the accuracy of calls, and reliance on advice."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.auditing.comparison import TAIL
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import Dependence
from complementarity.inference.intervals import Interval, mean_interval
from complementarity.inference.proportions import proportion_interval
from complementarity.inference.roc import Estimate, roc

MOST_READERS = 500  # more are pooled
UNKNOWN = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Rates:
    """A confusion table. Its counts are of rows, and its rates are weighted and have 95% intervals.
    `precision` is the positive predictive value."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    sensitivity: Interval
    specificity: Interval
    precision: Interval
    negative_predictive_value: Interval

    @classmethod
    def of(cls, says_yes: Booleans, is_yes: Booleans, table: Forecasts, is_partial: bool = False) -> "Rates":
        """If the table `is_partial`, with only the kinds of case that are checked, most rates are unknown."""
        dependence, weights = Dependence.of(table), table.weights
        cells = [(says_yes == said) & (is_yes == was) for said in (True, False) for was in (True, False)]
        rates = [
            UNKNOWN
            if is_partial and among is not says_yes
            else proportion_interval(says_yes == is_yes, among * weights, dependence, TAIL)
            for among in (is_yes, ~is_yes, says_yes, ~says_yes)
        ]
        return cls(*(int(cell.sum()) for cell in cells), *rates)  # type: ignore[arg-type]

    @property
    def acted(self) -> int:
        return self.true_positives + self.false_positives


@dataclass(frozen=True)
class RocCurve:
    """`sensitivities` are at false positive rates of 0%, 1%, … 100%. `difference` is from today's area."""

    auc: Estimate
    difference: Estimate | None
    p_value: float | None
    sensitivities: list[float]


@dataclass(frozen=True)
class Discrimination:
    """Each forecast's curve is the mean over `readers`, on each one's cases. 1 says that rows are pooled."""

    readers: int
    curves: dict[str, RocCurve]


@dataclass(frozen=True)
class Reliance:
    """The people's share of right calls before and after seeing the AI. Where they had first disagreed with
    it, `followed` has how often they went over to its "right" and to its "wrong" advice."""

    rows: int
    before: Interval
    after: Interval
    change: Interval
    followed: dict[str, Interval]


def discrimination(
    table: Forecasts, scores: Mapping[str, Floats], is_yes: Booleans, today: str
) -> Discrimination | None:
    """None without two rows of each outcome."""
    if not (readers := _readers(table, is_yes)):
        return None
    dependence, curves = Dependence.of(table), {}
    found = {name: roc(values, is_yes, table.weights, readers) for name, values in scores.items()}
    for name, (areas, sensitivities) in found.items():
        auc = areas.mean(dependence, TAIL)
        if auc.estimate > 1 - 1e-12:  # the jackknife sees no variance, but few pairs may be right by luck
            pairs = min(np.count_nonzero(dependence.sum(side.astype(float))) for side in (is_yes, ~is_yes))
            auc = replace(auc, low=TAIL ** (1 / pairs))
        auc = replace(auc, low=max(auc.low, 0.0), high=min(auc.high, 1.0))
        change = None if name == today else (areas - found[today][0]).mean(dependence, TAIL)
        curves[name] = RocCurve(
            auc, change, change.p_value if change else None, sensitivities.round(4).tolist()
        )
    return Discrimination(len(readers), curves)


def _readers(table: Forecasts, is_yes: Booleans) -> list[Integers]:
    """Each one's rows, if each has a curve; or else all the rows as one reader's."""
    ways = [[np.arange(len(table))]]
    if 1 < len(people := table.labels.get("person", ())) <= MOST_READERS:
        ways.insert(0, people.members())  # type: ignore[union-attr]
    return next((way for way in ways if all(2 <= is_yes[rows].sum() <= len(rows) - 2 for rows in way)), [])


def reliance(table: Forecasts, calls: Mapping[str, Floats], truth: Floats) -> Reliance:
    """`calls` has the "human", "assisted" and "ai" call or class of each row, coded as `truth` is."""
    dependence, weights = Dependence.of(table), table.weights
    before, after = (calls[name] == truth for name in ("human", "assisted"))
    followed = {}
    if (advice := calls.get("ai")) is not None:
        for name, rows in {"right": advice == truth, "wrong": advice != truth}.items():
            among = (rows & (calls["human"] != advice)) * weights
            followed[name] = proportion_interval(calls["assisted"] == advice, among, dependence, TAIL)
    return Reliance(
        len(table),
        proportion_interval(before, weights, dependence, TAIL),
        proportion_interval(after, weights, dependence, TAIL),
        mean_interval(1.0 * after - before, dependence, TAIL, weights),
        followed,
    )
