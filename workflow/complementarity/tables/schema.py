"""What a rule remembers of the table that it was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import numpy as np

from complementarity.arrays import Floats, spaced
from complementarity.errors import InputError, option
from complementarity.tables.layout import Layout
from complementarity.tables.names import Names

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
        small, typical = np.quantile(sizes[spaced(len(sizes))], [0.05, 0.5]).tolist()
        # Values that change sign come near 0 by chance.
        return cls(
            float(known.min()), float(known.max()), small if known.min() < 0 else float(sizes.min()), typical
        )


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
