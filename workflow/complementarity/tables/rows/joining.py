"""Outcomes that come in a table of their own."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from complementarity.arrays import Integers
from complementarity.errors import InputError, Question
from complementarity.labels import Labels
from complementarity.ledger import Ledger
from complementarity.periods import Calendar, period_name
from complementarity.tables.cells import as_text, groups, is_gap, labels, matchable, sample
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sheet import distinct_columns, naming_files, naming_source
from complementarity.tables.formats.sources import read_sheet, title_of
from complementarity.tables.layout import Layout, require
from complementarity.tables.names import all_in, key, listed, named_like, obvious, only, quoted
from complementarity.tables.roles.time_columns import are_dates, with_time
from complementarity.tables.rows import clutter, quantiles
from complementarity.tables.schema import Schema
from complementarity.tables.values import timing
from complementarity.tables.values.numbers import unambiguous

APART = " (outcomes)"  # tells the joined column from a column of forecasts with its name
VALUE = "value|observation|oracle_value|count"  # what else such a table calls its outcomes
NO_KEY = r"(first_)?column|index|unnamed_0|as_of|notes?|comments?|source"


def with_outcomes(
    cells: pd.DataFrame, source: Source, layout: Layout, audited: Schema | None
) -> tuple[pd.DataFrame, Layout, str]:
    """The cells with a column of outcomes, the layout that names it, and how well the two tables matched."""
    named = layout.truth.removesuffix(APART) if layout.truth else None
    sheet = read_sheet(source, Layout(named, time=layout.time, item=layout.item, series=layout.series))
    theirs = distinct_columns(clutter.data_rows(sheet.cells, Ledger()), Layout(named))
    title = title_of(source, "the outcomes")
    truth = _outcome_column(theirs, cells, named if not audited or all_in(named, list(theirs)) else None)
    with naming_source(title), naming_files(sheet.starts):
        theirs = unambiguous(theirs, [truth], sheet.separator, layout.decimal)
        keys = _keys(cells, theirs.drop(columns=truth), layout, audited.step if audited else None)
        own, other = _codes(list(keys.values()))
        rows = _rows_by_key(other, theirs[truth], list(keys), layout.revised, own)
    position = rows.index.get_indexer(own)
    if not ((position >= 0).any() or audited):  # new rows may all be open
        shown = [", ".join(period_name(pair[side].values()[0]) for pair in keys.values()) for side in (0, 1)]
        raise InputError(
            f"No outcome in {title!r} matches a forecast by {quoted(keys)}. "
            f"The forecasts start with {shown[0]!r}, and the outcomes with {shown[1]!r}."
        )
    joined = theirs[truth].iloc[np.append(rows.to_numpy(), 0)[position]].set_axis(cells.index)
    joined = joined.astype(object if joined.dtype.kind in "biu" else joined.dtype).mask(position < 0)
    name = truth + APART if truth in cells and obvious("forecast", [truth]) else truth
    if name in cells:  # the table's own outcomes stay where none is given
        joined = joined.astype(object).mask(position < 0, cells[name].astype(object))
    note = (
        f"The outcomes in {title!r} were joined by {quoted(keys)}. Rows of forecasts with no match: "
        f"{(position < 0).sum():,}. Outcomes with no forecast: {(~rows.index.isin(own)).sum():,}."
    )
    return cells.assign(**{name: joined}), replace(layout, truth=name), note


def _outcome_column(theirs: pd.DataFrame, cells: pd.DataFrame, named: str | None) -> str:
    columns = list(theirs.columns)
    if named is None and not obvious("truth", columns):
        own = {key(name) for name in cells.columns}
        unshared = [name for name in columns if key(name) not in own and not obvious("time", [name])]
        found = named_like(VALUE, columns) or unshared
        named = found[0] if len(found) == 1 else None
    return only(require("truth", Layout(named), columns))


def _keys(
    cells: pd.DataFrame, theirs: pd.DataFrame, layout: Layout, step: float | None
) -> dict[str, tuple[Labels, Labels]]:
    """Both tables' labels, by the forecasts' column. The periods go together whatever their names."""
    calendar = Calendar(layout.dates, layout.period, layout.year_start)
    spelt = {key(name): name for name in theirs.columns if not re.fullmatch(NO_KEY, key(name))}
    sides = [*listed(layout.human), *listed(layout.ai), layout.forecast, quantiles.output_type(cells)]
    shared = {
        name: spelt[key(name)]
        for name in cells.columns
        if key(name) in spelt and name not in sides and not re.fullmatch(quantiles.LEVEL_NAMES, key(name))
    }
    keys = {}
    dated = with_time(Layout(origin=""), theirs, list(spelt.values()), np.zeros(len(theirs)))
    if dated.time and not set(listed(dated.time)) <= set(shared.values()):
        timed = with_time(layout, cells, list(cells.columns), np.full(len(cells), np.nan))
        if timed.horizon and layout.origin is None and obvious("origin", listed(timed.time)):
            timed = replace(timed, origin=listed(timed.time)[0])  # so the outcome lies a horizon later
        if timed.time:
            own = timing.read_timing(timed, cells, step, unasked=False)[1]["time"]
            other = timing.read_time(theirs[listed(dated.time)], calendar)[0]
            keys[" and ".join(listed(timed.time))] = own, other
    for name, alike in shared.items():
        pair = cells[[name]], theirs[[alike]]
        if any(are_dates(sample(each.iloc[:, 0])) for each in pair):
            own, other = (timing.read_time(each, calendar)[0] for each in pair)
            keys[name] = own, other
        else:
            keys[name] = labels(cells[name]), labels(theirs[alike])
    if not keys:
        raise InputError(
            f"its columns {quoted(theirs.columns)} share no name with the forecasts', "
            f"{quoted(cells.columns)}. Name alike those that say what was forecast."
        )
    return keys


def _codes(keys: Sequence[tuple[Labels, Labels]]) -> tuple[Integers, Integers]:
    """A number for each row's key in either table, or -1 where it is empty."""
    parts = []
    for own, other in keys:
        names = [period_name(name) for name in [*own.names, *other.names]]
        codes = np.append(pd.factorize(matchable(as_text(pd.Series(names, dtype=object))))[0], -1)
        parts.append(codes[np.append(own.codes, np.where(other.codes < 0, -1, other.codes + len(own)))])
    joint = np.where(np.all(np.array(parts) < 0, axis=0), -1, groups(*parts))
    size = len(keys[0][0].codes)
    return joint[:size], joint[size:]


def _rows_by_key(
    codes: Integers, outcomes: pd.Series, keys: Sequence[str], revised: str | None, wanted: Integers
) -> pd.Series:
    """The position of each key's outcome."""
    text = as_text(outcomes)
    value = matchable(text).str.replace(r"(\.\d*[1-9])0+$", r"\1", regex=True).array
    table = pd.DataFrame({"key": codes, "value": value})[(codes >= 0) & ~is_gap(text, r"|na|nan|null|#?n/a")]
    distinct = table[table["key"].isin(wanted)].drop_duplicates()
    if not revised and (again := distinct["key"].duplicated()).any():
        pair = text.iloc[distinct.index[distinct["key"] == distinct["key"][again].iloc[0]][:2]]
        raise Question(
            f"Column {outcomes.name!r}, rows {pair.index[0]} and {pair.index[1]}: one {' and '.join(keys)} "
            f"has two outcomes, {quoted(pair)}. If a column tells them apart, name it alike in both tables.",
            {f"The {which} in the file counts": {"revised": which} for which in ("last", "first")},
        )
    table = table.drop_duplicates("key", keep=revised or "first")
    return pd.Series(table.index, table["key"])
