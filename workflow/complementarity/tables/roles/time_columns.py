"""Which columns place a row in time: its period, when it was forecast, and how far ahead that was."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Floats
from complementarity.dates import is_date, unit_of
from complementarity.errors import InputError, Question
from complementarity.periods import read_periods
from complementarity.tables.cells import SAMPLE, fits, groups, matchable, mostly, sample, some_rows, spellings
from complementarity.tables.layout import Layout
from complementarity.tables.names import OBVIOUS, find, key, likely, listed, named_like, obvious, only, quoted

ROWS = 20 * SAMPLE  # that show how two columns of dates go together
VAGUE = "when|target|index|first_column|resolved"  # names of the time only if they hold dates
AHEAD = r"\d+ ?(wk|week|day|month)s? ahead"  # as in a forecast hub's `target`


def with_time(layout: Layout, cells: pd.DataFrame, free: Sequence[str], truth: Floats) -> Layout:
    """The layout with its time, origin and horizon. `free` are the columns that could hold them.

    Dates under a name that does not speak of time are only a proposal; see `is_named_as_time`.
    """
    columns = list(cells.columns)
    time, origin = find(layout.time, columns, "time"), find(layout.origin, columns, "origin")
    horizon = find(layout.horizon, columns, "horizon")
    unasked = layout.time is None and not layout.independent
    if unasked or (time and layout.origin is None):
        resolved = np.flatnonzero(~np.isnan(truth))
        rows = resolved if len(resolved) else np.arange(len(cells))
        known = cells[list(dict.fromkeys([*free, *time]))].iloc[rows]
        timed = [name for name in free if name not in time + origin + horizon and _holds_time(known[name])]
        origins = [name for name in timed if obvious("origin", [name])]
        others = [name for name in timed if name not in origins]
        named = [name for name in others if obvious("time", [name])]
        if not time:
            made = origins if layout.origin is None else []
            time = _target(named, cells) or _target(made, cells) or _target(others, cells)
        if len(time) == 1 and layout.origin is None:
            beside = known[[*time, *(name for name in [*origins, *others] if name not in time)]].head(ROWS)
            time, origin = _by_order(beside, truth[rows[:ROWS]], layout.dates, unasked)
        elif layout.origin is None:
            origin = origins[:1]
    time = time or origin
    if layout.horizon is None:
        horizon = [] if origin and origin != time else obvious("horizon", free)[:1]
        horizon = horizon or [name for name in named_like("target", free) if _counts_ahead(cells[name])]
        if time and not (horizon or origin):
            horizon = [name for name in likely("horizon", free) if _is_lead(cells[name], cells[time], truth)][
                :1
            ]
    return replace(
        layout, time=time or ("" if layout.time == "" else []), origin=only(origin), horizon=only(horizon)
    )


def is_named_as_time(layout: Layout) -> bool:
    """`created_at` may be the record's date and not the forecast's, so it takes a horizon to count."""
    name = listed(layout.time)[0]
    if obvious("origin", [name]):
        return bool(layout.horizon or re.search("forecast|predict|origin", key(name)))
    return bool(obvious("time", [name]))


def _counts_ahead(column: pd.Series) -> bool:
    text = sample(column)
    return bool(text.str.match(AHEAD).all() and text.str.replace(AHEAD, "", regex=True).nunique() == 1)


def _is_lead(column: pd.Series, time: pd.DataFrame, truth: Floats) -> bool:
    """Whole numbers that tell the forecasts of one outcome apart. A supplier's `lead_time` does not."""
    if not (text := matchable(sample(column))).str.fullmatch(r"\D*\d+\D*").all() or text.nunique() < 2:
        return False
    outcome = groups(pd.factorize(truth)[0], *(spellings(each)[0] for _, each in time.items()))
    kinds = pd.Series(spellings(column)[0]).groupby(outcome).nunique()
    return bool(text.nunique() <= len(text) / 4 and mostly(kinds > 1) and len(np.unique(truth)) > 2)


