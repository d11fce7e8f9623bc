"""What held-out forecasts show: how a rule compares, and for whom, where and when it helps."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.auditing.comparison import Score, Scored
from complementarity.forecasts import GROUPING_ROLES, is_missing
from complementarity.inference.intervals import Interval
from complementarity.losses import absolute_error
from complementarity.models.expressions import label_texts
from complementarity.outcomes.probability import Probability
from complementarity.periods import period_name

RULE = "rule"  # among the names of the forecasts, as are "human" and "ai"
MOST_LISTED, LISTED_AT_EACH_END = 14, 4  # groups; of more, the worst and the best are listed
MOST_POINTS = 200  # on the curve over time
BINS, LEAST_IN_BIN = 10, 10


@dataclass(frozen=True)
class Comparison:
    """Scores by loss and then by forecast. `loss` is the one that the rule is held to."""

    rows: int
    loss: str
    today: str
    by_series: bool  # whether gains count each series on its own scale
    scores: dict[str, dict[str, Score]]

    @property
    def gain(self) -> Interval:
        """The share of today's loss that the rule removes."""
        return self.scores[self.loss][RULE].gain


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    gain: Interval


@dataclass(frozen=True)
class Breakdown:
    """A gain for each person, segment, series or horizon. `every` has all, and `listed` a few.

    It is the gain `of` the rule or, where that changes nothing, of the forecast that is not in use.
    """

    role: str
    of: str
    count: int
    helped: int
    hurt: int
    median_gain: float
    listed: list[Group]
    every: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Timeline:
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
    timeline: Timeline | None = None
    pooled: dict[str, Pooled] = field(default_factory=dict)
    reliability: dict[str, list[Bin]] = field(default_factory=dict)
    assisted: Assisted | None = None


def backtest(scored: Scored, in_full: bool = True) -> Backtest:
    """`scored` has the rule's forecasts and today's. Unless `in_full`, they are only compared."""
    table = scored.table
    if not len(scored):
        return Backtest()
    outcome = scored.outcome
    scores = {
        each.outcome.loss_name: {name: each.score(name) for name in scored.forecasts}
        for each in (scored, *map(scored.under, outcome.with_other_losses()[1:]))
    }
    comparison = Comparison(
        len(scored), outcome.loss_name, scored.baseline, scored.scales is not None, scores
    )
    if not in_full:
        return Backtest(comparison)
    main = {name: values for name, values in scored.forecasts.items() if name in ("human", "ai", RULE)}
    scored = replace(scored, forecasts=main)
    changes = not np.array_equal(main[RULE], main[scored.baseline])
    subject = RULE if changes else next(name for name in main if name != scored.baseline)
    is_planning = outcome.power and not table.levels and bool({"time", "series"} & table.labels.keys())
    return Backtest(
        comparison,
        [_breakdown(scored, subject, role) for role in GROUPING_ROLES if len(table.labels.get(role, ())) > 1],
        _timeline(scored) if len(table.labels.get("time", ())) > 1 else None,
        _pooled(scored) if is_planning and table.truth.any() else {},
        {name: _bins(outcome.target(table.truth), outcome.target(values)) for name, values in main.items()}
        if isinstance(outcome, Probability)
        else {},
        _assisted(scored),
    )


def _breakdown(scored: Scored, name: str, role: str) -> Breakdown:
    labels = scored.table.labels[role]
    before, after, rows = (
        np.bincount(labels.codes + 1, values)[1:]
        for values in (scored.losses(scored.baseline), scored.losses(name), None)
    )
    gains = np.divide(before - after, before, out=np.zeros(len(before)), where=before > 0)
    names, listed = label_texts(labels), np.arange(len(labels))
    if len(labels) > MOST_LISTED:
        # By the loss removed, not by its share, which is extreme wherever there are few rows.
        ranked = np.argsort(before - after, kind="stable")
        listed = np.concatenate([ranked[:LISTED_AT_EACH_END], ranked[-LISTED_AT_EACH_END:]])
    groups = [
        Group(names[code], int(rows[code]), scored.take(np.flatnonzero(labels.codes == code)).gain(name))
        for code in listed
    ]
    every = pd.DataFrame({"rows": rows, "gain": gains}, pd.Index(names, name=role))
    helped, hurt = int((after < before).sum()), int((after > before).sum())
    return Breakdown(role, name, len(labels), helped, hurt, float(np.median(gains)), groups, every)


def _timeline(scored: Scored) -> Timeline:
    time, before = scored.table.labels["time"], scored.losses(scored.baseline)
    shown = np.unique(np.linspace(0, len(time) - 1, MOST_POINTS).round().astype(int))
    curves = {
        name: np.bincount(time.codes, before - scored.losses(name)).cumsum()[shown] / (before.sum() or 1)
        for name in scored.forecasts
        if name != scored.baseline
    }
    periods = [period_name(period) for period in time.names[shown]]
    return Timeline(periods, {name: curve.tolist() for name, curve in curves.items()})


def _pooled(scored: Scored) -> dict[str, Pooled]:
    truth = scored.table.truth
    total = np.abs(truth).sum()
    wape = {name: float(absolute_error(truth, each).sum() / total) for name, each in scored.forecasts.items()}
    return {
        name: Pooled(wape[name], float((values - truth).sum() / total), wape[scored.baseline] - wape[name])
        for name, values in scored.forecasts.items()
    }


def _bins(truth: Floats, chances: Floats) -> list[Bin]:
    """For a reliability diagram. A small table gets fewer bins."""
    count = int(np.clip(np.sqrt(len(truth) / 5), 2, BINS))
    bins = np.clip(chances * count, 0, count - 1).astype(int)
    sums = zip(*(np.bincount(bins, values).tolist() for values in (None, chances, truth)), strict=True)
    return [Bin(rows, said / rows, seen / rows) for rows, said, seen in sums if rows >= LEAST_IN_BIN]


def _assisted(scored: Scored) -> Assisted | None:
    if (assisted := scored.table.assisted) is None or is_missing(assisted).all():
        return None
    forecasts = {**scored.forecasts, "assisted": assisted}
    rows = replace(scored, forecasts=forecasts).take(~is_missing(assisted))
    scores = {name: rows.score(name) for name in ("human", "assisted", RULE)}
    return Assisted(len(rows), scores, rows.gain(RULE, over="assisted"))
