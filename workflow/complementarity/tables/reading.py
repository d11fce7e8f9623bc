"""A user's file or frame as `Forecasts`, in one pass: read, parse, reshape and check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from complementarity.errors import InputError
from complementarity.forecasts import Forecasts
from complementarity.ledger import Ledger
from complementarity.tables import checks, clutter
from complementarity.tables.cells import as_text
from complementarity.tables.classes import possible_classes, probability_columns
from complementarity.tables.columns import with_forecasts, with_truth
from complementarity.tables.files import Source
from complementarity.tables.forms import Arranged, arrange
from complementarity.tables.grouping import Grouping
from complementarity.tables.inheriting import as_audited
from complementarity.tables.layout import Layout, Names, listed, matching
from complementarity.tables.references import Cell, Cells, first_cells
from complementarity.tables.repeats import check_rows_are_items
from complementarity.tables.schema import Range, Schema, check_not_fractions
from complementarity.tables.sheet import Sheet
from complementarity.tables.sources import read_sheet
from complementarity.tables.values import is_yes_no, read_values, without_codes

__all__ = ["Cell", "Cells", "Reading", "read_new_rows", "read_table"]


@dataclass(frozen=True)
class Reading:
    """A table, and how it was read.

    Attributes:
        arranged: The forecasts, the settled layout, and the way back to the sheet's rows.
        ledger: The rows that are not data. Those with gaps are in `forecasts`; see `Forecasts.complete`.
        yes_no: Whether the outcome is yes or no.
        unused: The columns, and the forecasters of the long form, that have no role.
        cells: Where a spreadsheet formula finds its inputs.
        text: Each row's text, if the layout has such a column.
        step: The length of a period: in days, if periods are dates.
        percent_signs: The columns that were written with % signs.
    """

    arranged: Arranged
    ledger: Ledger
    yes_no: bool
    unused: list[str]
    cells: Cells
    text: pd.Series | None
    step: float | None
    percent_signs: list[str]

    @property
    def forecasts(self) -> Forecasts:
        return self.arranged.forecasts

    @property
    def layout(self) -> Layout:
        return self.arranged.layout

    @cached_property
    def schema(self) -> Schema:
        ai = {name: Range.of(values) for name, values in self.forecasts.ai.items()}
        return Schema(self.layout, self.yes_no, Range.of(self.forecasts.human), ai, self.step)


def read_table(source: Source, layout: Layout | None = None, current: str = "human") -> Reading:
    """Past forecasts, with their outcomes.

    Args:
        source: A file's path, "-" for standard input, or a pandas, polars or Arrow table.
        layout: What is not obvious from the table itself.
        current: "human" or "ai", whichever is today's forecast. Beside a yes/no outcome it must hold
            probabilities, while the other side may hold scores.

    >>> table = pd.DataFrame({"Outcome": ["yes", "no"], "Expert": ["80%", "40%"], "GPT-5": [0.9, None]})
    >>> read_table(table).forecasts.ai
    {'GPT-5': array([0.9, nan])}
    """
    layout = layout or Layout()
    sheet = replace(read_sheet(source, layout), content=b"")
    reading = _read(sheet, with_truth(layout, list(sheet.cells.columns)), current)
    del sheet  # the cells' text is most of a large table's memory, and Arrow would keep it for later
    pa.default_memory_pool().release_unused()
    return reading


def _read(
    sheet: Sheet, asked: Layout, current: str, audited: Schema | None = None, keep_bare: bool = False
) -> Reading:
    ledger = Ledger()
    ledger.count("stray cell far from the table", sheet.strays)
    cells = without_codes(_distinct_columns(clutter.data_rows(sheet.cells, ledger), asked), asked)

    classes = asked.class_names
    if not (classes or audited or asked.continuous):
        classes = possible_classes(cells[asked.truth])
    spread = probability_columns(cells, classes)
    layout = with_forecasts(asked, cells, classes, spread)
    usual = audited.layout.decimal if audited else None
    values = read_values(layout, cells, spread, sheet.separator, usual)
    layout, columns = values.layout, values.columns
    free = [name for name in cells.columns if name not in values.written]
    keep_bare |= bool(layout.forecast)  # in the long form, a row's other forecasts are on other rows
    dropped = clutter.not_data(columns, None if layout.classes else cells[free], ledger, keep_bare)
    if dropped.any():
        cells, columns = cells[~dropped], {name: each[~dropped] for name, each in columns.items()}

    truth = columns[layout.truth] if layout.truth else np.full(len(cells), np.nan)
    has_two_outcomes = len(layout.class_names) == 2 or (is_yes_no(truth) and not layout.classes)
    yes_no = audited.yes_no if audited else has_two_outcomes and not layout.continuous
    grouping = Grouping(layout, cells, free, truth, audited.step if audited else None)
    arranged = arrange(grouping.layout, cells, columns, grouping.labels, ledger)
    if not arranged.forecasts.classes:
        arranged = replace(arranged, layout=checks.checked(arranged, yes_no, current, audited is None))
    layout, table = arranged.layout, arranged.forecasts
    unused = [name for name in free if name not in layout.named()]
    if not (audited or asked.cluster or asked.item or asked.independent):
        check_rows_are_items(arranged, cells[unused])

    text = as_text(cells[layout.text]).loc[table.row_numbers].reset_index(drop=True) if layout.text else None
    return Reading(
        arranged,
        ledger,
        yes_no,
        [name for name in [*unused, *arranged.others] if name != clutter.UNNAMED],
        first_cells(sheet, cells.index[0], layout, table, values.written),
        text,
        grouping.step,
        [name for name, each in values.written.items() if each.percent_signs],
    )


def _distinct_columns(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    repeated = cells.columns.duplicated()
    if twice := [name for name in cells.columns[repeated] if layout.recognises([name])]:
        raise InputError(f"Several columns are called {twice[0]!r}. Rename all but one.")
    return cells.loc[:, ~repeated]


def read_new_rows(
    source: Source | Sheet,
    schema: Schema,
    ais: Sequence[str],
    outcomes: bool = False,
    *,
    check_scale: bool = True,
    need_human: bool = True,
    **changes: Names,
) -> Reading:
    """Rows for a rule, read as its audit read them. Columns of labels that they lack are done without.

    Args:
        source: As for `read_table`.
        schema: Of the audited table.
        ais: The audited AIs to read. The first must be there, and the others are NaN if they are not.
        outcomes: Whether to read outcomes, times and clusters too.
        check_scale: Whether to stop at forecasts in another unit.
        need_human: Whether to stop if there is no column of people's forecasts. If not, a row with no
            forecast at all is kept, as a case that awaits a person.
        changes: Fields of `Layout` that differ from the audit's, where None is no change; and `ai_column`,
            the first AI's column if its name has changed.
    """
    sheet = source if isinstance(source, Sheet) else read_sheet(source, schema.changed(changes))
    sheet, layout, audited_names = as_audited(sheet, schema, ais, outcomes, need_human, changes)
    reading = _read(sheet, layout, "", schema, keep_bare=not need_human)
    table = reading.forecasts
    if layout.has_ai_by_row:
        known = list(schema.ai or ais)
        audited_names = [[*matching(name, known), name][0] for name in table.ai]
    found = dict(zip(audited_names, table.ai.values(), strict=True))
    if check_scale and not table.classes:
        people, columns = checks.sides(reading.arranged)
        ranges = [schema.human] * len(people) + [schema.ai.get(name) for name in found]
        for values, audited in zip(people + columns, ranges, strict=True):
            signs = values.name in reading.percent_signs
            if changes.get("percent") is None and values.name in listed(reading.layout.percent) and not signs:
                check_not_fractions(values)
            if audited and (not schema.yes_no or values.name in listed(reading.layout.scores)):
                audited.check(values, signs)
                if reading.layout.may_have_codes:
                    checks.check_new_codes(values, audited.low, audited.high)
    found = {name: np.full(table.human.shape, np.nan) for name in ais if name not in found} | found
    table = replace(table, ai={name: found[name] for name in dict.fromkeys([*ais, *found])})
    return replace(reading, arranged=replace(reading.arranged, forecasts=table))
