"""The rows that a rule is fitted on: how they depend on each other, their folds, and what each counts for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from complementarity.arrays import Floats, dot
from complementarity.forecasts import GROUPING_ROLES, Forecasts
from complementarity.inference.dependence import Dependence, shares_errors
from complementarity.inference.folds import WARM_UP, Folds
from complementarity.models.expressions import Inputs
from complementarity.models.units import Growth, growth_of_errors, series_scales, wild_limit

LARGEST_ALIKE = 100  # clusters; enough for a test, and a vanishing share of a large table


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows, as `ordering.in_order` gives them.

    Attributes:
        repeats: How many rows each stands for, times its sampling weight.
        current: The name of today's forecast.
        errors: Its error in each row, with a sign.
        points: Each forecast as one number, if the outcome is an amount. Other outcomes have no units.
    """

    table: Forecasts
    repeats: Floats
    current: str
    errors: Floats
    points: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.table.inputs, self.table.labels)

    @cached_property
    def labelled_dependence(self) -> Dependence:
        """What the labels say, which sets the folds."""
        return Dependence.of(self.table)

    @cached_property
    def dependence(self) -> Dependence:
        """What the tests allow for. If periods plainly share no errors, their rows count for more."""
        by_period = self.labelled_dependence
        if not by_period.serial or by_period.shortage or shares_errors(self.scaled_errors, by_period):
            return by_period
        labels = dict(self.table.without("time").labels)
        if "series" in labels:  # a series may still follow its own past
            labels["cluster_2" if "cluster" in labels else "cluster"] = labels.pop("series")
        timeless = Dependence.of(replace(self.table, labels=labels))
        return timeless if timeless.count > by_period.count else by_period

    @cached_property
    def looks_forward(self) -> bool:
        """Where errors persist, a fit that saw later periods would flatter itself."""
        return self.labelled_dependence.serial and self.labelled_dependence.persist(self.scaled_errors)

    @cached_property
    def folds(self) -> Folds:
        dependence = self.labelled_dependence
        return Folds.of(dependence, dependence.gap(self.scaled_errors), self.looks_forward)

    @cached_property
    def lasting_roles(self) -> list[str]:
        """The groupings whose members may get terms of their own."""
        roles = [role for role in GROUPING_ROLES if len(self.table.labels.get(role, ())) > 1]
        drifts = "series" in roles and self.labelled_dependence.drifts(self.scaled_errors)
        return [role for role in roles if not (role == "series" and drifts)]

    @property
    def rows_per_cluster(self) -> float:
        return len(self) / self.labelled_dependence.count if self.labelled_dependence.is_one_way else 1.0

    @cached_property
    def scaled_errors(self) -> Floats:
        return self.errors / self.units([self.points[self.current]]) if self.points else self.errors

    @cached_property
    def growth(self) -> Growth | None:
        return growth_of_errors(self.table.truth, self.points[self.current]) if self.points else None

    @cached_property
    def series_units(self) -> Floats | None:
        series = self.table.labels.get("series")
        if not self.points or series is None or len(series) < 2:
            return None
        return series_scales(np.abs(self.errors), self.repeats, series)

    def units(self, points: Sequence[Floats]) -> Floats:
        """The size of a typical error in each row, up to a common factor, where these are its forecasts."""
        if self.series_units is not None:
            return self.series_units
        if self.growth:
            middle = np.mean if len(points) < 3 else np.median
            return self.growth.units(middle(np.maximum(points, 0), axis=0))
        return np.broadcast_to(1.0, len(self))

    @cached_property
    def all_units(self) -> Floats:
        return self.units(list(self.points.values()))

    @cached_property
    def _excess(self) -> Floats | None:
        """How far beyond the limit each of the few wild outcomes lies, which no forecast came near."""
        if not self.points:
            return None
        misses = np.abs(self.errors)
        for point in self.points.values():
            np.minimum(misses, np.abs(self.table.truth - point), out=misses)
        misses /= self.all_units
        limit = wild_limit(misses, self.errors / self.all_units, self.table)
        return np.maximum(misses - limit, 0) * self.all_units if limit < np.inf else None

    @cached_property
    def counts(self) -> Floats:
        """The rows' weights in a fit. Wild outcomes are taken for slips of recording, and get none."""
        return self.repeats if self._excess is None else self.repeats * (self._excess == 0)

    @cached_property
    def tested_truth(self) -> Floats:
        """They may be real shocks, though, so a change is tested on them too, cut down to the limit."""
        return (
            self.table.truth
            if self._excess is None
            else self.table.truth - np.copysign(self._excess, self.errors)
        )

    def weights(self, units: Floats, power: int) -> Floats:
        """Those of a fit that put a loss of this power of the error in these units. Their mean is 1."""
        if not self.growth and self.series_units is None:
            return self._plain_weights
        weights = self.counts / units**power
        return weights / weights.mean()

    @cached_property
    def _plain_weights(self) -> Floats:
        return self.counts / self.counts.mean()

    def typical_error(self, units: Floats) -> float:
        """Of today's forecast, in a row of the usual weight."""
        return dot(np.sqrt(self.weights(units, 2)), np.abs(self.errors)) / len(self) or 1.0

    def promise_weights(self, power: int) -> Floats:
        """The rows' weights in the loss that a rule is held to.

        Each series counts on its own scale. Among items of all sizes, the plain loss is that of the few
        largest, which could never show anything. So those count alike, each in proportion to its size.
        """
        units = self.all_units
        if self.series_units is None and self.growth:
            alike = min(0.5, LARGEST_ALIKE / self.labelled_dependence.count)
            units = np.maximum(units, np.quantile(units, 1 - alike, method="nearest"))
        weights = self.repeats / units**power
        if self.looks_forward:
            weights[: self.folds.starts[WARM_UP]] = 0
        return weights / weights.mean()
