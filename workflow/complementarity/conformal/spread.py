"""Split conformal intervals from scaled errors (Lei et al. 2018), which follow the outcomes as they come."""

from dataclasses import dataclass, field, replace

import numpy as np

from complementarity.adaptive.schedule import Timeline
from complementarity.arrays import Floats
from complementarity.conformal.scale import Scale, fit_scale
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.tuning import (
    CALMEST,
    SERIES_TRACKING,
    SHARED_TRACKING,
    SIZE_TRACKING,
    TELLING_OUTCOMES,
    WILD_SIZE,
)

MOST_SCORES = 199  # so that they stand at each half of a per cent
MOST_STEPS = 10_000  # a table with more periods is learnt from several at a time
FURTHEST = 7.0  # the log of the largest multiple


@dataclass(frozen=True)
class Spread:
    """What held-out errors say of those to come.

    Attributes:
        scores: Order statistics of the errors over their scale. The k-th of m stands at k / (m + 1).
        never_negative: Whether no bound may be below 0.
        timeline: How time is counted, if there is any.
        lacking: How many times larger the errors are in a row that lacks the input of this name.
    """

    scale: Scale
    scores: tuple[float, ...]
    never_negative: bool = False
    timeline: Timeline | None = None
    lacking: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Forecasts, forecast: Floats, never_negative: bool = False) -> "Spread":
        """`forecast` is held out, and every row has an outcome."""
        scale, held_out = fit_scale(table, forecast)
        rows, count = len(table), min(len(table), MOST_SCORES)
        ranks = np.arange(1, count + 1) * (rows + 1) / (count + 1)
        ranks = np.where(ranks < (rows + 1) / 2, np.floor(ranks), np.ceil(ranks))
        scores = (table.truth - forecast) / held_out
        scores = np.quantile(scores, (ranks - 0.5) / rows, method="inverted_cdf", weights=table.weight)
        timeline = Timeline.of(table) if len(table.labels.get("time", ())) > 1 else None
        return cls(scale, tuple(float(f"{each:.3g}") for each in scores), never_negative, timeline)

    @property
    def highest_level(self) -> float:
        return 100 * (len(self.scores) - 1) // (len(self.scores) + 1) / 100

    def adapts_to(self, table: Forecasts) -> bool:
        """Whether the table has an outcome that is dated after the audit."""
        if not (self.timeline and (time := table.labels.get("time"))):
            return False
        return bool(((self.timeline.periods(time) > 0) & (time.codes >= 0) & ~np.isnan(table.truth)).any())

    def bounds(self, table: Forecasts, forecast: Floats, level: float) -> tuple[Floats, Floats]:
        """The interval that should hold this share of the outcomes, with as many below it as above."""
        if not 0 < level < 1:
            raise InputError(f"{option('interval')} is a share between 0 and 1, such as 0.8, not {level:g}.")
        tail = (1 - level) / 2
        if not (rank := int(tail * (len(self.scores) + 1) + 1e-9)):
            raise InputError(
                f"The audit's held-out errors support an {option('interval')} of at most "
                f"{self.highest_level:g}, not {level:g}."
            )
        scale, middle = self.scale(table, forecast), np.median(self.scores)
        for name, factor in self.lacking.items():
            scale *= np.where(table.has(name), 1, factor) if name in table.inputs else factor
        centre, reach = forecast + middle * scale, np.array(self.scores)[[rank - 1, -rank]] - middle
        times = np.ones((len(table), 2))
        if self.timeline and self.adapts_to(table):
            time = table.labels["time"]
            dated, errors = time.codes >= 0, (table.truth - centre) / scale
            timeline = replace(self.timeline, stride=max(self.timeline.stride, -(-len(time) // MOST_STEPS)))
            times[dated] = self._tracked(timeline, table.take(dated), errors[dated], reach, tail)
        low, high = np.maximum(centre + scale * (times * reach).T, 0 if self.never_negative else -np.inf)
        # An extreme quantile may lie outside the interval, but a point should not.
        return (low, high) if table.levels else (np.minimum(low, forecast), np.maximum(high, forecast))

    def _tracked(
        self, timeline: Timeline, table: Forecasts, errors: Floats, reach: Floats, tail: float
    ) -> Floats:
        """A multiple of each row's reach below and above, from the outcomes since the audit that were known
        when it was forecast.

        A side that is passed more often than `tail` widens, and otherwise narrows, for all rows together and
        for each series: quantile tracking (Angelopoulos, Candès and Tibshirani 2023) on a log scale. That is
        slow, so both sides also widen at once while recent errors are larger than the audit's.
        """
        schedule, series = timeline.schedule(table), table.labels.get("series")
        groups = np.zeros(len(table), np.intp) if series is None else series.codes + 1
        usual = np.sqrt(np.abs(np.array(self.scores) - np.median(self.scores))).mean() or np.inf
        sizes = np.minimum(np.sqrt(np.abs(errors)) / usual, WILD_SIZE)
        shared, own = np.zeros(2), np.zeros((groups.max() + 1, 2))
        recent, times = 1.0, np.ones((len(table), 2))
        for known, made in schedule.steps(~np.isnan(errors) & (schedule.known > 0)):
            if len(known):
                is_passed = (errors[known, None] - times[known] * reach) * [-1, 1] > 0
                surplus, group = (is_passed - tail) / np.sqrt(tail), groups[known]
                trust = np.sqrt(len(known) / (len(known) + TELLING_OUTCOMES))
                shared += SHARED_TRACKING * trust * surplus.mean(axis=0)
                np.add.at(own, group, SERIES_TRACKING * surplus / np.bincount(group)[group, None])
                recent += SIZE_TRACKING * trust * (sizes[known].mean() - recent)
            logs = (shared + own[groups[made]]).clip(-FURTHEST, FURTHEST)
            times[made] = np.exp(logs) * max(recent, CALMEST) ** 2
        return times
