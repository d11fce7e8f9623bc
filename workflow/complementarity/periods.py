"""A column of dates or periods, under one calendar."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import pairwise

import numpy as np
import pandas as pd

from complementarity.dates import CLOCK, MONTH_OF, MONTHS, ORDERS, numbers_in, period_of, unit_of
from complementarity.errors import InputError, Question, option


@dataclass(frozen=True)
class Calendar:
    """What dates may leave unsaid. None leaves it to the dates themselves.

    Attributes:
        dates: One of `ORDERS`, for 01/02/2024.
        period: What 05 counts in 202405.
        year_start: The first month of a fiscal year, for FY24 Oct.
    """

    dates: str | None = None
    period: str | None = None
    year_start: int | None = None


def read_periods(values: pd.Series, order: str | None = None) -> pd.Series:
    """Values that sort in time order: timestamps for dates and named periods, or else plain numbers.

    Args:
        values: An empty cell stays missing. The Series' name and index say where a wrong value is.
        order: One of `ORDERS`, for dates such as 01/02/2024. By default, the only one that fits.

    >>> read_periods(pd.Series(["Q4 2023", "2024-Q1"])).dt.month.tolist()
    [10, 1]
    >>> read_periods(pd.Series(["week 9", "week 10"])).tolist()
    [9.0, 10.0]
    """
    return periods_and_calendar(values, Calendar(order))[0]


def periods_and_calendar(values: pd.Series, calendar: Calendar) -> tuple[pd.Series, Calendar]:
    """`read_periods`, and the calendar with whatever had to be settled."""
    if isinstance(values.dtype, pd.PeriodDtype):
        return values.dt.start_time, calendar
    if pd.api.types.is_datetime64_any_dtype(values):
        moments = pd.to_datetime(values)
        return _local(moments.dt.tz_localize(None), pd.to_datetime(moments, utc=True)), calendar
    # Smaller numbers spell no date, except as 1.2024 does.
    if pd.api.types.is_numeric_dtype(values) and not (values.min() >= 10_000 or (values % 1 > 0).all()):
        return values, calendar
    codes, distinct = pd.factorize(values)
    text = pd.Series(distinct).astype(str).str.strip().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    text = text[text != ""]
    try:
        periods, calendar = _read(text, calendar, unit_of(str(values.name)))
    except _Unreadable as error:
        spelling, problem, *question = error.args
        row = values.index[np.argmax(codes == text.str.startswith(spelling).idxmax())]
        problem = f"Column {values.name!r}, row {row}: {spelling[:60]!r} {problem}"
        raise (Question(problem, *question) if question else InputError(problem)) from None
    return periods.reindex(codes).set_axis(values.index).rename(values.name), calendar


def _local(local: pd.Series, universal: pd.Series) -> pd.Series:
    """The time on the clock, unless that shows an hour twice as summer time ends."""
    return local if local.nunique() >= universal.nunique() else universal.dt.tz_localize(None)


def joined_periods(parts: pd.DataFrame) -> pd.Series:
    """Text for `read_periods` from a year beside a quarter, a month, a week, or a month and a day."""
    units = [unit_of(name) for name in parts]
    first = units.index("year") if "year" in units else 0
    others = sorted(set(range(len(units))) - {first}, key=lambda position: units[position] == "day")
    text = parts.iloc[:, first]
    if re.search(r"(?i)fiscal|\bfy", str(text.name)):
        text = text.mask(text.str.fullmatch(r"\d+"), "FY" + text)
    for position in others:
        part = parts.iloc[:, position]
        unit = units[position] if len(others) == 1 and units[position] else ""
        text = text + " " + part.mask(part.str.fullmatch(r"\d+"), f"{unit} " + part)
    return text.mask((parts == "").any(axis="columns"), "").rename(" and ".join(parts.columns))


def period_name(period: object) -> str:
    """A time label as text.

    >>> period_name(pd.Timestamp("2024-01-07")), period_name(12.0)
    ('2024-01-07', '12')
    """
    if isinstance(period, datetime | np.datetime64):
        return str(pd.Timestamp(period)).removesuffix(" 00:00:00")
    return str(period).removesuffix(".0")


class _Unreadable(Exception):
    """A spelling, what is wrong with it and, for a question, its choices and remedy."""


def _read(text: pd.Series, calendar: Calendar, unit: str | None) -> tuple[pd.Series, Calendar]:
    """Distinct spellings as periods. `unit` is the one that their column's name mentions."""
    if text.str.match(r"\d{4}-\d\d-\d\d([T ]\d|$)").all():
        with suppress(ValueError):
            local = text.str.replace(r"(:[\d.]+) ?(Z|[+-]\d\d(:?\d\d)?)$", r"\1", regex=True)
            universal = pd.to_datetime(text, format="ISO8601", utc=True)
            return _local(pd.to_datetime(local, format="ISO8601"), universal), calendar
    if text.str.fullmatch(r"0?\d\d?\.(19|20)\d{0,2}").all() and text.str.contains(r"\d{4}").any():
        text = text.map(lambda each: f"{float(each):.4f}".replace(".", "/"))  # as a number, 1.2020 is 1.202
    if text.str.fullmatch(r"20\d\d0(0[1-9]|1[0-3])").all():  # accounting systems give a period three digits
        text = text.str[:4] + text.str[5:]
    if text.str.fullmatch(r"1\d{12}").all():  # milliseconds since 1970, as JSON often has them
        return pd.to_datetime(text.astype("int64"), unit="ms"), calendar
    are_numbers = text.str.fullmatch(r"-?\d+(\.\d+)?").all()
    if are_numbers and not text.str.fullmatch(r"\d{4}\.(0?[1-9]|1[012])").all() and not _spell_dates(text):
        return text.astype(float), calendar
    days = text.str.replace(CLOCK, "", regex=True)
    spellings = days.unique().tolist()
    if all(_is_season(spelling) for spelling in spellings):
        return days.str[:4].astype(float), calendar
    order = calendar.dates or _order(spellings)
    calendar = replace(calendar, dates=order, period=calendar.period or _unit_beside_year(spellings, unit))
    found = {
        each: period_of(each, ORDERS[order or "day-first"], calendar.period or "month") for each in spellings
    }
    if fiscal := {each: day for each, day in found.items() if isinstance(day, date) and _is_fiscal(each)}:
        start = calendar.year_start or _year_start(fiscal)
        found |= {each: _in_calendar_year(day, start) for each, day in fiscal.items()}
        calendar = replace(calendar, year_start=start)
    _check_alike(found, order)
    if not isinstance(found[spellings[0]], date):
        return days.map(found).astype(float), calendar
    periods = pd.to_datetime(days.map(found))
    if (days != text).any():
        clock = text.str.extract(CLOCK)
        hour, minute, second = (clock[part].astype(float).fillna(0) for part in range(3))
        hour = hour.where(clock[3].isna(), hour % 12 + 12 * clock[3].isin(["p", "P"]))
        periods += pd.to_timedelta(3600 * hour + 60 * minute + second, unit="s")
    return periods, calendar


