"""Each row's period and horizon."""

import re
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from complementarity.arrays import Booleans
from complementarity.dates import MONTHS_IN, unit_of
from complementarity.errors import InputError, Question, option
from complementarity.labels import Labels
from complementarity.periods import Calendar, joined_periods, on_a_line, periods_and_calendar
from complementarity.tables.cells import as_text, first_rows, groups, is_gap, labels, spellings
from complementarity.tables.layout import Layout
from complementarity.tables.names import listed

MONTH = 365.25 / 12
LONG_PERIOD = 0.12  # more than a month exceeds the mean month by, and less than a day of a week
CYCLES = {"week": 52, "month": 12, "quarter": 4}
DAYS_IN = {"day": 1, "week": 7} | {unit: months * MONTH for unit, months in MONTHS_IN.items()}
FAR = 8  # periods with no row, beyond which a date in a regular calendar is astray


def read_timing(
    layout: Layout, cells: pd.DataFrame, step: float | None, unasked: bool
) -> tuple[Layout, dict[str, Labels], float | None]:
    """The layout with its calendar settled, the labels `time` and `horizon`, and a period's length.

    That is found, unless `step` gives it. `unasked` says that the column of time is a guess.
    """
    calendar, found, days = Calendar(layout.dates, layout.period, layout.year_start), {}, None
    if layout.time:
        found["time"], calendar = read_time(cells[listed(layout.time)], calendar, unasked)
        step = step or period_length(found["time"])
        days = step if found["time"].names.dtype.kind == "M" else None
    if layout.horizon:
        found["horizon"] = read_horizon(cells[layout.horizon], days)
        if is_shifted(layout) and found["horizon"].names.dtype.kind in "if":
            found["time"] = target_periods(found["time"], found["horizon"], step)
    elif layout.origin and not is_shifted(layout):
        origin, calendar = read_time(cells[[layout.origin]], calendar, unasked)
        found["horizon"] = horizon_between(origin, found["time"], step)
    return replace(layout, **asdict(calendar)), found, step


def read_time(columns: pd.DataFrame, calendar: Calendar, unasked: bool = False) -> tuple[Labels, Calendar]:
    kind = columns.dtypes.iloc[0]
    if columns.shape[1] == 1 and (kind.kind == "M" or isinstance(kind, pd.PeriodDtype)):
        return Labels.of(_whole_days(periods_and_calendar(columns.iloc[:, 0], calendar)[0])), calendar
    codes = groups(*(spellings(column)[0] for _, column in columns.items()))
    text = columns.iloc[first_rows(codes)].apply(as_text)
    text = text.mask(text.apply(is_gap), "")
    try:
        periods, calendar = periods_and_calendar(
            text.iloc[:, 0] if text.shape[1] == 1 else joined_periods(text), calendar
        )
    except InputError as error:
        if not unasked:
            raise
        choices = dict(getattr(error, "choices", ())) | {"It is not the time": {"time": ""}}
        remedy = f"If the column does not hold the time, add {option('time', '')}."
        raise Question(str(error), choices, remedy) from None
    if periods.dtype.kind == "M":
        periods = _whole_days(periods)
    elif (unit := unit_of(str(periods.name))) in CYCLES:
        periods = _across_new_year(periods, CYCLES[unit])
    found = Labels.of(periods)
    return Labels(found.codes[codes], found.names), calendar


def _whole_days(moments: pd.Series) -> pd.Series:
    """Local midnights that were stored in UTC fall on two times of day, an hour apart."""
    distinct = pd.Series(moments.dropna().unique())
    clock = (distinct - distinct.dt.round("D")).unique()
    are_days = len(clock) == 2 and abs(clock[0] - clock[1]) == pd.Timedelta(hours=1)
    return moments.dt.round("D") if are_days and distinct.dt.round("D").is_unique else moments


