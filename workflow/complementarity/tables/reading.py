"""A user's file or frame as `Forecasts`, in one pass: read, parse, reshape and check."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from complementarity.errors import InputError, option
from complementarity.forecasts import Forecasts
from complementarity.ledger import Ledger
from complementarity.tables.cells import as_text, central, joint_labels, stop_at
from complementarity.tables.formats.files import Source
from complementarity.tables.formats.sheet import Sheet, distinct_columns, naming_files, place_of
from complementarity.tables.formats.sources import read_sheet
from complementarity.tables.formula_inputs import FormulaInputs, formula_inputs
from complementarity.tables.layout import Layout
from complementarity.tables.names import find, key, listed, only, quoted
from complementarity.tables.roles.grouping import Grouping
from complementarity.tables.roles.signals import ByStem, with_forecasts, with_steps, with_truth
from complementarity.tables.roles.unused import check_unused
from complementarity.tables.rows import clutter, quantiles
from complementarity.tables.rows.forms import Arranged, arrange
from complementarity.tables.rows.joining import with_outcomes
from complementarity.tables.rows.repeats import check_rows_are_items
from complementarity.tables.schema import NAMED_ROLES, Range, Schema
from complementarity.tables.values.class_labels import possible_classes, probability_columns
from complementarity.tables.values.numbers import read_numbers
from complementarity.tables.values.parsing import is_yes_no, read_values, without_codes
from complementarity.tables.values.scales import checked, without_placeholders


@dataclass(frozen=True)
class Reading:
    """A table, and how it was read.

    Attributes:
        arranged: The forecasts, the settled layout, and the way back to the sheet's rows.
        asked: The layout as it was given. Whatever else is settled was found unasked.
        ledger: The rows that are not data. Those with gaps are in `forecasts`; see `Forecasts.complete`.
        yes_no: Whether the outcome is yes or no.
        unused: The columns, and the forecasters of the long form, that have no role.
        cells: Where a spreadsheet formula finds its inputs.
        text: Each row's text, if the layout has such a column.
        step: The length of a period: in days, if periods are dates.
        percent_signs: The columns that were written with % signs.
        by_class: The forecasts that have a column for each class, by their stems.
        suffixes: What each level of the quantiles adds to a column's name.
        places: If each level has rows of its own, see `quantiles.from_rows`.
        starts: Of several files, what was added to each one's row numbers.
        notes: What else the user should know.
    """

    arranged: Arranged
    asked: Layout
    ledger: Ledger
    yes_no: bool
    unused: list[str]
    cells: FormulaInputs
    text: pd.Series | None
    step: float | None
    percent_signs: list[str]
    by_class: list[str]
    suffixes: list[str]
    places: pd.DataFrame | None
    starts: Mapping[str, int]
    notes: list[str]

    @property
    def forecasts(self) -> Forecasts:
        return self.arranged.forecasts

    @property
    def layout(self) -> Layout:
        return self.arranged.layout

    @cached_property
    def schema(self) -> Schema:
        table = self.forecasts
        human, *ais = (
            Range.of(central(each) if table.levels else each) for each in (table.human, *table.ai.values())
        )
        names = {
            role: list(map(str, each.names)) for role, each in table.labels.items() if role in NAMED_ROLES
        }
        ranges = dict(zip(table.ai, ais, strict=True))
        return Schema(self.layout, self.yes_no, human, ranges, self.step, table.levels, names)


def read_table(
    source: Source, layout: Layout | None = None, current: str = "human", outcomes: Source | None = None
) -> Reading:
    """Past forecasts, with their outcomes.

    Args:
        source: A file, several files, a folder, "-" for standard input, or a pandas, polars or Arrow table.
        layout: What is not obvious from the table itself.
        current: "human" or "ai", whichever is today's forecast. Beside a yes/no outcome it must hold
            probabilities or people's ratings, while the other side may hold scores.
        outcomes: A table of the outcomes, if they come apart.

    >>> table = pd.DataFrame({"Outcome": ["yes", "no"], "Expert": ["80%", "40%"], "GPT-5": [0.9, None]})
    >>> read_table(table).forecasts.ai
    {'GPT-5': array([0.9, nan])}
    """
    layout = with_steps(layout or Layout())
    sheet = replace(read_sheet(source, layout, outcomes), content=b"")
    with naming_files(sheet.starts):
        reading = read_rows(sheet, layout, current, outcomes)
    del sheet  # the cells' text is most of a large table's memory, and Arrow would keep it for later
    pa.default_memory_pool().release_unused()
    return reading


def read_rows(
    sheet: Sheet,
    asked: Layout,
    current: str,
    outcomes: Source | None,
    audited: Schema | None = None,
    keep_bare: bool = False,
) -> Reading:
    """New rows come with the schema of the audited table. `keep_bare` keeps rows that have no forecast."""
    ledger, notes, layout = Ledger(), [], asked
    ledger.count("stray cell far from the table", sheet.strays)
    cells = distinct_columns(clutter.data_rows(sheet.cells, ledger), asked)
    if outcomes is not None:
        cells, layout, note = with_outcomes(cells, outcomes, layout, audited)
        notes.append(note)
    elif not audited:
        layout = with_truth(layout, list(cells.columns))
    cells = without_codes(cells, layout)

    layout, by_class, by_level = _with_columns(layout, cells, audited)
    layout, level, cells = quantiles.rows_with_levels(layout, cells, ledger)
    usual = audited.layout.decimal if audited else None
    layout, columns, written = read_values(layout, cells, by_class, by_level, sheet.separator, usual)
    if stale := [name for name in written if name in sheet.uncalculated]:
        raise InputError(
            f"The formulas in {quoted(stale)} have never been calculated. "
            "Open the file in a spreadsheet, and save it."
        )
    free = [name for name in cells.columns if name not in [*written, layout.quantile, layout.weight]]
    keep_bare |= bool(layout.forecast)  # in the long form, a row's other forecasts are on other rows
    has_totals = not layout.classes and (level is None or level.nunique() == 1)
    if (dropped := clutter.not_data(columns, cells[free], ledger, keep_bare, has_totals)).any():
        cells, columns = cells[~dropped], {name: each[~dropped] for name, each in columns.items()}

    truth = columns[layout.truth] if layout.truth else np.full(len(cells), np.nan)
    grouping = Grouping(layout, cells, free, truth, audited)
    layout, places = grouping.layout, None
    notes += _about_strays(cells.loc[grouping.strays, listed(layout.time)], sheet.starts)
    wanted = audited.levels if audited else quantiles.given_levels(asked)
    if level is not None:
        arranged, places = quantiles.from_rows(layout, cells, columns, grouping.labels, ledger, level, wanted)
    elif by_level or wanted:
        columns, levels = quantiles.from_columns(layout, columns, by_level)
        arranged = arrange(layout, cells, columns, grouping.labels, ledger)
        arranged = quantiles.at_shared_levels(arranged, levels, wanted)
    else:
        arranged = arrange(layout, cells, columns, grouping.labels, ledger)

    table = arranged.forecasts
    has_two_outcomes = len(layout.class_names) == 2 or (is_yes_no(truth) and not layout.classes)
    yes_no = audited.yes_no if audited else has_two_outcomes and not (layout.continuous or table.levels)
    if not (yes_no or table.classes):
        table = without_placeholders(table, layout)
    arranged = _with_extras(replace(arranged, forecasts=table), cells, sheet.separator)
    layout, table = arranged.layout, arranged.forecasts
    if not table.classes:
        layout = checked(layout, table, yes_no, current, is_audit=not audited)
    unused = [name for name in free if name not in [*layout.named(), quantiles.output_type(cells)]]
    if not audited:
        check_unused(table, asked, layout, cells[unused])
        if not (asked.cluster or asked.item or asked.independent):
            check_rows_are_items(layout, table, cells[unused])

    return Reading(
        replace(arranged, layout=layout),
        asked,
        ledger,
        yes_no,
        [name for name in [*unused, *arranged.others] if name not in [clutter.UNNAMED, *listed(layout.by)]],
        formula_inputs(sheet, cells.index[0], layout, table, written),
        as_text(cells[layout.text]).loc[table.row_numbers].reset_index(drop=True) if layout.text else None,
        grouping.step,
        [name for name, each in written.items() if each.percent_signs],
        list(by_class),
        quantiles.suffixes(table.levels, by_level),
        places,
        sheet.starts,
        notes,
    )


def _with_columns(
    layout: Layout, cells: pd.DataFrame, audited: Schema | None
) -> tuple[Layout, ByStem, ByStem]:
    """The layout with its forecasts settled; those with a column for each class; and for each level."""
    columns, classes = list(cells.columns), layout.class_names
    if not (classes or audited or layout.continuous or layout.quantile):
        classes = possible_classes(cells[layout.truth])
    by_class = probability_columns(cells, classes)
    by_class.pop(key(layout.truth), None)  # the outcome's own indicators
    is_labelled = by_class or layout.classes or layout.ordinal or 0 < len(classes) <= 2
    by_level = {} if is_labelled else quantiles.level_columns(columns, layout)
    layout = replace(layout, weight=only(find(layout.weight, columns, "weight")))
    layout = with_forecasts(layout, cells, classes, by_class, by_level)
    return layout, by_class, {name: by_level[name] for name in layout.forecast_columns() if name in by_level}


def _about_strays(dates: pd.DataFrame, starts: Mapping[str, int]) -> list[str]:
    if dates.empty:
        return []
    date = " ".join(as_text(dates.iloc[0])).removesuffix(" 00:00:00")
    more = f" So do {len(dates) - 1:,} more." * (len(dates) > 1)
    return [
        f"Row {place_of(dates.index[0], starts)} is dated {date}, far from all the other "
        f"rows, so it counts as having no date.{more} Correct it if it is a slip."
    ]


def _with_extras(arranged: Arranged, cells: pd.DataFrame, separator: str) -> Arranged:
    """The weights, subgroups and steps, which have no bearing on how the rest is read."""
    layout, table = arranged.layout, arranged.forecasts
    if layout.weight:
        column = cells[layout.weight].loc[table.row_numbers]
        distinct = column[~column.index.duplicated()]
        weight = read_numbers({"": distinct}, None, separator, layout.decimal)[0][""].values.loc[column.index]
        wrong = (weight <= 0).to_numpy() | (weight.isna().to_numpy() & ~np.isnan(table.truth))
        stop_at(wrong, column, f"is not a weight above 0, as {option('weight')} needs.")
        table = replace(table, weight=weight.fillna(1).to_numpy())
    if by := find(layout.by, list(cells.columns), "by"):
        found = joint_labels(cells[by]).take(cells.index.get_indexer(table.row_numbers))
        table = replace(table, labels={**table.labels, "by": found})
    sides = [*table.ai, *(arranged.people or listed(layout.human))]
    steps = [only(find(name, sides, "steps")) for name in listed(layout.steps)]
    return replace(arranged, layout=replace(layout, by=by, steps=steps), forecasts=table)