def _spell_dates(numbers: pd.Series) -> bool:
    """As 202401 and a spreadsheet's counts of days do."""
    if not (numbers.str.fullmatch(r"\d{5,6}|\d{8}").all() and numbers.str.len().nunique() == 1):
        return False
    return all(isinstance(period_of(each, "ymd", "week"), date) for each in numbers)


def _is_fiscal(spelling: str) -> bool:
    """As FY21 Oct, whose calendar year depends on where the fiscal year starts."""
    words = re.findall(r"[^\W\d_]+", spelling.casefold())
    return "fy" in words and any(word in MONTH_OF for word in words)


def _in_calendar_year(day: date, year_start: int) -> date:
    """A fiscal year is named after the year in which it ends."""
    return day.replace(year=day.year - (day.month >= year_start > 1))


def _year_start(fiscal: dict[str, date]) -> int:
    """The one start under which the months follow each other, as they first appear or in reverse."""

    def follow(start: int) -> bool:
        days = [_in_calendar_year(day, start) for day in fiscal.values()]
        return {12 * (b.year - a.year) + b.month - a.month for a, b in pairwise(days)} in ({1}, {-1})

    if len(starts := list(filter(follow, range(1, 13)))) == 1:
        return starts[0]
    choices = {MONTHS[month].split()[0].title(): {"year_start": month + 1} for month in range(12)}
    remedy = f"Give its first month, as in {option('year_start', 10)} for October."
    raise _Unreadable(next(iter(fiscal)), "is in a fiscal year, whose start is not shown.", choices, remedy)


