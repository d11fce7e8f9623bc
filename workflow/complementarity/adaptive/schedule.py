"""When each row was forecast and when its outcome became known, counted from the audit's last period."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from complementarity.arrays import Booleans, Floats, Integers
from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.labels import Labels
from complementarity.periods import on_a_line, period_name

MOST_STEPS = 3000  # in a history. One with more periods is learnt from several at a time.
WEEKS = 53  # in the longest year. A history that crosses the new year counts on from there.
# A season's attribute of a date, how many there are, and the range of the days between periods that have it.
SEASONS = {"hour": (24, 0.0, 0.5), "day_of_week": (7, 0.9, 3.5), "month": (12, 27.0, 93.0)}


@dataclass(frozen=True, eq=False)
class Schedule:
    """For each row. A forecast made at a step sees the outcomes known by it. The audit ended at step 0."""

    made: Integers
    known: Integers
    lead: Integers
    season: Integers

    def take(self, rows: Integers) -> "Schedule":
        return Schedule(*(values[rows] for values in vars(self).values()))

    def steps(self, has_outcome: Booleans) -> Iterator[tuple[Integers, Integers]]:
        """For each step, the rows whose outcomes come and those that are then forecast."""
        rows = np.arange(len(self.made))
        resolving, making = _by_step(rows[has_outcome], self.known), _by_step(rows, self.made)
        for step in sorted(making.keys() | resolving.keys()):
            yield resolving.get(step, rows[:0]), making.get(step, rows[:0])

    def is_stale(self, is_followed: Booleans) -> Booleans:
        """Marks the rows before which most steps since the audit are unaccounted for: they come before the
        table starts, or none of their rows `is_followed` by an outcome or an issued forecast."""
        steps, step = np.unique(self.made, return_inverse=True)
        due = np.full(len(steps), self.known.max())
        np.minimum.at(due, step, self.known)
        lost = np.searchsorted(np.sort(due[np.bincount(step, is_followed) == 0]), steps, side="right")
        return (steps[0] + lost > np.arange(len(steps)) - lost)[step]


@dataclass(frozen=True)
class Timeline:
    """How a history counts time, so that later tables count it alike.

    Attributes:
        end: Its last period, in days since 1970 if periods are dates; and `end_name`, in words.
        gap: The longest usual distance between periods, as from Friday to Monday among working days.
        stride: How many periods make a step.
        extra_lead: Where horizons count from 0, the outcome of that period was not yet known either.
        longest_lead: A row that does not give its horizon gets this.
        questions: The roles whose members have one outcome, known only when they are no longer asked.
    """

    end: float
    end_name: str
    gap: float
    stride: int
    extra_lead: int
    longest_lead: int
    season: str
    questions: tuple[str, ...]

    @classmethod
    def of(cls, table: Forecasts) -> "Timeline":
        """Of a history, in which every row has an outcome."""
        if (time := table.labels.get("time")) is None or len(time) < 2:
            raise InputError(f"The adaptive rule needs two periods or more. Name them with {option('time')}.")
        line, horizons = on_a_line(time.names), _horizons(table)
        gap, given = float(np.quantile(np.diff(line), 0.9, method="lower")), horizons[~np.isnan(horizons)]
        extra = int(max(1 - given.min(initial=1), 0))
        seasons = [name for name, (_, low, high) in SEASONS.items() if low < gap < high]
        return cls(
            float(line[-1]),
            period_name(time.names[-1]),
            gap,
            -(-len(time) // MOST_STEPS),
            extra,
            int(given.max(initial=1 - extra)) + extra,
            seasons[0] if seasons and time.names.dtype.kind == "M" else "",
            tuple(role for role in ("item", "cluster", "cluster_2") if _has_one_outcome(table, role)),
        )

    @property
    def seasons(self) -> int:
        return SEASONS[self.season][0] if self.season else 1

    @property
    def caveat(self) -> str:
        """For periods that may be the weeks or months of a year."""
        if not (self.end_name.isdecimal() and self.end <= 2 * WEEKS):
            return ""
        return "If the periods' numbers start again, as weeks do each year, add the year and audit again."

    def periods(self, time: Labels) -> Integers:
        """For each row, how many periods after the end it lies. A gap counts as many as fit in it."""
        line, place = np.unique(np.append(on_a_line(time.names), self.end), return_inverse=True)
        counts = np.append(0, np.maximum(np.round(np.diff(line) / self.gap), 1).cumsum()).astype(np.intp)
        return (counts[place[:-1]] - counts[place[-1]])[time.codes]

    def leads(self, table: Forecasts) -> Integers:
        """How many periods before its own each row was forecast."""
        return np.nan_to_num(_horizons(table) + self.extra_lead, nan=self.longest_lead).clip(1).astype(int)

    def known_after(self, table: Forecasts, periods: Integers) -> Integers:
        """Each row's period; or, for a question with one outcome, the last in which it was still asked."""
        asked = (table.labels[role].latest(periods) for role in table.labels.keys() & self.questions)
        return np.max([periods, *asked], axis=0)

    def schedule(self, table: Forecasts) -> Schedule:
        """Every row must have a time."""
        time = table.labels["time"]
        period, lead = self.periods(time), self.leads(table)
        known = self.known_after(table, period)
        has_season = self.season and time.names.dtype.kind == "M"
        season = np.asarray(getattr(time.names, self.season))[time.codes] if has_season else 0 * period
        return Schedule((period - lead) // self.stride, -(-known // self.stride), lead, season % self.seasons)


def _by_step(rows: Integers, steps: Integers) -> dict[int, Integers]:
    ordered = rows[np.argsort(steps[rows], kind="stable")]
    distinct, starts = np.unique(steps[ordered], return_index=True)
    return dict(zip(distinct.tolist(), np.split(ordered, starts[1:]), strict=False))


def _horizons(table: Forecasts) -> Floats:
    """In whole periods, and NaN where a row does not say."""
    if (horizon := table.labels.get("horizon")) is None:
        return np.full(len(table), np.nan)
    return horizon.by_row(np.ceil(horizon.as_numbers()), np.nan)


def _has_one_outcome(table: Forecasts, role: str) -> bool:
    if role not in table.labels:
        return False
    groups = table.labels[role].codes + 1
    outcome = np.zeros(groups.max() + 1)
    outcome[groups] = table.truth
    return bool(((outcome[groups] == table.truth) | (groups == 0)).all())
