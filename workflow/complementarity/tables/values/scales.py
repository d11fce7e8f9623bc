"""What would make an audit silently wrong: mixed scales, codes among numbers, and classes taken for amounts.

Each Series is named after its column, and indexed by the sheet's rows.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from complementarity.arrays import Floats, Integers
from complementarity.errors import InputError, Question, option
from complementarity.forecasts import Forecasts
from complementarity.parallel import for_each
from complementarity.periods import period_name
from complementarity.tables.cells import as_gap, central, some_rows, stop_at
from complementarity.tables.layout import Layout
from complementarity.tables.names import find, listed, quoted
from complementarity.tables.schema import Range, Schema

# How many times larger or smaller new forecasts must be to count as another unit. Growth seldom comes to
# eight times, and units differ by ten or more. A handful of rows may just be unusual items.
MANY_ROWS, TIMES_FOR_MANY, TIMES_FOR_FEW = 20, 8, 40
STEADY = 0.5  # the rank correlation with the order of the rows, from which values have a trend
BY_CHANCE = 1e-3  # a run of zeros that is less likely than this is asked about
FEW_CLASSES = 20  # whole numbers up to this could always be classes


def _column(table: Forecasts, values: Floats, name: str | None) -> pd.Series:
    return pd.Series(central(values), table.row_numbers, name=name, copy=False)


def _sides(layout: Layout, table: Forecasts) -> tuple[list[pd.Series], list[pd.Series]]:
    """The people's columns of forecasts, and the AIs'."""
    people = [_column(table, table.human, layout.forecast or listed(layout.human)[0])]
    if not layout.forecast and len(listed(layout.human)) > 1 and (person := table.labels.get("person")):
        people = [people[0][person.codes == code].rename(name) for code, name in enumerate(person.names)]
    return people, [_column(table, values, layout.column_of(name)) for name, values in table.ai.items()]


def checked(layout: Layout, table: Forecasts, yes_no: bool, current: str, is_audit: bool) -> Layout:
    """The layout with its scores settled, once the numbers make sense together."""
    people, ais = _sides(layout, table)
    truth, human = _column(table, table.truth, layout.truth), _column(table, table.human, people[0].name)
    assisted = [] if table.assisted is None else [_column(table, table.assisted, layout.assisted)]
    scores = find(layout.scores, layout.forecast_columns(), "scores")
    is_quantity = layout.continuous or bool(table.levels)
    if is_audit and not (yes_no or is_quantity):
        _check_outcome_codes(truth, people + ais)
    if layout.may_have_codes:
        items = table.labels["item"].codes if "item" in table.labels else None
        _check_missing_codes(truth, [*ais, human][0], items)
        _check_missing_codes(human, [*ais, truth][0], items)
        for_each(lambda place: _check_missing_codes(ais[place], human, items), range(len(ais)), len(table))
    if yes_no:
        stop_at(
            truth.notna() & ~truth.isin([0, 1]), truth, "is neither yes nor no, as the audited outcomes were."
        )
        if is_audit and _are_ratings(human):
            scores += [str(each.name) for each in people + assisted]
        for side, columns in (("human", people + assisted), ("ai", ais)):
            unknown = [values for values in columns if side == current == "ai" or values.name not in scores]
            scores += [str(each.name) for each in unknown if _are_scores(each, is_audit, side, current)]
    elif is_audit:
        _check_scales(
            [values for values in [truth, *people, *ais, *assisted] if values.name not in scores], layout
        )
        if not is_quantity:
            _check_not_classes(truth, [human, *ais])
    return replace(layout, scores=list(dict.fromkeys(scores)))


def _are_ratings(values: pd.Series) -> bool:
    """Three or more steps of a short scale, as 1 to 5 or BI-RADS, and not calls with a code among them."""
    steps = np.unique(values.dropna())
    is_scale = len(steps) >= 3 and steps[0] >= 0 and steps[-1] <= 10 and np.diff(steps).max() <= 2
    return bool(is_scale and (steps % 0.25 == 0).all() and (values > 1).sum() > 0.05 * values.count())


def _are_scores(values: pd.Series, is_audit: bool, side: str, current: str) -> bool:
    """Whether forecasts of yes or no are scores, such as logits. Today's are not taken so unasked."""
    outside = (values < 0) | (values > 1)
    if not outside.any():
        return False
    known, beyond = values.dropna(), values[outside]
    few = len(beyond) <= len(known) / 4
    slips = few and (beyond.nunique() <= 2 or beyond.abs().min() > 3)
    percentages = known.between(0, 100).mean() >= 0.95 and (known > 10).mean() >= 0.05
    if is_audit and side != current and not (slips or percentages):
        return True
    choices: dict[str, Any] = {"It runs from 0 to 100": {"percent": values.name}}
    if few:
        choices = as_gap(beyond.iloc[0])
    if is_audit and not side == current == "ai":
        choices["It holds scores on some other scale"] = {"scores": values.name}
    problem = "is not a probability from 0 to 1, as a yes/no outcome needs." + " Correct the cell." * few
    stop_at(outside, values, problem, choices)
    return False


