"""What held-out forecasts show: how a rule compares, and for whom, where and when it helps."""

from dataclasses import dataclass, field, replace

import numpy as np

from complementarity.auditing.checks.groups import Breakdown, breakdown
from complementarity.auditing.checks.intervals import IntervalCheck, interval_check, spreads_of
from complementarity.auditing.checks.quantiles import QuantileScores
from complementarity.auditing.checks.tally import Tally
from complementarity.auditing.comparison import RULE, Score, Scored
from complementarity.conformal.spread import Spread
from complementarity.forecasts import GROUPING_ROLES, PEOPLE, is_missing
from complementarity.inference.intervals import Interval
from complementarity.losses import absolute_error
from complementarity.models.expressions import Inputs
from complementarity.outcomes.probability import Probability
from complementarity.periods import period_name

MOST_POINTS = 200  # on the curve over time
BINS, LEAST_IN_BIN = 10, 10


@dataclass(frozen=True)
class Comparison:
    """Scores by loss and then by forecast. The rule is held to `loss`, and the answer is in `measure`."""

    rows: int
    loss: str
    measure: str
    today: str
    by_series: bool  # whether gains count each series on its own scale
    scores: dict[str, dict[str, Score]]

    @property
    def gain(self) -> Interval:
        """The share of today's loss that the rule removes."""
        return self.scores[self.loss][RULE].gain


@dataclass(frozen=True)
class GainOverTime:
    """The loss removed up to each period, as a share of today's loss over them all."""

    periods: list[str]
    cumulative_gain: dict[str, list[float]]


@dataclass(frozen=True)
class Pooled:
    """Planners' measures, as shares of the outcomes' total. Value added is the fall from today's WAPE."""

    wape: float
    bias: float
    value_added: float


@dataclass(frozen=True)
class Bin:
    rows: int
    forecast: float
    observed: float


@dataclass(frozen=True)
class Assisted:
    """People who saw the AI, beside the same people before they did and the rule."""

    rows: int
    scores: dict[str, Score]
    rule_over_assisted: Interval


@dataclass(frozen=True)
class Backtest:
    """A part that does not apply is empty, and all are where no row could be held out."""

    comparison: Comparison | None = None
    breakdowns: list[Breakdown] = field(default_factory=list)
    timeline: GainOverTime | None = None
    pooled: dict[str, Pooled] = field(default_factory=dict)
    reliability: dict[str, list[Bin]] = field(default_factory=dict)
    assisted: Assisted | None = None
    tally: Tally | None = None
    quantiles: QuantileScores | None = None
    intervals: IntervalCheck | None = None
    spreads: dict[str, Spread] = field(default_factory=dict, repr=False)  # of each rule, by its name


def backtest(scored: Scored, measured: Scored, in_full: bool = True) -> Backtest:
    """`scored` has the rule's forecasts and today's, and `measured` has them as the answer measures them.

    Unless `in_full`, they are only compared.
    """
    table = scored.table
    if not len(scored) or not len(measured):
        return Backtest()
    outcome = scored.outcome
    scores = {
        each.outcome.loss_name: {name: each.score(name) for name in scored.forecasts}
        for each in dict.fromkeys((measured, scored, *map(scored.under, outcome.with_other_losses()[1:])))
    }
    names = outcome.loss_name, measured.outcome.loss_name, scored.baseline
    comparison = Comparison(len(scored), *names, measured.scales is not None, scores)
    spreads = spreads_of(scored)
    if not in_full:
        return Backtest(comparison, spreads=spreads)
    scored, measured = (each.only("human", "ai", RULE) for each in (scored, measured))
    main, tally = scored.forecasts, Tally.of(measured)
    subject = RULE if tally.better + tally.worse else next(name for name in main if name != scored.baseline)
    is_planning = outcome.power and not table.levels and bool({"time", "series"} & table.labels.keys())
    roles = [role for role in GROUPING_ROLES if len(table.labels.get(role, ())) > 1]
    return Backtest(
        comparison,
        breakdowns=[breakdown(measured, subject, role) for role in roles],
        timeline=_timeline(measured) if len(table.labels.get("time", ())) > 1 else None,
        pooled=_pooled(scored) if is_planning and table.truth.any() else {},
        reliability={name: _bins(scored, name) for name in main if isinstance(outcome, Probability)},
        assisted=_assisted(scored),
        tally=tally,
        quantiles=QuantileScores.of(table, main),
        intervals=interval_check(scored),
        spreads=spreads,
    )


def _timeline(scored: Scored) -> GainOverTime:
    time, before = scored.table.labels["time"], scored.before
    shown = np.unique(np.linspace(0, len(time) - 1, MOST_POINTS).round().astype(int))
    curves = {
        name: np.bincount(time.codes, before - scored.losses(name)).cumsum()[shown] / (before.sum() or 1)
        for name in scored.forecasts
        if name != scored.baseline
    }
    periods = [period_name(period) for period in time.names[shown]]
    return GainOverTime(periods, {name: curve.tolist() for name, curve in curves.items()})


def _pooled(scored: Scored) -> dict[str, Pooled]:
    truth, weights = scored.table.truth, scored.table.weights
    total = np.abs(truth) @ weights
    wape = {
        name: float(absolute_error(truth, each) @ weights / total) for name, each in scored.forecasts.items()
    }
    return {
        name: Pooled(
            wape[name], float((values - truth) @ weights / total), wape[scored.baseline] - wape[name]
        )
        for name, values in scored.forecasts.items()
    }


def _bins(scored: Scored, name: str) -> list[Bin]:
    """For a reliability diagram. A small table gets fewer bins."""
    truth, chances = map(scored.outcome.target, (scored.table.truth, scored.forecasts[name]))
    count = int(np.clip(np.sqrt(len(truth) / 5), 2, BINS))
    bins = np.clip(chances * count, 0, count - 1).astype(int)
    weights = scored.table.weights
    columns = (
        np.bincount(bins, each).tolist() for each in (None, weights, weights * chances, weights * truth)
    )
    sums = zip(*columns, strict=True)
    return [Bin(rows, said / total, seen / total) for rows, total, said, seen in sums if rows >= LEAST_IN_BIN]


def _assisted(scored: Scored) -> Assisted | None:
    assisted, taken = scored.table.assisted, scored.outcome.as_it_is(PEOPLE)
    if assisted is None or taken is None or is_missing(assisted).all():  # a mere rating has no loss
        return None
    forecasts = {**scored.forecasts, "assisted": taken(Inputs({PEOPLE: assisted}))}
    rows = replace(scored, forecasts=forecasts).take(~is_missing(assisted))
    scores = {name: rows.score(name) for name in ("human", "assisted", RULE)}
    return Assisted(len(rows), scores, rows.gain(RULE, over="assisted"))
