"""Whether an AI still forecasts as it did in the audit. This needs no outcomes.

Seasons and a new mix of cases move every forecast, so the AI is judged beside the people, row by row.
"""

from dataclasses import dataclass, replace

import numpy as np

from complementarity.arrays import Floats, Integers
from complementarity.forecasts import Forecasts, is_missing
from complementarity.inference.dependence import MINIMUM_CLUSTERS, Dependence, main_role
from complementarity.inference.intervals import mean_interval
from complementarity.models.features import quantiles

# What a rise and a fall mean, for each of `Habits.marks`.
CHANGES = (
    ("are missing more often", None),
    ("run higher, beside the people's", "run lower, beside the people's"),
    ("stray further from the people's", "keep closer to the people's"),
    ("are more often within their usual range", "are more often outside their usual range"),
)
# A look makes about a hundred tests, which overlap. So each allows twice a 95% interval.
TAIL, WIDENING = 0.025, 2.0
LEAST_CHANGE = 0.15  # in a share of the rows; a shift of 0.4 standard deviations does this
FEWEST_ROWS = 20
NOISE = 2.0  # over the root of the rows: four standard errors of a share, were the rows independent


@dataclass(frozen=True)
class Drift:
    """Since the period `since`, the AI's forecasts `change`, which moves a `share` of the `rows`."""

    ai: str
    change: str
    since: str
    rows: int
    share: float


@dataclass(frozen=True)
class Habits:
    """How an AI's forecasts stood to the people's in the audit.

    Attributes:
        is_relative: Whether a gap between them is taken as a share of their size.
        gaps: The lowest and the highest decile of that gap.
        ai_quartiles: The lower and the upper; `human_quartiles` likewise.
        unit: The role of the labels that were counted as units, if not the rows.
        units: How many there were, and `rows` likewise.
        shares: The mean of each of `marks`.
        margins: How far each may be off.
    """

    is_relative: bool
    gaps: tuple[float, float]
    ai_quartiles: tuple[float, float]
    human_quartiles: tuple[float, float]
    unit: str | None = None
    units: int = 0
    rows: int = 0
    shares: tuple[float, ...] = ()
    margins: tuple[float, ...] = ()

    @classmethod
    def of(cls, table: Forecasts, scales: Floats, is_relative: bool) -> "Habits | None":
        """`table` has one AI. None if it has too few forecasts."""
        many = [role for role in ("time", "cluster") if len(table.labels.get(role, ())) >= MINIMUM_CLUSTERS]
        unit = main_role({role: table.labels[role] for role in many})
        used = ~is_missing(table.human) & ~np.isnan(scales)
        if unit:
            used &= table.labels[unit].codes >= 0
        table = table.without(*table.labels.keys() - {unit}).take(used)
        scales = scales[used]
        human, ai = _as_numbers(table)
        if (both := ~np.isnan(ai)).sum() < FEWEST_ROWS:
            return None
        gaps = _deciles(_gaps(human, ai, scales, is_relative)[both])
        ranges = (tuple(quantiles(values[both], [0.25, 0.75]).tolist()) for values in (ai, human))
        habits, dependence = cls(is_relative, gaps, *ranges), Dependence.of(table)  # type: ignore[arg-type]
        found = [
            mean_interval(values, dependence, TAIL, counts) for values, counts in habits.marks(table, scales)
        ]
        shares = tuple(each.estimate for each in found)
        margins = tuple(min(WIDENING * (each.high - each.estimate), 2.0) for each in found)
        return replace(
            habits, unit=unit, units=dependence.count, rows=len(table), shares=shares, margins=margins
        )

    def marks(self, table: Forecasts, scales: Floats) -> list[tuple[Floats, Floats]]:
        """For each of `CHANGES`, a value for each row, and 1 where the row counts."""
        human, ai = _as_numbers(table)
        gaps, (low, high) = _gaps(human, ai, scales, self.is_relative), self.gaps
        marks = [
            np.isnan(ai),
            1.0 * (gaps > high) - (gaps < low),
            (gaps < low) | (gaps > high),
            _is_within(ai, self.ai_quartiles) - _is_within(human, self.human_quartiles),
        ]
        counts = [1.0 * ~np.isnan(human), *[1.0 * ~np.isnan(gaps)] * 3]
        return [(values * count, count) for values, count in zip(marks, counts, strict=True)]

    def drift(self, table: Forecasts, scales: Floats, period: Integers) -> tuple[str, int, int, float] | None:
        """The first of `CHANGES` in the latest periods, since which, in how many rows, and its size."""
        periods = int(period.max()) + 1
        starts = periods - np.unique(np.geomspace(1, periods, 3 * periods.bit_length()).round().astype(int))

        spans = len(starts) - np.searchsorted(starts[::-1], np.arange(periods), side="right")
        span = spans[period]  # the first of those spans of time that holds each row

        def since(values: Floats | None, places: Integers = span) -> Floats:
            return np.bincount(places, values, len(starts)).cumsum()

        units = since(None)
        if self.unit and self.unit in table.labels:
            latest = np.zeros(len(table.labels[self.unit]) + 1, dtype=np.intp)
            np.maximum.at(latest, table.labels[self.unit].codes, period)
            units = np.maximum(since(None, spans[latest[:-1]]), 1)
        for (values, counts), changes, share, margin in zip(
            self.marks(table, scales), CHANGES, self.shares, self.margins, strict=True
        ):
            rows = np.maximum(since(counts), 1)
            shift = since(values) / rows - share
            chance = margin * np.sqrt(1 + np.maximum(self.units / units, self.rows / rows))
            size = np.abs(shift)
            clarity = size / np.maximum(chance, NOISE / np.sqrt(rows)) * (size >= LEAST_CHANGE)
            best = clarity.argmax()
            if clarity[best] > 1 and (change := changes[int(shift[best] < 0)]):
                return change, int(starts[best]), int(rows[best]), size[best]
        return None


def _deciles(gaps: Floats) -> tuple[float, float]:
    """With some gaps beyond each, also where forecasts are calls of yes or no and most gaps are equal."""
    low, high = quantiles(gaps, [0.1, 0.9])
    return (
        float(low if low > gaps.min() else np.nextafter(low, np.inf)),
        float(high if high < gaps.max() else np.nextafter(high, -np.inf)),
    )


def _as_numbers(table: Forecasts) -> tuple[Floats, Floats]:
    """For quantiles, the middle one. For classes, each side's probability for the people's choice."""
    if table.levels:
        return table.human[:, len(table.levels) // 2], table.only_ai[:, len(table.levels) // 2]
    if not table.classes:
        return table.human, table.only_ai
    choice = np.arange(len(table)), table.human.argmax(axis=1)
    return table.human[choice], table.only_ai[choice]


def _gaps(human: Floats, ai: Floats, scales: Floats, is_relative: bool) -> Floats:
    sizes = np.abs(ai) + np.abs(human) if is_relative else scales
    return (ai - human) / np.where(sizes == 0, 1, sizes)


def _is_within(values: Floats, limits: tuple[float, float]) -> Floats:
    return ((limits[0] <= values) & (values <= limits[1])).astype(float)