def _check_scales(columns: Sequence[pd.Series], layout: Layout) -> None:
    """Refuse a 0 to 100 column beside a 0 to 1 column. But good forecasts of a noisy change are small."""
    varied = [values for values in columns if values.min() < values.max()]
    fractions = [values for values in varied if values.min() >= -1 and values.max() <= 1]
    for values in varied if fractions else ():
        size = values.abs()
        telling = size.max() > (1 if size.count() >= 10 else 10)  # a few rows can differ by chance
        if telling and size.mean() > 10 * max(other.abs().mean() for other in fractions):
            problem = f"is on another scale than {quoted(other.name for other in fractions)}, from 0 to 1."
            choices: dict[str, Any] = {"The column runs from 0 to 100": {"percent": values.name}}
            if values.name == layout.truth and values.min() < 0:
                if layout.continuous:
                    continue
                choices["The forecasts really are that small"] = {"continuous": True}
            stop_at(size > 1, values, f"{problem} Use one unit.", choices)


def _check_outcome_codes(truth: pd.Series, forecasts: Sequence[pd.Series]) -> None:
    """Codes for yes and no, or a code among them, would pass for a quantity."""
    known = truth.dropna()
    if some_rows(known).isin([-1, 0, 1, 2, 100]).mean() < 0.4:
        return
    small = (
        known.isin([0, 1]).mean() > 0.5 or known.isin([-1, 1]).mean() > 0.7 or known.isin([1, 2]).mean() > 0.7
    )
    if not small and not known.isin([0, 100]).mean() > 0.7:
        return
    codes = np.sort(known.unique())
    within = [values for values in forecasts if values.min() >= 0 and values.max() <= 100]
    fractions = [values.max() <= 1 for values in within]
    few = len(codes) <= 5
    if small:
        percentages = few and any(values.quantile(0.75) > 10 for values in within)
        chances = percentages or sum(fractions) == len(forecasts) or (len(codes) <= 3 and any(fractions))
    else:
        chances = few and bool(within)
    if chances:
        coded = known[(known < 0) | (known > (1 if small else 100))]
        problem = (
            f"is neither 0 nor 1, though the forecasts look like probabilities. The outcomes are "
            f"{', '.join(f'{code:g}' for code in codes[:8])}."
        )
        choices: dict[str, Any] = {f"{code:g} means yes": {"positive": f"{code:g}"} for code in codes[::-1]}
        if len(codes) > 2:
            choices = {
                f"{code:g} is an open outcome": {"missing": f"{code:g}"} for code in coded.unique()[:5]
            }
        choices["The outcome is a quantity"] = {"continuous": True}
        stop_at(coded.notna(), truth, problem, choices)


def _check_not_classes(truth: pd.Series, forecasts: Sequence[pd.Series]) -> None:
    """Whole numbers may be classes if they are few or, among many, if forecasts often hit them exactly."""
    if any((values % 1 > 0).any() or values.min() < 0 for values in (*forecasts, truth)):
        return
    hits = max(((values == truth) & (truth > 1)).sum() for values in forecasts) / max((truth > 1).sum(), 1)
    few = max(values.max() for values in (truth, *forecasts)) <= FEW_CLASSES and truth.min() <= 1
    if 2 < truth.nunique() <= truth.count() / 2 and (few or hits > 0.5):
        raise Question(
            f"The outcomes in {truth.name!r} and the forecasts are whole numbers from {truth.min():g} to "
            f"{truth.max():g}. Are they classes, amounts such as counts, or grades?",
            {"Classes": {"classes": True}, "Amounts": {"continuous": True}, "Grades": {"ordinal": True}},
            f"Add {option('classes', True)} or {option('continuous', True)} or {option('ordinal', True)}.",
        )


def _check_missing_codes(values: pd.Series, beside: pd.Series, items: Integers | None) -> None:
    """A code such as -999 lies apart from all else in its column, and is all nines or the same each time.

    A true value, however wild, is neither. `beside` is another signal on the same rows.
    """
    known, count = values.to_numpy(), values.count()
    for code in {values.min(), values.max()} if count >= 10 else ():
        rows = known == code
        nines = _is_nines(code) and (not 0 < code < 100 or rows.sum() > 1)  # one 99 may well be true
        is_whole = code % 1 == 0 and code not in (0, 1)
        if not (nines or (is_whole and 1 < rows.sum() < count / 2)):
            continue
        middle = some_rows(values.dropna()).median()
        # Other codes may be close by, as -998 is.
        rest = known[np.abs(known - code) > abs(code - middle) / 4]
        if not len(rest) or len(np.unique(rest[:1000])) < 2:
            continue
        negative = code < 0 <= rest.min() and not ((known < 0) & (known > code / 2)).any()
        gap = min(abs(code - rest.min()), abs(code - rest.max()))
        if not (negative or gap > np.ptp(rest)):
            continue
        if not nines:
            errors = (values - beside.to_numpy()).abs()
            times = len(np.unique(beside.to_numpy()[rows] if items is None else items[rows]))
            if times < (2 if negative else 3) or not errors[rows].median() > 5 * errors[~rows].median():
                continue
        _stop_at_code(values, code)


