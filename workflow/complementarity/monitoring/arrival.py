"""The order in which a monitored table's outcomes come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from complementarity.arrays import Floats, Integers
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import main_role
from complementarity.periods import on_a_line, period_name


@dataclass(frozen=True, eq=False)
class Arrival:
    """Periods are those of the time or, with none, the clusters or rows as they stand in the file."""

    table: Forecasts

    @property
    def has_time(self) -> bool:
        return "time" in self.table.labels

    @cached_property
    def made(self) -> Integers:
        """Each row's own period, from 0."""
        labels, role = self.table.labels, main_role(self.table.labels)
        if role is None:
            return np.arange(len(self.table))
        return labels[role].codes if self.has_time else pd.factorize(labels[role].codes)[0]

    @cached_property
    def period(self) -> Integers:
        """An item has one outcome, so its forecasts are all scored with the last of them."""
        item = self.table.labels.get("item")
        return item.latest(self.made) if item and self.has_time else self.made

    @cached_property
    def cluster(self) -> Integers | None:
        """Within a period."""
        if not self.has_time:
            return self.made
        role = main_role(self.table.without("time").labels) or "series"
        return self.table.labels[role].codes if role in self.table.labels else None

    def name(self, period: int) -> str:
        if self.has_time:
            return period_name(self.table.labels["time"].names[period])
        return f"row {self._first_rows[period]}"

    def place(self, period: int) -> float:
        """Where a period lies on an even axis of time."""
        return float(self._line[period] if self.has_time else period)

    @cached_property
    def _line(self) -> Floats:
        return on_a_line(self.table.labels["time"].names)

    @cached_property
    def _first_rows(self) -> Integers:
        return self.table.row_numbers[np.unique(self.made, return_index=True)[1]]
