"""What a rule remembers of the table that it was fitted on, and the test that new rows are on its scale."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.errors import InputError, Question, option
from complementarity.tables.layout import Layout
from complementarity.tables.names import Names

# How many times larger or smaller new forecasts must be to count as another unit. Growth seldom comes to
# eight times, and units differ by ten or more. A handful of rows may just be unusual items.
MANY_ROWS, TIMES_FOR_MANY, TIMES_FOR_FEW = 20, 8, 40
NAMED_ROLES = ("series", "person", "segment")  # a rule may know these by name


@dataclass(frozen=True)
class Range:
    """A column's lowest and highest values, and the smallest and the median size of those that are not 0."""

    low: float
    high: float
    smallest: float | None = None
    typical: float | None = None

    @classmethod
    def of(cls, values: Floats) -> "Range":
        known = values[~np.isnan(values)]
        if values.ndim > 1 or not known.any():
            return cls(0.0, float(known.any()))
        sizes = np.abs(known[known != 0])
        # Values that change sign come near 0 by chance.
        smallest = np.quantile(sizes, 0.05) if known.min() < 0 else sizes.min()
        return cls(float(known.min()), float(known.max()), float(smallest), float(np.median(sizes)))

    def check(self, values: pd.Series, percent_signs: bool) -> None:
        """Raise if the values as a whole are in another unit."""
        sizes = values[values != 0].abs().dropna()
        largest = max(abs(self.low), abs(self.high))
        if sizes.empty or not largest:
            return
        smallest = self.smallest or max(self.low, 0)
        typical = self.typical or (smallest + largest) / 2
        median, outside = sizes.median(), ((sizes < smallest) | (sizes > largest)).mean()
        times = max(median / typical, typical / median)
        problem = (
            f"Column {values.name!r} is on another scale than in the audit: its values run from "
            f"{values.min():g} to {values.max():g}, and the audited ones from {self.low:g} to {self.high:g}."
        )
        remedy = "Give them in the audit's unit, or audit again."
        if largest <= 1 and median > 5 * largest:
            raise Question(problem, {"They run from 0 to 100": {"percent": values.name}})
        if 10 < largest <= 100 and (percent_signs or (typical >= 10 and sizes.max() <= 1 and median < 1)):
            remedy = "Write them from 0 to 100 with no % sign, as in the audit."
        elif not (
            (sizes > TIMES_FOR_FEW * largest).mean() > 0.5
            or (sizes < smallest / TIMES_FOR_FEW).mean() > 0.5
            or (len(sizes) >= MANY_ROWS and times >= TIMES_FOR_MANY and outside >= 0.8)
            or (len(sizes) >= MANY_ROWS and times >= TIMES_FOR_FEW and outside >= 0.25)
        ):
            return
        raise InputError(f"{problem} {remedy}")


@dataclass(frozen=True)
class Schema:
    """How a table was read.

    Attributes:
        layout: With every column settled.
        yes_no: Whether the outcome is yes or no.
        human: The range of the people's forecasts.
        ai: The range of each AI's.
        step: The length of a period: in days, if periods are dates.
        levels: Of the quantiles, if the forecasts are quantiles.
        labels: The audited series, people and segments, by role.
    """

    layout: Layout
    yes_no: bool
    human: Range
    ai: dict[str, Range] = field(default_factory=dict)
    step: float | None = None
    levels: tuple[float, ...] = ()
    labels: dict[str, list[str]] = field(default_factory=dict)

    def changed(self, changes: Mapping[str, Names]) -> Layout:
        """The layout for another file, with the fields that are not None changed."""
        given = {name: value for name, value in changes.items() if value is not None and name != "ai_column"}
        if strangers := given.keys() - {each.name for each in fields(Layout)}:
            raise InputError(f"There is no option {option(min(strangers))} for new rows.")
        # The audit's decimal mark holds only where the new numbers show none.
        return self.layout.changed({"decimal": None, "sheet": None, "steps": None} | given)


def check_not_fractions(percentages: pd.Series) -> None:
    """Of a column that was divided by 100 because the audited one was."""
    if 0 < percentages.max() <= 0.01:
        raise InputError(
            f"In the audit, {percentages.name!r} ran from 0 to 100, but here its values look like fractions. "
            f"Name the columns that run from 0 to 100 with {option('percent')}, or say that none does with "
            f"{option('percent', '')}."
        )