def strays(time: Labels, resolved: Booleans) -> Booleans:
    """Marks the rows with an outcome whose date lies far from all others, as after a mistyped year."""
    counts = np.bincount(time.codes[resolved] + 1, minlength=len(time) + 1)[1:]
    used, astray = np.flatnonzero(counts), np.zeros(len(time) + 1, bool)
    line = on_a_line(time.names)[used]
    gaps = np.diff(line)
    if len(gaps) < FAR:
        return astray[time.codes]
    usual = np.median(gaps)
    is_regular = (gaps < 1.5 * usual).mean() >= 0.8
    span = np.ptp(np.quantile(line, [0.1, 0.9]))
    for gap in np.flatnonzero(gaps > (max(FAR * usual, span / 4) if is_regular else 2 * span)):
        for side in (used[: gap + 1], used[gap + 1 :]):
            astray[side] |= len(side) == 1 or counts[side].sum() <= max(0.01 * counts.sum(), 2)
    return astray[time.codes] & resolved


def _across_new_year(periods: pd.Series, cycle: int) -> pd.Series:
    """Weeks 51, 52, 1 and 2 become 51 to 54, if half a year lies between 2 and 51 or the file says so."""
    used = periods.dropna().unique()
    if len(used) < 3 or used.min() > 1 or used.max() not in (cycle, 53):
        return periods
    ordered = np.sort(used)
    gaps = np.diff(ordered)
    if gaps.max() > cycle / 2:
        return periods + used.max() * (periods <= ordered[gaps.argmax()])
    is_rotated = (np.roll(ordered, -np.searchsorted(ordered, used[0])) == used).all()
    return periods + used.max() * (periods < used[0]) if is_rotated else periods


def period_length(time: Labels) -> float | None:
    """The usual step from one period to the next: in days, if they are dates."""
    steps = np.diff(on_a_line(time.names))
    # The mean evens out the months' lengths.
    return float(steps[steps <= 1.5 * np.median(steps)].mean()) if len(steps) else None


def _whole_periods(steps: np.ndarray) -> np.ndarray:
    """Rounded up, but not for a long month."""
    return np.ceil(steps - LONG_PERIOD) + 0.0  # adding 0 turns -0 into 0


def _counted(steps: np.ndarray) -> Labels:
    found = Labels.of(steps)
    return Labels(found.codes, found.names.astype(int) if (found.names % 1 == 0).all() else found.names)


def horizon_between(origin: Labels, time: Labels, step: float | None) -> Labels:
    if (origin.names.dtype.kind == "M") != (time.names.dtype.kind == "M"):
        problem = f"Write {option('origin')} and {option('time')} alike: only one of them holds dates."
        raise Question(problem, {"The origin is not needed": {"origin": ""}})
    ahead = time.by_row(on_a_line(time.names), np.nan) - origin.by_row(on_a_line(origin.names), np.nan)
    return _counted(_whole_periods(ahead / (step or 1)))


def read_horizon(column: pd.Series, days: float | None) -> Labels:
    """Counts of periods that are `days` long, from 3, "h3" or "3 weeks"; or else plain labels."""
    found = labels(column, any_case=True)
    steps = []
    for name in found.names:
        numbers = re.findall(r"(?:^-)?\d+(?:\.\d+)?", name)
        if len(numbers) != 1 and not re.fullmatch("(?i)n/?a|nan|null", name):
            return found
        # In t+1 and h3, the letter is no unit.
        unit = unit_of(re.sub(r"(?i)^[hpst](?![a-z])| ahead.*", "", name)) or unit_of(
            re.sub(r"(?i)^h$", "", str(column.name))
        )
        count = np.array(numbers[0] if numbers else np.nan, float)
        steps.append(_whole_periods(count * DAYS_IN[unit] / days) if days and unit else count)
    return _counted(found.by_row(np.array(steps, float), np.nan))


def target_periods(origin: Labels, horizon: Labels, step: float | None) -> Labels:
    """The periods that lie `horizon` after `origin`."""
    step = step or 1
    ahead = horizon.by_row(horizon.as_numbers(), np.nan)
    if origin.names.dtype.kind != "M":
        return Labels.of(origin.by_row(on_a_line(origin.names), np.nan) + step * ahead)
    made = origin.names.append(pd.DatetimeIndex([pd.NaT]))[origin.codes].to_numpy()
    if step >= 29:
        return Labels.of(
            (made.astype("M8[M]") + (round(step / MONTH) * ahead).astype("m8[M]")).astype("M8[s]")
        )
    return Labels.of(made + (86_400 * (round(step) or step) * ahead).round().astype("m8[s]"))


def is_shifted(layout: Layout) -> bool:
    """Whether the column of time says when the forecast was made, and not what it was for."""
    return layout.origin in listed(layout.time)
