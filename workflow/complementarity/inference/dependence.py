"""Which rows may depend on each other, and how far that widens a confidence bound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from complementarity.arrays import Floats, Integers, dot
from complementarity.forecasts import Forecasts
from complementarity.inference.long_run import lag_one_correlation, long_run_variance, product_factor
from complementarity.labels import Labels
from complementarity.tuning import HALF_A_SAMPLE, LASTING_SHARE, PLAIN_PERSISTENCE, WHOLE_SAMPLE

MINIMUM_CLUSTERS = 10
SHORTAGE = "Evidence needs"  # how the reason starts, where there are fewer
TELLING_ROWS = 10  # in the average cluster
TELLING_CELLS = 50_000  # of series × periods, which show how the series persist
FADING = 3  # errors last until their correlation is down to exp(-3), or 5%
SHARING_LEVEL = 0.1  # lenient, since overlooking a shared error costs more than supposing one


@dataclass(frozen=True)
class Widening:
    """A variance, as a multiple of the one that independent clusters would have."""

    factor: float
    degrees_of_freedom: float

    def critical(self, level: float) -> float:
        return -float(stdtrit(self.degrees_of_freedom, level)) * math.sqrt(self.factor)


@dataclass(frozen=True, eq=False)
class Dependence:
    """Rows fall into `count` clusters, which are periods in time order if `serial`.

    Attributes:
        codes: Each row's cluster, from 0 with no gaps; None if each row is its own.
        crossed: Other groupings whose rows share errors, such as people, and how fully each counts.
        overlap: How many periods the longest forecast spans.
        series: Each row's, in a table of periods.
    """

    count: int
    codes: Integers | None = None
    crossed: tuple[tuple[Integers, float], ...] = ()
    serial: bool = False
    overlap: int = 1
    series: Integers | None = None

    @classmethod
    def of(cls, table: Forecasts) -> "Dependence":
        """What the table's labels say. It must be complete."""
        labels = table.labels
        main = main_role(labels)
        others = [
            role for role in ("cluster", "cluster_2", "person", "series") if role in labels and role != main
        ]
        crossed = tuple(
            (labels[role].codes + 1, _share_sampled(role, count))
            for role in others
            if (count := len(labels[role])) > 1
        )
        if main is None:
            return cls(len(table), None, crossed)
        series = labels["series"].codes if main == "time" and "series" in labels else None
        return cls(
            len(labels[main]),
            labels[main].codes,
            crossed,
            main == "time",
            longest_horizon(labels) or 1,
            series,
        )

    @cached_property
    def sizes(self) -> Floats:
        return np.ones(self.count) if self.codes is None else np.bincount(self.codes).astype(float)

    @property
    def block_length(self) -> int:
        return max(self.overlap, round(self.count ** (1 / 3))) if self.serial else 1

    @property
    def blocks(self) -> Integers:
        """Each row's cluster or, in time, its run of periods, long enough to be taken as independent."""
        return (np.arange(self.count) if self.codes is None else self.codes) // self.block_length

    @property
    def fewest(self) -> int:
        """The fewest clusters that support any claim. Overlapping forecasts need three separate spans."""
        return max(MINIMUM_CLUSTERS, 3 * self.overlap if self.serial else 0)

    @property
    def shortage(self) -> str:
        """Says so if there are too few clusters; otherwise empty."""
        if self.count >= self.fewest:
            return ""
        needed = f"{self.fewest} periods" if self.serial else f"{self.fewest} independent clusters"
        return f"{SHORTAGE} {needed}; there are {self.count}."

    @property
    def is_one_way(self) -> bool:
        return not (self.serial or self.crossed)

    def sum(self, values: Floats) -> Floats:
        """By cluster."""
        return values if self.codes is None else np.bincount(self.codes, values).astype(float, copy=False)

    def largest(self, sizes: Floats) -> Floats:
        """By cluster, of values that are not negative."""
        if self.codes is None:
            return sizes
        found = np.zeros(self.count)
        np.maximum.at(found, self.codes, sizes)
        return found

    def widenings(self, deviations: Floats) -> list[Widening]:
        """What serial and crossed dependence do to the variance of a sum. A bound takes the widest.

        `deviations` has a value for each row, and they add up to 0.
        """
        sums = self.sum(deviations)
        if self.is_one_way or not (one_way := dot(sums, sums)):
            return []
        found = []
        if self.serial:
            variance, cosines = long_run_variance(sums, self.overlap)
            found.append(Widening(variance * self.count / one_way, cosines))
        if self.crossed:
            # Two-way clustering (Cameron, Gelbach and Miller 2011), with Satterthwaite's degrees of freedom.
            parts: list[tuple[float, float]] = [(1.0, max(self.count - 1, 1))]
            for (groups, share), cells in zip(self.crossed, self._cells, strict=True):
                levels = max(int(np.count_nonzero(np.bincount(groups))), 2)
                by_group = _sum_of_squares(groups, deviations) * levels / (levels - 1)
                excess = max(by_group - _sum_of_squares(cells, deviations), 0)
                # What counts only in part is an allowance, so its own uncertainty counts only in part too.
                parts.append((share * excess / one_way, (levels - 1) / share))
            factor = sum(part for part, _ in parts)
            found.append(Widening(factor, factor**2 / sum(part**2 / freedom for part, freedom in parts)))
        return found

    def persist(self, errors: Floats) -> bool:
        """Whether errors plainly carry over from one period to the next."""
        if not self.serial or self.shortage:
            return False
        return lag_one_correlation(self.sum(errors)) > max(PLAIN_PERSISTENCE, 2.5 / math.sqrt(self.count))

    def gap(self, errors: Floats) -> int:
        """The periods to leave between a fit and its test: as many as a forecast spans or, if that is more,
        as a series' errors last. Or else its latest errors would pass for a lasting bias of its own."""
        if not self.serial:
            return 0
        return max(self.overlap, min(self._memory(errors), self.count // 3))

    def drifts(self, errors: Floats) -> bool:
        """Whether the series' errors outlast any gap, and are still fading. What looks like each one's own
        bias would then pass out of fold, and yet wear off."""
        if self._memory(errors) <= (lag := self.count // 3):
            return False
        own = self._by_series(errors)
        own -= own.mean(axis=0)
        near, far = (np.mean(own[:, each:] * own[:, :-each]) for each in (lag, 2 * lag))
        return bool(far < LASTING_SHARE * near)

    def _memory(self, errors: Floats) -> int:
        """For how many periods a series' errors last."""
        if self.series is None or self.shortage or not self.series.any():
            return 0
        persistence = lag_one_correlation(self._by_series(errors))
        return round(FADING / -math.log(persistence)) * (persistence > PLAIN_PERSISTENCE)

    def widenings_of_product(
        self, signal: Floats, error: Floats, deviations: Floats, fitted: int = 0
    ) -> list[Widening]:
        """`widenings` for the sum of signal · error, with `fitted` coefficients fitted on these rows."""
        found = self.widenings(deviations)
        if not (self.serial and found):
            return found
        factor = max(self._product_factor(signal, error, deviations), 1.0)
        found.append(Widening(factor, max(self.count / factor - 1, 1)))
        # The more persistent the rows, the more a fitted coefficient takes from each factor's spread.
        kept = [max(1 - 2 * fitted * max(each.factor - 1, 0) / self.count, 0.5) for each in found]
        return [replace(each, factor=each.factor / part) for each, part in zip(found, kept, strict=True)]

    def _product_factor(self, signal: Floats, error: Floats, deviations: Floats) -> float:
        """What all series share counts for its part of the variance, and each series' own for the rest."""
        signals, errors = self.sum(signal), self.sum(error)
        shared = product_factor(signals, errors)
        if self.series is None:
            return shared
        of_means = float(
            np.mean((signals - signals.mean()) ** 2 / self.sizes)
            * np.mean((errors - errors.mean()) ** 2 / self.sizes)
        )
        part = min(of_means / float(np.mean(np.square(self.sum(deviations)))), 1.0)
        own = product_factor(self._by_series(signal), self._by_series(error))
        return part * shared + (1 - part) * own

    def _by_series(self, values: Floats) -> Floats:
        """The sum in each period, with a row for each of the first series."""
        assert self.series is not None and self.codes is not None
        rows = (self.series >= 0) & (self.series < max(TELLING_CELLS // self.count, 1))
        cells = self.series[rows] * self.count + self.codes[rows]
        size = (int(cells.max(initial=0)) // self.count + 1) * self.count
        return np.bincount(cells, values[rows], size).reshape(-1, self.count).astype(float)

    @cached_property
    def _cells(self) -> list[Integers]:
        """Where each crossed grouping meets the clusters."""
        if self.codes is None:
            return [np.arange(self.count) for _ in self.crossed]
        return [pd.factorize(groups * self.count + self.codes)[0] for groups, _ in self.crossed]


def _sum_of_squares(groups: Integers, values: Floats) -> float:
    return float(np.square(np.bincount(groups, values)).sum())


def _share_sampled(role: str, count: int) -> float:
    if count >= WHOLE_SAMPLE.get(role, np.inf):
        return 1.0
    return 1 / (1 + (HALF_A_SAMPLE.get(role, 0) / count) ** 2)


def main_role(labels: Mapping[str, Labels]) -> str | None:
    """The grouping whose members are counted and held out whole: time, or else the coarser cluster."""
    if "time" in labels:
        return "time"
    ways = sorted(
        (role for role in ("cluster", "cluster_2") if role in labels), key=lambda way: len(labels[way])
    )
    return next((way for way in ways if len(labels[way]) >= MINIMUM_CLUSTERS), ways[-1] if ways else None)


def longest_horizon(labels: Mapping[str, Labels]) -> int:
    """In periods; 0 if the table does not say."""
    if "horizon" not in labels or "time" not in labels:
        return 0
    return math.ceil(np.fmax.reduce(labels["horizon"].as_numbers(), initial=0))


def shares_errors(errors: Floats, dependence: Dependence) -> bool:
    """False only if the clusters are large enough to show an error in common, and an F test finds none."""
    rows, count = len(errors), dependence.count
    centred = errors - errors.mean()
    between = float(np.sum(np.square(dependence.sum(centred)) / dependence.sizes))
    within = dot(centred, centred) - between
    if rows < TELLING_ROWS * count or within <= 0:
        return True
    return bool(
        fdtrc(count - 1, rows - count, between / (count - 1) / within * (rows - count)) < SHARING_LEVEL
    )
