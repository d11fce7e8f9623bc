"""What a saved rule remembers of the rows that it was fitted on, so that it can be monitored on others."""

from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Booleans, Floats
from complementarity.dates import YEARS
from complementarity.forecasts import Forecasts
from complementarity.inference.dependence import longest_horizon
from complementarity.labels import Labels
from complementarity.models.units import growth_of_errors, series_scales
from complementarity.parallel import for_each
from complementarity.periods import period_name
from complementarity.rules.rule import Rule
from complementarity.storage.fingerprints import Fingerprints
from complementarity.storage.habits import Habits


@dataclass(frozen=True)
class Audited:
    """Summaries and hashes, and no row itself.

    Attributes:
        last_period: The last with an outcome: a date in ISO form, or a number. None if there was no time.
        overlap: The longest horizon in periods, or 0.
        fingerprints: Of the rows.
        scales: Each series' mean absolute error under today's forecast, if there were several of a quantity.
        usual_error: The root mean square error of today's forecast of a quantity, on those scales.
        habits: Of each AI.
    """

    last_period: str | float | None
    overlap: int
    fingerprints: Fingerprints
    scales: dict[str, float]
    usual_error: float
    habits: dict[str, Habits]

    @classmethod
    def of(cls, table: Forecasts, ais: list[str], rule: Rule) -> "Audited":
        """`table` is the whole audited table, gaps and all. `ais` holds the best AI, if the rule uses it."""
        scales, usual_error, is_relative = {}, 0.0, False
        if rule.outcome.power:
            today = rule.outcome.point(table.today(rule.current))
            known = np.flatnonzero(~np.isnan(today - table.truth))
            errors = np.abs(today - table.truth)[known]
            if "series" in table.labels and len(known):
                scales = _scales(errors, table.labels["series"].take(known))
            errors /= scales_by_row(table, scales)[known]
            usual_error = _rounded(np.sqrt(np.nanmean(np.square(errors)))) if len(known) else 0.0
            is_relative = len(known) > 0 and growth_of_errors(table.truth[known], today[known]) is not None
        by_row = scales_by_row(table, scales)

        def habits_of(name: str) -> Habits | None:
            own, rows = rows_about(table, name)
            return Habits.of(own, by_row[rows], is_relative)

        habits = for_each(habits_of, table.ai, len(table))
        return cls(
            _last_period(table),
            longest_horizon(table.labels),
            Fingerprints.of(table, ais[0] if ais else None),
            scales,
            usual_error,
            {name: each for name, each in habits.items() if each},
        )

    def includes(self, table: Forecasts) -> Booleans:
        """Marks the rows up to the last audited period or, failing dates, those that the audit had.

        Numbers such as weeks come round again, so such a period is the audit's only if it has an audited row.
        """
        time, is_date = table.labels.get("time"), isinstance(self.last_period, str)
        if time is None or self.last_period is None or is_date != (time.names.dtype.kind == "M"):
            return self.fingerprints.find(table)
        periods = time.names.tz_localize(None) if is_date else time.names
        is_past = time.by_row(periods <= self.last_period, False)
        if is_date or self.last_period in YEARS:
            return is_past
        return is_past & np.isin(time.codes, time.codes[self.fingerprints.find(table)])


def scales_by_row(table: Forecasts, scales: dict[str, float]) -> Floats:
    """1 where series have no scales, and NaN for a series that is not among them."""
    if not scales or "series" not in table.labels:
        return np.ones(len(table))
    series = table.labels["series"]
    return series.by_row([scales.get(name, np.nan) for name in _keys(series)], np.nan)


def rows_about(table: Forecasts, ai: str) -> tuple[Forecasts, Booleans | slice]:
    """The table with just this AI, and which rows it keeps: not those that name another."""
    table = table.using([ai])
    if (about := table.labels.get("forecaster")) is None or ai not in about.names:
        return table, slice(None)
    rows = about.codes == about.names.get_loc(ai)
    return table.take(rows), rows


def _scales(errors: Floats, series: Labels) -> dict[str, float]:
    named = series.codes >= 0
    if len(series) < 2:
        return {}
    scales = np.zeros(len(series))
    scales[series.codes[named]] = series_scales(errors[named], np.ones(named.sum()), series.take(named))
    return dict(zip(_keys(series), map(_rounded, scales), strict=True))


def _keys(series: Labels) -> list[str]:
    return [str(name).casefold() for name in series.names]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _last_period(table: Forecasts) -> str | float | None:
    time = table.labels.get("time")
    if time is None or (last := time.codes[~np.isnan(table.truth)].max(initial=-1)) < 0:
        return None
    period = time.names[last]
    return period_name(period.tz_localize(None)) if time.names.dtype.kind == "M" else float(period)