def check_as_audited(
    layout: Layout,
    table: Forecasts,
    schema: Schema,
    ais: Sequence[str],
    percent: Sequence[str],
    signs: Sequence[str],
) -> None:
    """New rows must be in the audit's units. `ais` are the audited names of the table's AIs, `percent` the
    columns that were divided by 100 only because the audit's were, and `signs` those written with %."""
    people, columns = _sides(layout, table)
    ranges = [schema.human] * len(people) + [schema.ai.get(name) for name in ais]
    for values, audited in zip(people + columns, ranges, strict=True):
        if values.name in percent and values.name not in signs and 0 < values.max() <= 0.01:
            raise InputError(
                f"In the audit, {values.name!r} ran from 0 to 100, but here its values look like fractions. "
                f"Name the columns that run from 0 to 100 with {option('percent')}, or say that none does "
                f"with {option('percent', '')}."
            )
        if not audited or (schema.yes_no and values.name not in listed(layout.scores)):
            continue
        _check_unit(values, audited, values.name in signs)
        # New rows may be too few to show a code up, but the audited range does.
        for code in (values.min(), values.max()) if layout.may_have_codes else ():
            is_negative = code < 0 <= audited.low and (code % 1 == 0 or _is_nines(code))
            if is_negative or (_is_nines(code) and abs(code) > 2 * max(-audited.low, audited.high)):
                _stop_at_code(values, code)


def _check_unit(values: pd.Series, audited: Range, percent_signs: bool) -> None:
    """Raise if the values as a whole are in another unit."""
    sizes = np.abs(values.to_numpy())
    sizes = pd.Series(sizes[sizes > 0], copy=False)
    low, high = audited.low, audited.high
    largest = max(-low, high)
    smallest = audited.smallest or max(low, 0)
    if sizes.empty or not largest or _moves_on(sizes, smallest, largest):
        return
    typical = audited.typical or (smallest + largest) / 2
    median, outside = some_rows(sizes).median(), ((sizes < smallest) | (sizes > largest)).mean()
    times = max(median / typical, typical / median)
    problem = (
        f"Column {values.name!r} is on another scale than in the audit: its values run from "
        f"{values.min():g} to {values.max():g}, and the audited ones from {low:g} to {high:g}."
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


def _moves_on(sizes: pd.Series, smallest: float, largest: float) -> bool:
    """Whether many values start about where the audited ones lay, and then grow or shrink steadily."""
    some = some_rows(sizes).reset_index(drop=True)
    if some.nunique() < MANY_ROWS or not smallest / 2 < some.head(5).median() < 2 * largest:
        return False
    return bool(abs(some.rank().corr(some.index.to_series())) > STEADY)


def _is_nines(number: float) -> bool:
    """As -99, 999.9, 9998 and 8888."""
    return bool(re.fullmatch(r"-?(9+\.?9*[789]|7{3,}|8{3,})", f"{number:.15g}")) and abs(number) > 90


def _stop_at_code(values: pd.Series, code: float) -> None:
    problem = "lies far from all other values, and looks like a code."
    stop_at(
        values.to_numpy() == code, values, problem, as_gap(code) | {"It is a true value": {"missing": ""}}
    )


def without_placeholders(table: Forecasts, layout: Layout) -> Forecasts:
    """Planning systems often export 0 as the outcome of periods that have not happened yet."""
    time, known = table.labels.get("time"), ~np.isnan(table.truth)
    if time is None or layout.last_zeros == "zero":
        return table
    last = time.codes[known & (table.truth != 0)].max(initial=-1)
    late, earlier = known & (time.codes > last), known & (time.codes <= last)
    if layout.last_zeros == "missing":
        return replace(table, truth=np.where(late, np.nan, table.truth))
    if earlier.sum() < 10 or not (np.abs(central(table.human)[late]) > 0).any():
        return table
    zeros = pd.Series(table.truth[earlier] == 0)
    periods = np.unique(time.codes[late])
    by_row = zeros.mean() ** late.sum()
    by_period = zeros.groupby(time.codes[earlier]).all().mean() ** len(periods)
    if max(by_row, by_period) < BY_CHANCE:
        raise Question(
            f"From {period_name(time.names[periods[0]])} on, every outcome in {layout.truth!r} is "
            f"0, as in row {table.row_numbers[late][0]}.",
            {
                "They are not known yet": {"last_zeros": "missing"},
                "They really are 0": {"last_zeros": "zero"},
            },
        )
    return table