def _by_order(
    cells: pd.DataFrame, truth: Floats, order: str | None, may_change: bool
) -> tuple[list[str], list[str]]:
    """The time and the origin. The first column is the likeliest time, and each other is held against it."""
    time, *others = cells.columns
    periods = {}
    for name in cells.columns if others else ():
        with suppress(InputError):  # said if the column is used
            periods[name] = read_periods(cells[name], order).array
    dated = [name for name, each in periods.items() if each.dtype.kind == "M"]
    doubt = None
    for other in others:
        is_origin = bool(obvious("origin", [other]))
        is_rival = may_change and bool(obvious("time", [other]) or obvious("origin", [time]))
        rival = [other]
        if time in dated and other in dated:
            rows = pd.DataFrame({"time": periods[time], "other": periods[other], "truth": truth})
            rows = rows.dropna(subset=["time", "other"]).drop_duplicates()
            ahead = (rows["time"] - rows["other"]) / pd.Timedelta(days=1)
            together, precedes = rows["time"].rank().corr(rows["other"].rank()) > 0.5, mostly(ahead >= 0)
            # Where one outcome is forecast from several earlier dates, their names do not matter.
            recurs = _recurs(rows, "time")
            if (is_origin and precedes and (together or recurs)) or (
                together and recurs and ahead.min() >= 0
            ):
                return [time], [other]
            if may_change and together and _recurs(rows, "other") and ahead.max() <= 0:
                return [other], [time]
            if is_origin and precedes:
                choices: dict[str, Any] = {"It does": {"origin": other}, "It does not": {"origin": ""}}
                doubt = Question(f"Does {other!r} say when each forecast was made?", choices)
            is_same_period = together and ahead.abs().max() < max(_step(rows["time"]), _step(rows["other"]))
            is_rival &= not is_same_period or bool(obvious("origin", [time]))
        elif is_origin:
            if not _lie_apart(periods.get(time), periods.get(other)):
                return [time], [other]
            continue
        else:  # a date's own month or week is no rival to it
            is_part = cells.groupby(time)[other].nunique().max() <= 1 and "time" not in key(time)
            is_rival &= time in dated and not is_part
            rival = _target([name for name in others if name not in dated], cells)
        if is_rival and rival:
            choices = {f"It is {quoted(names)}": {"time": names} for names in ([time], rival)}
            doubt = Question("Two columns hold times. Which is the period that was forecast?", choices)
    if doubt:
        raise doubt
    return [time], []


def _lie_apart(time: Any, origin: Any) -> bool:
    """Whether both are numbers, but of ranges too far apart to count the same periods."""
    if any(each is None or each.dtype.kind == "M" for each in (time, origin)):
        return False
    time, origin = pd.Series(time), pd.Series(origin)
    return bool(abs(time.median() - origin.median()) > 10 * (time.max() - time.min() + 1))


def _recurs(rows: pd.DataFrame, target: str) -> bool:
    return len(rows) >= 1.5 * len(rows[[target, "truth"]].drop_duplicates())


def _step(dates: pd.Series) -> float:
    return float(dates.drop_duplicates().sort_values().diff().median() / pd.Timedelta(days=1))


def are_dates(text: pd.Series) -> bool:
    return mostly(text.head(30).map(is_date))


def _holds_time(column: pd.Series) -> bool:
    """Dates under any name but a birth's, or periods under an everyday name. One period is no history."""
    name, text = key(column.name), sample(column)
    named = named_like(f"{OBVIOUS['time']}|{OBVIOUS['origin']}", [str(column.name)]) and not re.fullmatch(
        VAGUE, name
    )
    filled = len(text) / len(some_rows(column))
    if filled < (0.5 if named else 0.9) or re.search(r"birth|born|\bdob|version", name):
        return False
    distinct = text.drop_duplicates()
    if len(distinct) < 2 and unit_of(name) != "year":
        return False
    if are_dates(distinct):
        return True
    # Under another name, numbers must spell dates as 20240131 does, or periods that recur as 202401 can.
    recur = 6 <= len(distinct) < len(text) / 1.5 and distinct.str[:4].nunique() > 1
    is_packed = fits(distinct, r"20\d\d[01]\d[0-3]\d" + (r"|20\d\d[0-5]\d" if recur else "")).all()
    if not (named or (is_packed and len(distinct) > 1 and not obvious("series", [name]))):
        return False
    try:
        periods = read_periods(distinct, "day-first")
    except InputError:  # weekdays are no history, but what mentions years must not be passed over
        return bool(named) and mostly(distinct.str.contains(r"(?:19|20)\d\d"))
    if periods.dtype.kind == "M" or not named:
        return periods.dtype.kind == "M"
    if name in ("t", "time"):  # may well be a duration
        return len(set(np.diff(np.unique(pd.to_numeric(column, errors="coerce").dropna())))) == 1
    return bool((periods % 1 == 0).all() and (name != "year" or periods.min() >= 1000))


def _target(timed: Sequence[str], cells: pd.DataFrame) -> list[str]:
    """Of the columns that hold times, the one that was forecast; or a year and its parts."""
    texts = {name: sample(cells[name]).drop_duplicates() for name in timed}
    dated = [name for name in timed if are_dates(texts[name])]
    if dated:
        return [_likeliest(dated, texts)]
    by_unit = {unit_of(name): name for name in reversed(timed)}
    for units in (["month", "day"], ["week"], ["month"], ["quarter"], [None]):
        parts = [by_unit[unit] for unit in units if unit in by_unit]
        is_whole = "year" in by_unit and len(parts) == len(units)
        if is_whole and not texts[parts[-1]].str.contains(r"\d{3}").any():
            return [by_unit["year"], *parts]
    varied = [name for name in timed if len(texts[name]) > 1]
    return [_likeliest(varied, texts)] if varied else []


def _likeliest(names: Sequence[str], texts: Mapping[str, pd.Series]) -> str:
    """A target by its name, or else the finest: a date may stand beside its month."""
    targets = [name for name in names if re.search("target|resol|due", key(name))]
    return max(targets or names, key=lambda name: len(texts[name]))