def _is_season(spelling: str) -> bool:
    """As 2023/24. Before 2012, that would be a month."""
    years = re.fullmatch(r"(\d{4})[-/–](?:\d\d)?(\d\d)", spelling)
    return years is not None and int(years[2]) == (int(years[1]) + 1) % 100


def _unit_beside_year(spellings: Sequence[str], named: str | None) -> str | None:
    """What 05 counts in 2024-05, if any period is written so."""
    pairs = [pair for each in spellings if len(pair := numbers_in(each)) == 2 and not _is_worded(each)]
    if not pairs:
        return None
    largest = max(min(map(int, pair)) for pair in pairs)
    if largest > 13 or named == "week":
        return "week"
    return "quarter" if named == "quarter" and largest <= 4 else "month"


def _is_worded(spelling: str) -> bool:
    words = re.findall(r"[^\W\d_]+", spelling.casefold())
    return unit_of(spelling) not in (None, "year") or any(word in MONTH_OF for word in words)


def _order(spellings: Sequence[str]) -> str | None:
    """The one order of day, month and year that fits every date."""
    unclear = [each for each in spellings if re.search(r"(?<!\d)\d\d?[-/. ]+\d\d?[-/. ]+\d\d", each)]
    if not unclear:
        return None
    readings = {name: [period_of(each, order, "month") for each in unclear] for name, order in ORDERS.items()}
    dates = {name: [day for day in days if isinstance(day, date)] for name, days in readings.items()}
    most = max(map(len, dates.values()))
    spans = {name: max(days) - min(days) for name, days in dates.items() if len(days) == most > 0}
    # 07/01/24 could be in 2007, but then its neighbours would be scattered over the years.
    if "year-first" in spans and len(spans) > 1 and (spans["year-first"] > min(spans.values()) or most == 1):
        del spans["year-first"]
    for name in spans:  # the first of every month for over a year is not twelve days of each January
        days = sorted(set(dates[name]))
        if len(days) > 12 and days == list(pd.date_range(days[0], days[-1], freq="MS").date):
            return name
    for position, spelling in enumerate(unclear):
        if len({readings[name][position] for name in spans}) > 1:
            remedy = f"Add {' or '.join(option('dates', name) for name in spans)}."
            choices = {f"{name}: {readings[name][position]}": {"dates": name} for name in spans}
            raise _Unreadable(spelling, "can be read as more than one date.", choices, remedy)
    return next(iter(spans)) if len(spans) == 1 else None


def _check_alike(found: dict[str, date | int | None], order: str | None) -> None:
    dates = [period for period in found.values() if isinstance(period, date)]
    for spelling, period in found.items():
        if period is None or (dates and not isinstance(period, date)):
            kind = f"a {order} date like the others" if order else "a date or a period"
            raise _Unreadable(spelling, f"is not {kind}. Write it as 2024-01-31, 2024-W05 or 2024-Q1.")
    short = [spelling for spelling in found if re.fullmatch(r"[^\W\d]{3,}\W+\d\d", spelling)]
    if dates and short and (max(dates) - min(dates)).days > 200 * len(dates):  # Jan 17 is then a day
        raise _Unreadable(short[0], "does not say which year it is in. Write the year in full.")
    if (
        not dates
        and len({re.sub(r"[\W\d]", "", each.casefold()) for each in found if numbers_in(each)} - {""}) > 1
    ):
        raise _Unreadable(next(iter(found)), "and the other cells do not count one kind of period.")


def on_a_line(periods: pd.Index) -> np.ndarray:
    """Dates as days since 1970, and numbers as they are."""
    if periods.dtype.kind == "M":
        periods = (periods.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return np.asarray(periods, float)
